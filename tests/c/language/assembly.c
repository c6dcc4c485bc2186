// Inline assembly with instructions, in the forms that projects use.
// only on: x86_64
#include <cpuid.h>
#include "show.h"

static long write_out(const char *text, long size) {
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "0"(1L), "D"(1L), "S"(text), "d"(size)
                     : "rcx", "r11", "memory");
    return result;
}

static void *thread_pointer(void) {
    void *pointer;
    __asm__("movq %%fs:%1, %0" : "=r"(pointer) : "m"(*(void **)0));
    return pointer;
}

static int calls;
static int *counted(int *cell) { return calls++, cell; }

int main(void) {
    long written = write_out("first\n", 6);
    SHOW(written);
    SHOW(thread_pointer() == *(void **)thread_pointer());

    unsigned long low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(-3UL), "rm"(1000UL) : "cc");
    SHOW(low), SHOW(high);

    unsigned short half = 0x1234;
    __asm__("xchgb %b0, %h0" : "+Q"(half));
    SHOW(half);

    int cell = 5;
    __asm__("addl %[step], %[sum]" : [sum] "+r"(*counted(&cell)) : [step] "ir"(-7));
    __asm__("lock; incl %0" : "+m"(cell));
    __asm__("leal %c1(%q0), %0" : "+r"(cell) : "i"(100));
    __asm__("{shll $1, %0|shl %0, 1}" : "+r"(cell));
    SHOW(cell), SHOW(calls);

    struct { unsigned before : 3, field : 9; } bits = {5, 300};
    __asm__("incl %k0" : "+r"(bits.field));
    SHOW(bits.before), SHOW(bits.field);

    _Bool is_below;
    int is_equal;
    __asm__("cmpl %3, %2" : "=@ccb"(is_below), "=@cce"(is_equal) : "r"(1), "r"(cell));
    SHOW(is_below), SHOW(is_equal);

    double root;
    float twice = 1.5f;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(6.25) : "xmm0");
    __asm__("addss %0, %0" : "+x"(twice));
    SHOW_REAL(root), SHOW_REAL(twice);

    register long tenth __asm__("r10") = 42;
    long copy;
    __asm__("xorl %%ebx, %%ebx; movq %%r10, %0" : "=r"(copy) : "r"(tenth) : "rbx");
    SHOW(copy);

    int count = 4, total = 0;
    __asm__(".Lagain%=: addl %1, %0\n\tdecl %1\n\tjnz .Lagain%=" : "+r"(total), "+r"(count));
    SHOW(total);

    unsigned short control;
    __asm__ volatile("fnstcw %0" : "=m"(control));
    SHOW(control);
    __asm__ volatile("pause");
    __asm__(".p2align 4");

    unsigned a, b, c, d = 0;
    SHOW(__get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
}
