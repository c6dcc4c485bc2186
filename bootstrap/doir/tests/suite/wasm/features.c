/* What C asks of a back end beyond what DOIR does. The status is the line that failed. */
#include <stdarg.h>
#include <stdint.h>
#define CHECK(test) if (!(test)) return __LINE__

struct large { long a, b, c; };
struct small { float x; int n; double y; };

static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--) {
        total += va_arg(list, int);
        total += va_arg(list, struct large).c;
        total += va_arg(list, long double);
        total += va_arg(list, struct small).y;
        total += va_arg(list, double);
    }
    va_end(list);
    return total;
}

static long spoil(struct large copy) { return ++copy.a; }
static int twice(int n) { return 2 * n; }

static int triangle(int n) {
    int row[n + 1];
    row[n] = n;
    return n ? triangle(n - 1) + row[n] : 0;
}

static int jump(int to) {
    static void *labels[] = {&&first, &&second};
    int steps = 0;
    goto *labels[to];
first:
    steps += 1;
second:
    steps += 10;
    if (steps < 30) goto first;
    return steps;
}

static int order;
__attribute__((constructor(200))) static void later(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void sooner(void) { order = order * 10 + 1; }
extern int absent(void) __attribute__((weak));
static _Thread_local int own = 7;
static int table[4000] = {[1] = 5};

int main(int count, char **arguments) {
    struct large large = {1, 2, 3};
    struct small small = {0, 0, 0.25};
    CHECK(sum(2, 1, large, 0.5L, small, 8.0, 1, large, 0.5L, small, 8.0) == 25.5);
    CHECK(sum(0) == 0);
    CHECK(spoil(large) == 2 && large.a == 1);
    int (*volatile unprototyped)() = twice;
    CHECK(unprototyped(4) == 8);
    CHECK(triangle(100) == 5050);
    CHECK(jump(0) == 33 && jump(1) == 32);
    _Alignas(256) char aligned[3];
    volatile uintptr_t address = (uintptr_t)aligned;
    CHECK(address % 256 == 0);
    CHECK(order == 12 && !absent && own == 7);
    CHECK(__atomic_fetch_add(&own, 1, __ATOMIC_SEQ_CST) == 7 && own == 8);
    volatile long far = -99999;
    CHECK(table[far + 100000] == 5);
    CHECK((uint64_t)((__int128)far * far * far * far >> 64) == 5);
    CHECK(count == 1 && arguments[0][0] && !arguments[1]);
    return 0;
}
