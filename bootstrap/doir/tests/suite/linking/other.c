// The other half of `attributes.c`.
#include <stdio.h>

int replaced(void) { return 2; }
int replaced_number = 4;
__attribute__((common)) int shared[64];
__attribute__((visibility("hidden"))) int hidden(void) { return 6; }
_Thread_local long theirs = 100;

typedef struct { const char *name; long number; } Entry;
__attribute__((section("entries"), used)) static Entry second = {"second", 20};

void fill_shared(void) {
    for (int index = 0; index < 64; index++) shared[index] = index + 7;
}

__attribute__((constructor(300))) static void early(void) { puts("constructor 300"); }
__attribute__((destructor(300))) static void late(void) { puts("destructor 300"); }
