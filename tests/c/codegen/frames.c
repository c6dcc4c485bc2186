// Stack that is allocated at run time, over-aligned locals and arguments, and a `...`, all in one
// frame with spills and outgoing arguments.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { _Alignas(64) long first; long rest[20]; } Wide;

static int is_aligned(const void *address, uintptr_t alignment) {
    volatile uintptr_t bits = (uintptr_t)address;
    return bits % alignment == 0;
}

__attribute__((noinline)) long takes_many(long a, long b, long c, long d, long e, long f, long g,
                                          long h, long i, Wide wide, long j) {
    wide.rest[19] += j;
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + wide.rest[19];
}

__attribute__((noinline)) long everything(int count, ...) {
    _Alignas(4096) char page[100];
    Wide wide = {1, {[19] = 1000}};
    long sum = 0;
    va_list list;
    va_start(list, count);
    memset(page, 7, sizeof page);
    for (int round = 1; round <= count; round++) {
        unsigned char bytes[round * 3001];
        unsigned char *kept = __builtin_alloca(round);
        memset(bytes, round, sizeof bytes);
        memset(kept, 9, round);
        long word = va_arg(list, long);
        double number = va_arg(list, double);
        sum += takes_many(word, 2, 3, 4, 5, 6, 7, 8, (long)number, wide, round);
        sum += bytes[0] + bytes[sizeof bytes - 1] + kept[round - 1] + is_aligned(kept, 16);
    }
    va_end(list);
    return sum + page[99] + 100000 * (is_aligned(page, 4096) + is_aligned(&wide, 64));
}

// Each round gives its array back, or the stack would overflow.
long reuses(int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
        volatile char bytes[100000 + round];
        bytes[round] = 1;
        sum += bytes[round];
    }
    return sum;
}

int main(void) {
    printf("%ld\n", everything(10, 1L, 1.5, 2L, 2.5, 3L, 3.5, 4L, 4.5, 5L, 5.5, 6L, 6.5, 7L, 7.5,
                               8L, 8.5, 9L, 9.5, 10L, 10.5));
    printf("%ld %ld\n", everything(0), reuses(2000));
}
