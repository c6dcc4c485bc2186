// What is valid but not supported is refused by name, where it would run.
#include <math.h>

typedef int vector __attribute__((vector_size(16)));
double _Complex root(double _Complex);
static inline void pause(void) { __builtin_ia32_pause(); } // error: `__builtin_ia32_pause` is not
static inline void wait(void) { pause(); }
int chosen(void) __attribute__((ifunc("chooser"))); // error: the attribute `ifunc` is not supported
int odd(void) __attribute__((sparkle)); // warning: the attribute `sparkle` is unknown
_BitInt(7) bits; // error: `_BitInt` is not supported

void use(vector *lanes) {
    wait();
    (void)sizeof root(1);
    root(1); // error: `_Complex` is not supported
    vector copy; // error: `vector_size` is not supported
    (void)2.0i; // error: an imaginary constant
    (void)__builtin_return_address(1); // error: a caller's frame is not supported
    int nested(void) { return 1; } // error: a nested function is not supported
}
