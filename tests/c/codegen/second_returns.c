// Values that were set before `setjmp` survive the code that runs before `longjmp`, though
// their lives seem to be over there.
#include <setjmp.h>
#include <stdio.h>

#define EIGHT(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define MANY(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3)
#define BEFORE(n) const long before##n = next();
#define AFTER(n) const long after##n = next();
#define ADD_BEFORE(n) + n * before##n
#define ADD_AFTER(n) + n * after##n

static jmp_buf place;
static long counter;

__attribute__((noinline)) long next(void) { return ++counter; }

__attribute__((noinline)) void leave(long sum) {
    printf("%ld\n", sum);
    longjmp(place, 1);
}

int main(void) {
    MANY(BEFORE)
    if (setjmp(place)) {
        printf("%ld\n", 0 MANY(ADD_BEFORE));
        return 0;
    }
    MANY(AFTER)
    leave(0 MANY(ADD_AFTER));
}
