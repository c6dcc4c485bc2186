// Promotions, conversions and folding. Each case runs both folded and at run time.
#include "show.h"
#include <limits.h>
#include <math.h>

#define BOTH(type, value, use) { \
    { static const long double folded = use((type)(value)); SHOW_REAL(folded); } \
    { volatile type x = (value); SHOW_REAL(use(x)); } }

#define SHIFT(x) (x << 8 >> 1)
#define COUNT(x) (1 << x)
#define NOT(x) (~x + -x + !x)
#define MIXED(x) ((x < 1u) + 2 * (x < 1L) + 4 * (x < 1UL))
#define DIVIDE(x) (x / 2 * 100 + x % 2)
#define THIRD(x) (x / 3 + 0.1f)
#define BIG_SUM(x) (x + 1 - x)
#define TO_FLOAT(x) ((float)x)
#define TO_UNSIGNED(x) ((unsigned long)x)
#define TO_BOOL(x) ((_Bool)x)
#define TRUTH(x) ((x ? 1 : 0) + 2 * !x + 4 * (x && 1) + 8 * (x == x) + 16 * (x != x) + 32 * !(x < 1))
#define NEGATED(x) (-x)

enum { low = INT_MIN, high = INT_MAX };
enum positive { only };
enum large { huge = 1L << 40, next };
enum __attribute__((packed)) tiny { byte = 200 };
typedef int __attribute__((mode(QI))) int8;
typedef unsigned word __attribute__((__mode__(__word__)));

int main(void) {
    BOTH(unsigned char, 200, SHIFT) BOTH(short, 3, SHIFT) BOTH(long long, 30, COUNT)
    BOTH(unsigned char, 1, NOT) BOTH(unsigned, 1, NOT) BOTH(_Bool, 1, NOT)
    BOTH(int, -1, MIXED) BOTH(unsigned short, -1, MIXED) BOTH(long, -7, DIVIDE)
    BOTH(float, 1, THIRD) BOTH(double, 1, THIRD) BOTH(long double, 1, THIRD)
    BOTH(float, 16777216, BIG_SUM) BOTH(double, 16777216, BIG_SUM)
    BOTH(long, 0x1000001000000001, TO_FLOAT) BOTH(unsigned long, -1, TO_FLOAT)
    BOTH(long double, 1 + 0x1p-24L + 0x1p-60L, TO_FLOAT)
    BOTH(double, 1e19, TO_UNSIGNED) BOTH(float, 0.9, TO_UNSIGNED) BOTH(long double, 1e19, TO_UNSIGNED)
    BOTH(double, 0.1, TO_BOOL) BOTH(long, 1L << 32, TO_BOOL) BOTH(double, -0.0, TO_BOOL)
    BOTH(float, NAN, TRUTH) BOTH(double, NAN, TRUTH) BOTH(long double, NAN, TRUTH)
    BOTH(double, 0, NEGATED) BOTH(long double, 0, NEGATED)

    volatile double nan = NAN;
    int turns = 0;
    if (nan) turns++;
    while (nan && turns < 3) turns++;
    SHOW(turns);

    SHOW_TYPE(2147483647); SHOW_TYPE(2147483648); SHOW_TYPE(0x80000000); SHOW_TYPE(040000000000);
    SHOW_TYPE(0x8000000000000000); SHOW_TYPE(1ull); SHOW_TYPE(0xffffffffffffffffLL); SHOW_TYPE('a');
    SHOW_TYPE(u'a'); SHOW_TYPE(U'a'); SHOW_TYPE(1L + 1u); SHOW_TYPE(1LL + 1ul); SHOW_TYPE(1 << 1L);
    SHOW_TYPE(1.f + 1L); SHOW_TYPE(+(char)1); SHOW_TYPE(sizeof 1); SHOW_TYPE(1 ? 1 : 1.0);
    SHOW_TYPE(1 ? (int *)0 : (void *)0); SHOW_TYPE(1 ? (const int *)0 : (void *)&turns);
    SHOW_TYPE("text"); SHOW_TYPE(only); SHOW_TYPE((enum positive)0); SHOW_TYPE(next);
    SHOW_TYPE((int8)0); SHOW_TYPE((word)0); SHOW(sizeof(enum tiny)); SHOW(next);
    SHOW('ab'); SHOW('\377'); SHOW(L'€'); SHOW(0b101); SHOW_REAL(0x1.8p1f); SHOW_REAL(1e-320);
    SHOW_REAL(1.00000005960464477539062500001f);
    SHOW_BYTES(u"a😀" "b"); SHOW_BYTES("\x41" U"é"); SHOW_BYTES(u8"é");

    unsigned char narrow = 250;
    _Bool flag = 0;
    float real = 16777216;
    int whole = 7, *pointer = &whole;
    SHOW(narrow += 10); SHOW(narrow -= 5); SHOW(narrow++); SHOW(narrow >>= 1); SHOW(narrow = -1);
    SHOW(flag += 2); SHOW(++flag); SHOW(flag ^= 2); SHOW_REAL(real++); SHOW_REAL(real += 1.5);
    SHOW(whole *= 1.5); SHOW(whole /= -3u); SHOW(*(pointer + 1u - 1u)); SHOW(0[pointer]);
    SHOW((void *)(pointer + 1) - (void *)pointer); SHOW(whole ?: 5); SHOW(++whole ?: 5);
}
