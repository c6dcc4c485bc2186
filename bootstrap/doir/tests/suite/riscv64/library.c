/* One half of a program whose halves are built by different compilers, as objects or as a shared
   library and its user. */
#include <execinfo.h>
#include <stdarg.h>

extern _Thread_local int users_counter;
extern int users_total;
int users_function(int);

_Thread_local long library_counter = 40;
static _Thread_local char padding[5000];
static _Thread_local _Alignas(64) short private_counter = 7;
_Atomic long turns;
_Atomic unsigned short narrow_turns;
int (*library_pointer)(int) = users_function;

long count(void) {
    padding[4999]++;
    return ++library_counter + users_counter++ + private_counter++ + padding[4999] +
           (unsigned long)&private_counter % 64;
}

void take_turns(int rounds) {
    for (int round = 0; round < rounds; round++) {
        long seen = turns;
        while (!__atomic_compare_exchange_n(&turns, &seen, seen + 1, 0, 5, 5)) {}
        turns += 2;
        narrow_turns++;
    }
}

int choose(int which) {
    switch (which) {
    case 0: return users_total;
    case 1: return users_function(5);
    case 2: return library_pointer == users_function;
    case 3: return 33;
    case 4: return 44;
    case 5: return 55;
    case 6: return 66;
    default: return -1;
    }
}

/* Each kind of frame lies between the caller and the unwinder. */
static void *trace[32];

__attribute__((noinline)) static int from_large_frame(int index) {
    volatile char bytes[70000];
    bytes[index] = 0;
    return backtrace(trace, 32) + bytes[index];
}

__attribute__((noinline)) static int from_growing_frame(int size) {
    volatile char bytes[size];
    if (size == 1) return -1;
    bytes[0] = 0;
    return from_large_frame(size) + bytes[0];
}

int depth_from_variadic_frame(int first, ...) {
    va_list rest;
    va_start(rest, first);
    int depth = from_growing_frame(va_arg(rest, int));
    va_end(rest);
    return depth + first;
}
