// System V says nothing of the bits above a narrow argument or result.
// only on: x86_64
#include <stdio.h>

long widen(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned f, short g) {
    return (long)a + b + c + d + e + f + g;
}

long dirty(void) { return 0x123456789abcdef0; }

#define CALL(Result, function, ...) ({ Result (*volatile pointer)() = (void *)function; pointer(__VA_ARGS__); })

int main(void) {
    long bits = dirty();
    printf("%ld\n", CALL(long, widen, bits, bits, bits, bits, bits, bits, bits));
    printf("%ld %ld %ld %ld\n", (long)CALL(signed char, dirty), (long)CALL(unsigned short, dirty),
           (long)CALL(int, dirty), (long)CALL(unsigned, dirty));
}
