// Every attribute that a symbol can have. `other.c` is the rest of the program.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int kept(void) { return 3; }
__attribute__((weak)) int replaced_number = 1;
extern int absent(void) __attribute__((weak));
extern int absent_number __attribute__((weak));
int (*to_absent)(void) = absent;
int own_name(void) __attribute__((alias("replaced")));

__attribute__((common)) int shared[2];
extern int hidden(void) __attribute__((visibility("hidden")));
void fill_shared(void);

static int target(void) { return 5; }
int second_name(void) __attribute__((alias("target")));

typedef struct { const char *name; long number; } Entry;
__attribute__((section("entries"), used)) static Entry first = {"first", 10};
extern Entry __start_entries[], __stop_entries[];
__attribute__((section(".text.rare"), noinline)) static int rare(int n) {
    switch (n) {
    case 0: return puts("zero");
    case 1: return puts("one");
    case 2: return puts("two");
    case 3: return puts("three");
    case 4: return puts("four");
    }
    return 0;
}

__attribute__((constructor)) static void last(void) { puts("no priority"); }
__attribute__((constructor(2000))) static void later(void) { puts("constructor 2000"); }
__attribute__((destructor(2000))) static void sooner(void) { puts("destructor 2000"); }
__attribute__((destructor)) static void soonest(void) { puts("destructor"); }

_Thread_local int counter = 40;
static _Thread_local _Alignas(64) char zeros[100];
extern _Thread_local long theirs;
_Thread_local const char *text = "thread-local text";
_Alignas(4096) char page[3] = {1};

static void *work(void *unused) {
    counter += 1;
    zeros[99] += 2;
    theirs += 3;
    printf("%d %d %d %ld %s\n", counter, zeros[99], (int)((long)zeros % 64), theirs, text);
    return unused;
}

static void leaving(void) { puts("atexit"); }

int run(int count) {
    printf("%d %d %d %d\n", replaced(), kept(), replaced_number, own_name());
    printf("%d %d %d\n", absent == 0, &absent_number == 0, to_absent == 0);
    fill_shared();
    printf("%d %d %d %d\n", shared[1], hidden(), second_name(), (int)((long)page % 4096));
    long sum = 0;
    for (Entry *entry = __start_entries; entry < __stop_entries; entry++) sum += entry->number;
    printf("%ld\n", sum);
    rare(count + 2);
    pthread_t thread;
    work(0);
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
    work(0);
    return atexit(leaving) + at_quick_exit(leaving) + pthread_atfork(0, 0, 0);
}
