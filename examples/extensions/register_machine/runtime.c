// The machine's registers and stack, and the system functions of std/sys. It never frees memory.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// An integer that may lie anywhere, in memory of any type.
#define INTEGERS(type, bits) \
    typedef signed type s##bits __attribute__((may_alias, aligned(1))); \
    typedef unsigned type u##bits __attribute__((may_alias, aligned(1)));
INTEGERS(char, 8) INTEGERS(short, 16) INTEGERS(int, 32) INTEGERS(long, 64)

static u64 r1, r2, r3, r4, r5, r6, f1, f2, scratch, sp;
static _Alignas(16) char stack[8 << 20];
static char **arguments;
static unsigned long argument_count;

static float f32(u32 bits) { float value; memcpy(&value, &bits, 4); return value; }
static double f64(u64 bits) { double value; memcpy(&value, &bits, 8); return value; }
static u32 bits32(float value) { return *(u32 *)&value; }
static u64 bits64(double value) { return *(u64 *)&value; }

static u64 zeros(u64 size, u64 alignment) {
    void *memory = aligned_alloc(alignment, size + alignment - size % alignment);
    if (!memory) abort();
    return (u64)memset(memory, 0, size);
}

static u64 or_error(long result) { return result < 0 ? -errno : result; }

void allocate(void) { r1 = zeros(r1, r2); }
void reallocate(void) { r1 = (u64)memmove((void *)zeros(r3, r4), (void *)r1, r2 < r3 ? r2 : r3); }
void release(void) {}
void move_memory(void) { memmove((void *)r1, (void *)r2, r3); }
void fill_memory(void) { memset((void *)r1, r2, r3); }
void compare_memory(void) { r1 = memcmp((void *)r1, (void *)r2, r3); }
void read_file(void) { r1 = or_error(read(r1, (void *)r2, r3)); }
void write_file(void) { r1 = or_error(write(r1, (void *)r2, r3)); }
void program_argument(void) { r1 = r1 < argument_count ? (u64)arguments[r1] : 0; }
void exit_program(void) { exit(r1); }

void trap(void) {
    if (r1) fprintf(stderr, "%s:%u:%u: ", (char *)r1, (u32)r2, (u32)r3);
    fprintf(stderr, "%.*s\n", (int)r5, (char *)r4);
    exit(134);
}

static int run(void entry(void), int count, char **values) {
    arguments = values;
    argument_count = count;
    sp = (u64)(stack + sizeof stack);
    entry();
    return r1;
}
