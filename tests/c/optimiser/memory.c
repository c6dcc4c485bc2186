// What calls with attributes read, and accesses that look independent but are not.
#include <stdio.h>

#define APART __attribute__((noinline))

struct large { long a, b, c; };
struct pair { int x, y; };
union overlay {
    struct pair pairs[2];
    struct { int pad; struct pair pairs[2]; } shifted;
};

// A large argument travels in memory, which even a `const` function reads.
APART __attribute__((const)) long total(struct large value) { return value.a + value.b + value.c; }

APART long totals(long n) {
    struct large value = {n, 2, 3};
    long first = total(value);
    value.b = 20;
    return first * 1000 + total(value);
}

APART int overlaid(union overlay *u, int i, int j) {
    u->pairs[i].y = 1;
    u->shifted.pairs[j].x = 2;
    return u->pairs[i].y;
}

int main(void) {
    union overlay u;
    printf("%ld %d\n", totals(1), overlaid(&u, 0, 0));
}
