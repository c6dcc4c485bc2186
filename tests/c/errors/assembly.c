// Inline assembly that is wrong, or that a stub cannot stand for.
__asm__(".text"); // error: assembly outside a function

void use(int x, long double y) {
    __asm__("sparkle"); // error: the assembler rejects this: no such instruction
    __asm__("incl %1" : "+r"(x)); // error: `%1` names no operand
    __asm__("incl %[y]" : [x] "+r"(x)); // error: `%[y]` names no operand
    __asm__("incl %" : "+r"(x)); // error: `%` names no operand
    __asm__("incl %0" : "=r"(1)); // error: lvalue
    __asm__("incl %0" : "=r"(x) : "1"(x)); // error: names no output
    __asm__("inc%z0 %0" : "+r"(x)); // error: `%z0` is not supported
    __asm__("fsqrt" : "+t"(y)); // error: the constraint "+t" is not supported
    __asm__("int %0" : : "i"(x)); // error: the constraint "i"
    __asm__("call use"); // error: refers to a symbol
    __asm__(".data; .byte 1"); // error: fills another section
    __asm__("movl %%esp, %0" : "=r"(x)); // error: names `%esp`
    struct { int many[9]; } large;
    __asm__("clc" : "=@ccc"(large)); // error: the constraint "=@ccc" is not supported
    __asm__("clc" : "=@ccc"(x) : "0"(1)); // error: cannot share the place of a condition
    __asm__("clc" : : "m"((void)0)); // error: the constraint "m" is not supported
    __asm__ goto("jmp %l0" : : : : out); // error: `asm goto` with instructions
out:;
}
