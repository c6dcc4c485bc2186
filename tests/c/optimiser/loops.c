// Loops that the optimiser turns into calls or keeps in registers, at their edges.
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

static int source[64], target[64];
static short shorts[64];
static long total;

static void show(int result) {
    unsigned sum = 0;
    for (int i = 0; i < 64; i++) sum = sum * 31 + target[i] + shorts[i];
    printf("%d %u %ld\n", result, sum, total);
    memset(target, 1, sizeof target);
}

APART int fill(int from, int to) {
    int i = from;
    for (; i < to; i++) target[i] = -1;
    return i;
}

APART int fill_once(unsigned from, unsigned to) {
    do shorts[from] = 0x0707; while (++from < to);
    return from;
}

APART int fill_uneven(long to) {
    for (long i = 0; i < to; i++) target[i] = 0x0100;
    return 0;
}

APART int fill_near_the_end(int *far, int from) {
    for (int i = from; i < INT_MAX; i++) far[i] = 0;
    return 0;
}

APART int copy(int to) {
    for (int i = 1; i < to; i++) target[i] = source[i];
    return 0;
}

APART int spread(int *to, int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[i];
    return 0;
}

APART int accumulate(const int *items, int count) {
    for (int i = 0; i < count; i++) {
        if (items[i] == 40) return i;
        total += items[i];
    }
    return -1;
}

APART int accumulate_into(int *sum, const int *items, int count) {
    for (int i = 0; i < count; i++) {
        *sum += items[i];
        target[i] = i;
    }
    return *sum;
}

APART int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }

APART int depth(int n, int *outer) {
    int own = n;
    return n ? depth(n - 1, &own) : *outer;
}

int main(void) {
    for (int i = 0; i < 64; i++) source[i] = i;
    show(fill(3, 50));
    show(fill(9, 10));
    show(fill(9, 2));
    show(fill_once(2, 60));
    show(fill_once(62, 5));
    show(fill_uneven(64));
    show(fill_near_the_end((int *)((long)target - 4L * (INT_MAX - 40)), INT_MAX - 40));
    show(copy(63));
    target[0] = 5;
    show(spread(target + 1, target, 60));
    show(accumulate(source, 64));
    show(accumulate(NULL, 0));
    show(accumulate_into(target + 7, source, 20));
    show(gcd(1071, 462));
    show(depth(5, NULL));
}
