// Control flow, with GNU's statement expressions, computed goto and cleanups.
#include "show.h"
#include <setjmp.h>

static int duff(int count) {
    int done = 0, turns = (count + 3) / 4;
    switch (count % 4) {
        int skipped;
    case 0: do { done++;
    case 3: done++;
    case 2: done++;
    case 1: skipped = 1; done += skipped;
            } while (--turns > 0);
    }
    return done;
}

static int ranges(unsigned long value) {
    switch (value) {
    default: return 0;
    case 1 ... 9: case 20: return 1;
    case -1: __attribute__((fallthrough));
    case 1UL << 40: return 2;
    }
}

static int interpret(const char *code) {
    static void *const table[] = { &&stop, &&add, &&twice };
    static const int offsets[] = { &&stop - &&stop, &&add - &&stop };
    int value = 0;
    goto *table[*code++ - '0'];
add: value++; goto *table[*code++ - '0'];
twice: value *= 2; goto *(&&stop + offsets[*code++ - '0']);
stop: return value;
}

#define FIND(wanted) ({ __label__ found; int i; \
    for (i = 0; i < 9; i++) if (i * i >= wanted) goto found; i = -1; found: i; })

static void done(int *value) { printf("done %d\n", *value); *value = -1; }
#define GUARD(name, value) int name __attribute__((cleanup(done))) = value

static int cleanups(void) {
    GUARD(outer, 1);
    for (GUARD(i, 10); i < 13; i++) {
        GUARD(inner, i * 2);
        if (i == 10) continue;
        if (i == 11) break;
    }
    { GUARD(a, 2); GUARD(b, 3); goto out; }
out:
    SHOW(({ GUARD(c, 4); c + 1; }));
    return outer;
}

static jmp_buf place;
static void leap(int value) { longjmp(place, value); }

typedef int name;
static int scopes(void) {
    name name = 1;
    { enum { name = 5 }; if (sizeof(enum { name = 7 })) SHOW(name); SHOW(name); }
    struct tag { char a; };
    { struct tag; struct user { struct tag *p; } u; struct tag { long a; }; SHOW(sizeof *u.p); }
name:
    return name;
}

int main(void) {
    SHOW(duff(7)); SHOW(duff(8)); SHOW(ranges(5)); SHOW(ranges(10)); SHOW(ranges(-1));
    SHOW(interpret("112120")); SHOW(FIND(10) + FIND(100)); SHOW(cleanups()); SHOW(scopes());

    int count = 0;
    goto inside;
    if (0) { int late; inside: late = 2; count += late; }
    goto middle;
    while (count < 10) { count *= 2; middle: count++; }
    do { if (++count < 20) continue; break; } while (1);
    do { count++; continue; } while (0);
    for (;;) count += ({ if (count > 25) break; 2; });
    switch (count) count = 0;
    SHOW(count);
    SHOW(({ int a[2] = { 1, 2 }; a[1]; }) + ({ ; 3; }));
    count ? (void)0 : ({ count = 5; });

    volatile int passes = 0;
    switch (setjmp(place)) {
    case 0: passes++; leap(2);
    case 2: passes++; leap(3);
    }
    SHOW(passes);

    int input = 6, output;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(input));
    __asm__("" : "=r"(output) : "0"(input + 1));
    SHOW(output); SHOW_TEXT(__func__); SHOW(sizeof __FUNCTION__);
}
