/* The other half of library.c. */
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>

extern _Thread_local long library_counter;
extern _Atomic long turns;
extern _Atomic unsigned short narrow_turns;
long count(void);
void take_turns(int rounds);
int choose(int which);
int depth_from_variadic_frame(int first, ...);

_Thread_local int users_counter = 100;
int users_total = 11;

int users_function(int x) { return x + users_counter; }

static void *work(void *result) {
    count();
    library_counter += 1000;
    *(long *)result = count();
    take_turns(20000);
    return 0;
}

int main(void) {
    pthread_t threads[3];
    long results[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, &results[i]);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
    printf("%ld %ld %ld %ld %d\n", results[0], results[2], count(), turns, narrow_turns);
    for (int i = -1; i < 8; i++) printf("%d ", choose(i));
    void *trace[32];
    printf("%d\n", depth_from_variadic_frame(0, 5000) - backtrace(trace, 32));
}
