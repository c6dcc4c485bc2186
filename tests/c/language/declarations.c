// Linkage, inline functions, alignment and the attributes that change a symbol.
#include "show.h"
#include <stddef.h>
#include <stdint.h>

int tentative, tentative, tentative = 3;
int unsized[], unsized[3];
static struct later early;
struct later { int a; };
static int internal(void);
int internal(void) { extern int tentative; return tentative; }

inline int made_external(void) { return 1; }
extern int made_external(void);
inline __attribute__((always_inline)) int only_inline(void) { return 2; }
extern inline __attribute__((gnu_inline)) int replaced(void) { return 3; }
int replaced(void) { return 4; }
inline __attribute__((gnu_inline)) int old_rule(void) { return 5; }
static inline void never_used(void) { __asm__("nop"); double _Complex z = 1; }
typedef int never_held __attribute__((vector_size(16)));
double _Complex never_called(double _Complex);

int target(void) { return 6; }
int second_name(void) __attribute__((alias("target")));
extern int same_variable __attribute__((weak, alias("tentative")));
extern int missing(void) __attribute__((weak));
static int reference(void) __attribute__((weakref("also_missing")));
int renamed(int) __asm__("abs");
__attribute__((section(".data.mine"), used)) static int placed = 7;

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
__attribute__((constructor, destructor)) static void both(void) { puts("both"); }

_Thread_local int per_thread = 8;
_Alignas(256) char page;
typedef int loose __attribute__((aligned(1)));
struct members { char a; loose b; _Alignas(16) char c; int none[0]; struct {} empty; short rest[]; };
struct __attribute__((aligned(32))) raised { char a; };
_Static_assert(sizeof(struct raised) == 32, "padded to its alignment");

static int counter(void) { static int count; static __thread int own = 10; return ++count + own++; }
int (*(*table[2])(void))[3];

int main(void) {
    SHOW(sizeof unsized); SHOW(early.a); SHOW(internal());
    int (*volatile pointer)(void) = made_external;
    SHOW(pointer() + only_inline() * 10 + replaced() * 100 + old_rule() * 1000);
    SHOW(second_name()); SHOW(same_variable); SHOW(missing == 0); SHOW(!reference); SHOW(renamed(-9));
    SHOW(placed + per_thread++); SHOW(counter()); SHOW(counter());

    _Alignas(128) char local;
    struct members members;
    volatile uintptr_t addresses[] = { (uintptr_t)&page, (uintptr_t)&local };
    SHOW(addresses[0] % 256 + addresses[1] % 128); SHOW(__alignof__(page)); SHOW(__alignof__(members.c));
    SHOW(offsetof(struct members, b)); SHOW(offsetof(struct members, rest[2])); SHOW(sizeof members);
    SHOW(sizeof *(*table[0])()); SHOW(sizeof(int (*)[5][2])); SHOW(sizeof(char[2][3])); SHOW(sizeof(void));

    const int constant = 1;
    __auto_type inferred = constant + 1L;
    typeof(&constant) to_constant = &constant;
    long const long unsigned int typedef shuffled;
    SHOW_TYPE(inferred); SHOW_TYPE(to_constant); SHOW_TYPE((shuffled)0); SHOW_TYPE(constant);
}
