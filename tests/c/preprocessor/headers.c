// The compiler's own headers, with no C library behind them.
// flags: -ffreestanding
#include <float.h>
#include <iso646.h>
#include <limits.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

int vprintf(const char *, va_list);
noreturn void exit(int);

static void print(const char *format, ...) {
    va_list list, copy;
    va_start(list, format);
    va_copy(copy, list);
    vprintf(format, copy);
    va_end(copy);
    va_end(list);
}

#define TYPE_OF(x) _Generic(x, int: "i", unsigned: "u", long: "l", unsigned long: "ul", default: "?")
#define SHOW(x) print("%s %s %zu %llx\n", #x, TYPE_OF(x), sizeof(x), (unsigned long long)(x))
#define SHOW_RANGE(name) SHOW(name##_MIN), SHOW(name##_MAX)
#define SHOW_PAIR(name) SHOW_RANGE(name), SHOW(U##name##_MAX)
#define SHOW_WIDTH(n) \
    SHOW_PAIR(INT##n), SHOW_PAIR(INT_LEAST##n), SHOW(INT##n##_C(1)), SHOW(UINT##n##_C(1)), \
    SHOW((uint##n##_t)-1), SHOW((int_least##n##_t)-1)
#define SHOW_FLOAT(name) \
    print("%La %La %La %La %d %d %d %d %d\n", (long double)name##_MAX, (long double)name##_MIN, \
          (long double)name##_EPSILON, (long double)name##_TRUE_MIN, name##_DIG, name##_MANT_DIG, \
          name##_MIN_EXP, name##_MAX_10_EXP, name##_DECIMAL_DIG)

int main(void) {
    SHOW_WIDTH(8), SHOW_WIDTH(16), SHOW_WIDTH(32), SHOW_WIDTH(64);
    SHOW_PAIR(CHAR), SHOW_PAIR(SHRT), SHOW_PAIR(INT), SHOW_PAIR(LONG), SHOW_PAIR(LLONG);
    SHOW_PAIR(INTPTR), SHOW_PAIR(INTMAX), SHOW_RANGE(PTRDIFF), SHOW_RANGE(WCHAR), SHOW(SIZE_MAX);
    SHOW_FLOAT(FLT), SHOW_FLOAT(DBL), SHOW_FLOAT(LDBL);
    SHOW(alignof(max_align_t)), SHOW(sizeof(max_align_t)), SHOW(compl true xor 2 bitand 3);
    SHOW(offsetof(struct { bool a; alignas(8) wchar_t b; }, b));

    atomic_long counter;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    long expected = 1;
    atomic_init(&counter, 5);
    SHOW(atomic_fetch_add(&counter, 2)), SHOW(atomic_exchange(&counter, atomic_load(&counter) * 2));
    SHOW(+atomic_compare_exchange_strong(&counter, &expected, 3)), SHOW(expected);
    SHOW(+atomic_compare_exchange_strong(&counter, &expected, 3)), SHOW(atomic_load(&counter));
    SHOW(+atomic_flag_test_and_set(&flag)), SHOW(+atomic_flag_test_and_set(&flag));
    exit(3);
}
