/* The source of a stored `.mizu` file, with what only C asks of the format. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <pthread.h>

extern int absent(void) __attribute__((weak));
static _Thread_local int own = 5;
static const char *tail = "a river" + 2;

__attribute__((constructor)) static void before(void) { puts("before"); }
__attribute__((destructor)) static void after(void) { puts("after"); }
static void leaving(void) { puts("leaving"); }

static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--) total += va_arg(list, double);
    va_end(list);
    return total;
}

static void *change(void *seen) {
    *(int *)seen = own++;
    return 0;
}

int main(int count, char **words) {
    char row[count + 2];
    int seen;
    pthread_t thread;
    atexit(leaving);
    own = 6;
    pthread_create(&thread, 0, change, &seen);
    pthread_join(thread, 0);
    snprintf(row, sizeof row, "%s", tail);
    fprintf(stdout, "%s %s %d %d %d %.1f\n", words[1], row, !absent, seen, own, sum(2, 1.0, 2.5));
    return 3;
}
