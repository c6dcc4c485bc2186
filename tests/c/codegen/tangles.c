// A switch of 512 cases that fall and jump into each other, so that its loops have many entries,
// with more values alive than there are registers.
#include <stdio.h>

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define SIXTY_FOUR(F, n) EIGHT(F, n##0) EIGHT(F, n##1) EIGHT(F, n##2) EIGHT(F, n##3) \
    EIGHT(F, n##4) EIGHT(F, n##5) EIGHT(F, n##6) EIGHT(F, n##7)
#define GROUP(n, to, x, y, z) \
    SIXTY_FOUR(CASE_##n, 0##n) group_##n: x ^= y + z; if (--fuel > 0 && x & 4) goto group_##to;
#define CASE(n, x, y, z) case n: x += y * n ^ z; if (x & 1) break;
#define CASE_0(n) CASE(n, a, b, c)
#define CASE_1(n) CASE(n, d, e, f)
#define CASE_2(n) CASE(n, g, h, i)
#define CASE_3(n) CASE(n, j, k, l)
#define CASE_4(n) CASE(n, m, o, p)
#define CASE_5(n) CASE(n, q, r, a)
#define CASE_6(n) CASE(n, b, e, mix(h))
#define CASE_7(n) CASE(n, k, o, r)

__attribute__((noinline)) unsigned long mix(unsigned long x) { return x * 0x9e3779b97f4a7c15 >> 40; }

int main(void) {
    unsigned long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11;
    unsigned long l = 12, m = 13, o = 14, p = 15, q = 16, r = 17;
    for (long fuel = 20000; fuel > 0; fuel--) {
        switch (mix(fuel) % 530) {
            GROUP(0, 5, c, d, q) GROUP(1, 7, e, g, a) GROUP(2, 0, f, j, b) GROUP(3, 6, h, m, c)
            GROUP(4, 1, i, k, e) GROUP(5, 3, l, f, g) GROUP(6, 2, o, i, h) GROUP(7, 4, r, p, l)
        default: p += mix(a + d + g + j + m + q);
        }
    }
    printf("%lu %lu %lu %lu %lu %lu %lu %lu %lu\n", a ^ b, c ^ d, e ^ f, g ^ h, i ^ j, k ^ l, m ^ o,
           p ^ q, r);
}
