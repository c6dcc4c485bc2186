// A return address lies in the caller, whatever the callee's frame is like.
// only on: x86_64 riscv64
#include <stdarg.h>
#include "show.h"

#define HERE (char *)__builtin_extract_return_addr(__builtin_return_address(0))

__attribute__((noinline)) static char *leaf(void) { return HERE; }

__attribute__((noinline)) static char *variadic(int count, ...) {
    volatile char cells[count];
    va_list list;
    va_start(list, count);
    cells[0] = va_arg(list, int);
    va_end(list);
    return HERE;
}

int main(void) {
    char *first = leaf(), *second = variadic(3, 4);
    SHOW((unsigned long)(first - (char *)main) < 200);
    SHOW((unsigned long)(second - (char *)main) < 200 && first != second);
}
