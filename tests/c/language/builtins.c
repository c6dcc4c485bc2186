// gcc's built-in functions, folded and at run time.
#include "show.h"
#include <float.h>
#include <limits.h>
#include <math.h>

#define BITS(x) { \
    SHOW(__builtin_clz(x)); SHOW(__builtin_clzll(x)); SHOW(__builtin_ctz(x)); SHOW(__builtin_ctzl(x)); \
    SHOW(__builtin_popcount(x)); SHOW(__builtin_popcountl(x)); SHOW(__builtin_parity(x)); \
    SHOW(__builtin_ffs(x)); SHOW(__builtin_ffsll(x & 1)); SHOW(__builtin_clrsb(x)); \
    SHOW(__builtin_bswap16(x)); SHOW(__builtin_bswap32(x)); SHOW(__builtin_bswap64(x)); }

#define CLASSES(x) printf("%d %d %d %d %d %d %d %d %d %d\n", fpclassify(x), !!isnan(x), isinf(x), \
    !!isfinite(x), !!isnormal(x), !!signbit(x), isless(x, 1), isgreaterequal(x, 0.0f), \
    islessgreater(x, 0), isunordered(1, x))
#define EVERY_CLASS(type, least) { \
    volatile type values[] = { 0, -0.0, 2, least, least / 2, -INFINITY, NAN }; \
    for (int i = 0; i < 7; i++) CLASSES(values[i]); \
    CLASSES((type)-INFINITY); CLASSES(least / 2); }

#define OVERFLOWS(A, B, R) for (int i = 0; i < 7; i++) for (int j = 0; j < 7; j++) { \
    A a = edges[i]; B b = edges[j]; R r[3]; \
    hash = hash * 31 + __builtin_add_overflow(a, b, r) + 2 * __builtin_sub_overflow(a, b, r + 1) + \
        4 * __builtin_mul_overflow(a, b, r + 2) + 8 * __builtin_add_overflow_p(a, b, (R)0); \
    hash = hash * 31 + r[0] + 3 * (unsigned long)r[1] + 5 * (unsigned long)r[2]; } SHOW(hash);

struct shape { int count; struct { char x, y; } points[4]; };
enum { folded = __builtin_popcount(7) + __builtin_expect(1, 1) + __builtin_constant_p(3) };
static const unsigned long length = __builtin_strlen("four");
static char buffer[10];

int main(void) {
    volatile long bits = -0x12345670;
    BITS(-0x12345670L) BITS(bits)
    EVERY_CLASS(float, FLT_MIN) EVERY_CLASS(double, DBL_MIN) EVERY_CLASS(long double, LDBL_MIN)
    SHOW_REAL(__builtin_huge_valf()); SHOW_REAL(__builtin_copysign(2, bits)); SHOW_REAL(__builtin_nanl(""));
    SHOW_REAL(__builtin_fabsf(bits)); SHOW_REAL(__builtin_sqrtf(-bits)); SHOW_REAL(__builtin_floorl(2.5));

    volatile long edges[] = { 0, 1, -1, INT_MAX, INT_MIN, LONG_MAX, LONG_MIN };
    unsigned long hash = 0;
    OVERFLOWS(int, int, int) OVERFLOWS(long, long, long) OVERFLOWS(unsigned, unsigned, unsigned)
    OVERFLOWS(unsigned long, unsigned long, unsigned long) OVERFLOWS(int, unsigned long, short)
    OVERFLOWS(long, unsigned, unsigned long) OVERFLOWS(__int128, long, unsigned __int128)
    unsigned sum;
    SHOW(__builtin_uadd_overflow(-1, 2, &sum)); SHOW(sum);

    int i = 2;
    SHOW(folded); SHOW(length); SHOW(__builtin_constant_p(bits)); SHOW(__builtin_constant_p("text"));
    SHOW(__builtin_offsetof(struct shape, points[i].y)); SHOW(__builtin_expect(i++, 0)); SHOW(i);
    SHOW(__builtin_types_compatible_p(const int, int)); SHOW(__builtin_types_compatible_p(int[], int[2]));
    SHOW(__builtin_types_compatible_p(char, signed char)); SHOW(__builtin_types_compatible_p(int *, const int *));
    SHOW_TYPE(__builtin_choose_expr(0, i++, 1.0f)); SHOW(__builtin_choose_expr(1, i, (void)0) = 7);
    SHOW(__builtin_object_size(buffer + 3, 0)); SHOW(__builtin_classify_type(1.0));
    __builtin_prefetch(&buffer[i++]);
    SHOW_TEXT(__builtin_strcpy(__builtin_assume_aligned(buffer, 1), "copy"));
    SHOW(__builtin_memcmp(buffer, "cope", 3) + i); SHOW(__builtin_frame_address(0) != 0);
    if (i < 0) __builtin_unreachable();
    if (i > 99) __builtin_trap();
}
