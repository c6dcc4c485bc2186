// __int128, long double and the _FloatN types.
#include "show.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef unsigned __int128 u128;
#define SHOW_WIDE(x) (SHOW((u128)(x) >> 64), SHOW(x))
#define EVERY(a, b) { \
    SHOW_WIDE(a + b); SHOW_WIDE(a - b); SHOW_WIDE(a * b); SHOW_WIDE(a / b); SHOW_WIDE(a % b); \
    SHOW_WIDE(a & b); SHOW_WIDE(a | b); SHOW_WIDE(a ^ b); SHOW_WIDE(~a); SHOW_WIDE(-a); \
    SHOW_WIDE(a >> 70); SHOW_WIDE(b << 65); SHOW(a < b); SHOW(a >= b); SHOW(a != b); SHOW(!a); \
    SHOW_REAL((float)a); SHOW_REAL((double)a); SHOW_REAL(a); SHOW((short)a); }
#define LARGE (-((__int128)0x123456789 << 80) - 77)

static __int128 spread(int a, __int128 b, long c, long d, __int128 e, int f) { return a + b + c + d + e + f; }
static long double mean(long double a, double b, long double c) { return (a + b + c) / 3; }

static int classify(__int128 x) {
    switch (x) {
    case LARGE: return 1;
    case -3 ... 3: return 2;
    default: return 3;
    }
}

int main(void) {
    volatile __int128 a = LARGE, b = 1000003;
    volatile u128 c = LARGE;
    EVERY(LARGE, (__int128)1000003) EVERY((u128)LARGE, (__int128)1000003) EVERY(a, b) EVERY(c, b)
    SHOW_WIDE(spread(1, a, 2, 3, b, 4)); SHOW_WIDE(a++); SHOW_WIDE(a <<= 3); SHOW(1 << (b & 7));
    SHOW(classify(LARGE)); SHOW(classify(-1)); SHOW(classify((u128)1 << 64));
    volatile double real = -1e30;
    SHOW_WIDE((__int128)real); SHOW_WIDE((__int128)-1e30); SHOW_WIDE((u128)-(long double)real);

    volatile long double x = 1.1L, y = -3e4000L;
    SHOW_REAL(x + y); SHOW_REAL(x - 1); SHOW_REAL(x * x); SHOW_REAL(x / 7); SHOW_REAL(1.1L / 7);
    SHOW_REAL(y * y); SHOW(x > y); SHOW(x <= y); SHOW(x == 1.1); SHOW((int)(x * -10)); SHOW_REAL(x--);
    SHOW_REAL(mean(x, 2, 3)); SHOW_REAL(powl(x, 2)); SHOW_REAL(strtold("0.1", 0)); SHOW_REAL(fabsl(y));
    SHOW_REAL(LDBL_MAX); SHOW_REAL(LDBL_TRUE_MIN); SHOW_REAL((double)y); SHOW(_Alignof(long double));

    _Float32 single = 1.5f32;
    _Float64x extended = 0.1f64x;
    SHOW_REAL(single * 2.0f64); SHOW_REAL(extended); SHOW(sizeof(_Float32x));
}
