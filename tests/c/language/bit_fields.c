// The layout of bit-fields, and the values that they give.
#include "show.h"
#include <stddef.h>
#include <string.h>

enum small { one = 1, three = 3 };
struct mixed { int s : 3; unsigned u : 5; _Bool b : 1; enum small e : 2; unsigned full : 32; };
struct wide { char c; long long l : 40; unsigned long long u : 64; __int128 big : 100; };
struct __attribute__((packed)) tight { char a : 3; long long b : 63; short c : 9; };
struct zero { char a; int : 0; char b; long : 3; };
struct crossing { char a; short b : 9; int c : 20; char d; };
struct raised { char a; int b : 4 __attribute__((aligned(8))); };
struct one_packed { char a; int b : 30 __attribute__((packed)); int c __attribute__((packed)); };
#pragma pack(push, 2)
struct limited { char a; int b : 31; long c; char d : 7; int e : 17; };
#pragma pack(pop)
union overlay { int a : 3; unsigned b : 12; long : 40; };

#define LAYOUT(type, field) { \
    type object; memset(&object, 0, sizeof object); object.field = -1; \
    SHOW(_Alignof(type)); SHOW_BYTES(object); }

static struct mixed shared;
static int touch_neighbour(void) { shared.u = 9; return 2; }

int main(void) {
    LAYOUT(struct mixed, e) LAYOUT(struct wide, l) LAYOUT(struct wide, big)
    LAYOUT(struct tight, b) LAYOUT(struct tight, c) LAYOUT(struct zero, b)
    LAYOUT(struct crossing, b) LAYOUT(struct crossing, c) LAYOUT(struct raised, b)
    LAYOUT(struct one_packed, b) LAYOUT(struct limited, b) LAYOUT(struct limited, e)
    LAYOUT(union overlay, b)

    struct mixed m = { 0 };
    SHOW(m.s = 5); SHOW(m.u = 33); SHOW(m.b = 2); SHOW(m.b = 0.5); SHOW(m.e = three);
    SHOW(m.s += 7); SHOW(m.u -= 2); SHOW(m.u++); SHOW(m.u); SHOW(--m.u); SHOW(m.s <<= 1);
    SHOW(m.b++); SHOW(m.b); SHOW(m.b--); SHOW(m.b--); SHOW(m.b);
    SHOW(m.u - 32 < 0); SHOW(m.full - 1 < 0); SHOW(-m.u); SHOW(m.u /= -1);
    SHOW_TYPE(m.u + 0); SHOW_TYPE(m.full + 0); SHOW_TYPE(1 ? m.u : m.u);
    shared.s = touch_neighbour();
    SHOW(shared.u); SHOW(shared.s);

    struct tight t = { 3, -5, 200 }, all[2] = { { 0 } }, *at = all;
    SHOW(t.b); SHOW(t.b *= 1LL << 60); SHOW(t.c += 100); SHOW(t.a & 7);
    at++->b--;
    SHOW(at - all); SHOW(all[0].b); SHOW(all[0].c);
    volatile struct wide w = { 1, -2, -3, -4 };
    SHOW(w.l); SHOW(w.u); SHOW(w.big >> 70); SHOW(w.l = 1LL << 39);
    struct { unsigned long a : 33, b : 40; } odd = { 1L << 20, 0 };
    SHOW(odd.a * odd.a); SHOW(odd.b - 1); SHOW(~odd.a); SHOW(odd.a << 20); SHOW(odd.b - 1L);
    SHOW(((struct mixed){ .s = -2 }).s);
    SHOW((m.u = 3, m).u);
}
