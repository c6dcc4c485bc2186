// Runs `subject` one instruction at a time, and unwinds the stack at each. Built by gcc, for x86-64.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unwind.h>

long subject(long), stepped(void);
extern char before_call[], after_call[];

// Each callee-saved register holds its own DWARF number, and the trap flag is set.
__asm__(".text\n"
        "stepped: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $3, %ebx; mov $6, %ebp; mov $12, %r12d; mov $13, %r13d; mov $14, %r14d; mov $15, %r15d\n"
        "mov $3, %edi; pushf; orq $0x100, (%rsp); popf\n"
        "before_call: call subject\n"
        "after_call: pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n");

static long steps;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *is_right) {
    if (_Unwind_GetIP(frame) != (_Unwind_Ptr)after_call) return _URC_NO_REASON;
    static const int saved[] = {3, 6, 12, 13, 14, 15};
    for (int index = 0; index < 6; index++) {
        if (_Unwind_GetGR(frame, saved[index]) != (_Unwind_Word)saved[index]) return _URC_END_OF_STACK;
    }
    *(int *)is_right = 1;
    return _URC_END_OF_STACK;
}

static void on_step(int signal, siginfo_t *information, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (registers[REG_RIP] == (greg_t)after_call) {
        registers[REG_EFL] &= ~0x100;
        return;
    }
    int is_right = 0;
    _Unwind_Backtrace(visit, &is_right);
    if (!is_right) {
        fprintf(stderr, "lost at subject%+lld\n", registers[REG_RIP] - (greg_t)subject);
        _Exit(1);
    }
    steps++;
}

int main(void) {
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, 0);
    return stepped() != subject(3) || steps < 100;
}
