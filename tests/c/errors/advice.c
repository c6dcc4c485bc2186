// Advice against a use. As errors, its warnings are also checked where they must be absent.
// flags: -Werror
int old(void) __attribute__((deprecated("use new")));
int gone(void) __attribute__((unavailable));
[[nodiscard]] int precious(void);
int checked(void) __attribute__((warn_unused_result));
struct [[nodiscard]] status { int code; } attempt(void);
struct __attribute__((deprecated)) shape { int sides; };
struct pair { int first __attribute__((deprecated)), second; } pair;
typedef int number __attribute__((deprecated));
enum { red __attribute__((deprecated)), green };

[[deprecated]] int older(void) { return old(); }

void use(void) {
    old(); // error: `old` is deprecated: use new
    gone(); // error: `gone` is unavailable
    struct shape *shape; // error: `shape` is deprecated
    number n; // error: `number` is deprecated
    pair.second = pair.first; // error: `first` is deprecated
    n = red + green; // error: `red` is deprecated
    precious(); // error: should be used
    checked(), n++; // error: should be used
    attempt(); // error: should be used
    (void)precious();
    n = ({ precious(); }) + attempt().code;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-result"
    old();
    precious();
#pragma GCC diagnostic pop
    old(); // error: deprecated
}
