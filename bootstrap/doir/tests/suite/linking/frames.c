// Frames of every shape, with several exits.
#include <stdarg.h>

#define APART __attribute__((noinline))

APART static long leaf(long n) { return n * 3; }
APART static long read_at(volatile char *bytes, long index) { return bytes[index]; }

APART static long saving(long a, long b) {
    long c = leaf(a), d = leaf(b), e = leaf(c), f = leaf(d), g = leaf(e);
    if (a > b) return c + d;
    return leaf(g) + a + b + c + d + e + f + g;
}

APART static long large(long n) {
    char bytes[20000];
    bytes[n] = 1;
    return read_at(bytes, n) + n;
}

APART static long dynamic(long n) {
    char bytes[n * 3000];
    _Alignas(128) char aligned[4] = {2};
    bytes[0] = 1;
    return read_at(bytes, 0) + read_at(aligned, 0) + n;
}

APART static long variadic(int count, ...) {
    va_list rest;
    va_start(rest, count);
    long sum = 0;
    while (count--) sum += leaf(va_arg(rest, long));
    return sum;
}

long subject(long n) {
    return saving(n, 1) + saving(1, n) + large(n) + dynamic(n) + variadic(7, n, n, n, n, n, n, n);
}
