// Atomic objects and built-ins, alone and between threads.
#include "show.h"
#include <pthread.h>
#include <stdatomic.h>

struct pair { short a, b; };
static _Atomic long total;
static _Atomic unsigned product = 1;
static _Atomic unsigned count;
static int plain;
static _Thread_local int own = 5;

static void *work(void *unused) {
    for (int i = 0; i < 20000; i++) {
        total += 2, product *= 3, count++, own++;
        __sync_fetch_and_add(&plain, 1);
    }
    return (void *)(long)own;
}

#define CHANGES(type) { type x = 12, expected = 1, other = 3; \
    SHOW(__atomic_fetch_add(&x, 3, 0)); SHOW(__atomic_sub_fetch(&x, 20, 5)); \
    SHOW(__atomic_and_fetch(&x, 29, 5)); SHOW(__atomic_fetch_or(&x, 2, 5)); \
    SHOW(__sync_xor_and_fetch(&x, 9)); SHOW(__atomic_nand_fetch(&x, 6, 5)); \
    SHOW(__atomic_compare_exchange_n(&x, &expected, 4, 0, 5, 5)); SHOW(expected); \
    SHOW(__atomic_compare_exchange(&x, &expected, &other, 0, 5, 5)); \
    SHOW(__sync_val_compare_and_swap(&x, 3, 8)); SHOW(__sync_bool_compare_and_swap(&x, 3, 9)); \
    SHOW(__sync_lock_test_and_set(&x, 1)); __sync_lock_release(&x); SHOW(__atomic_load_n(&x, 2)); \
    __atomic_exchange(&x, &other, &expected, 5); __atomic_load(&x, &expected, 5); SHOW(expected); }

int main(void) {
    pthread_t threads[3];
    void *result;
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], &result);
    SHOW(total); SHOW(product); SHOW(count); SHOW(plain); SHOW(own); SHOW((long)result);

    CHANGES(int) CHANGES(unsigned long)
    int items[4];
    _Atomic(int *) cursor = items;
    _Atomic int value = 3;
    _Atomic struct pair pair = (struct pair){ 1, 2 };
    SHOW(++cursor - items); SHOW((cursor += 2) - items); SHOW(value *= 3); SHOW(value--); SHOW(value = 9);
    struct pair copy = pair;
    pair = (struct pair){ copy.b, copy.a };
    copy = atomic_load(&pair);
    SHOW(copy.a); SHOW(_Alignof(_Atomic struct pair)); SHOW(atomic_fetch_add(&value, 1)); SHOW_TYPE(value);
    atomic_thread_fence(memory_order_seq_cst);
    SHOW(__atomic_always_lock_free(sizeof(long), 0));
}
