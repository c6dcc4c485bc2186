// Structures in calls, variadic functions, and functions with no prototype.
#include "show.h"
#include <stdarg.h>
#include <stdlib.h>

struct ints { long a, b; };
struct mixed { double real; int whole; };
struct floats { float x, y, z; };
struct bytes { char text[3]; };
struct large { long items[5]; };
struct extended { long double value; };
struct empty {};

static long crowded(int a, int b, int c, int d, int e, struct ints pair, int f, struct mixed last) {
    return a + b + c + d + e + pair.a * 10 + pair.b * 100 + f * 1000 + last.real * last.whole;
}

static float many(struct floats a, struct floats b, struct floats c, struct floats d, double e,
                  struct floats f, struct empty none, float g) {
    return a.x + b.y + c.z + d.x + e + f.z * 100 + g;
}

static struct large changed(struct large copy) { copy.items[4]++; return copy; }
static struct bytes text(void) { return (struct bytes){ "ok" }; }

static void show_list(const char *kinds, va_list list) {
    for (; *kinds; kinds++) switch (*kinds) {
    case 'i': SHOW(va_arg(list, int)); break;
    case 'd': SHOW_REAL(va_arg(list, double)); break;
    case 'L': SHOW_REAL(va_arg(list, long double)); break;
    case 'w': SHOW(va_arg(list, __int128) >> 64); break;
    case 'p': SHOW(va_arg(list, struct ints).b); break;
    case 'm': SHOW(va_arg(list, struct mixed).whole); break;
    case 'f': SHOW_REAL(va_arg(list, struct floats).z); break;
    case 'b': SHOW(va_arg(list, struct bytes).text[1]); break;
    case 'l': SHOW(va_arg(list, struct large).items[4]); break;
    case 'e': SHOW_REAL(va_arg(list, struct extended).value); break;
    }
}

static void twice(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    show_list(kinds, list);
    show_list(kinds, copy);
    va_end(copy);
    va_end(list);
}

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

double later();
static int prototyped(int, double);
static old(narrow, real, unstated, items) char narrow; float real; int items[]; {
    return narrow + real * sizeof real + unstated + items[1];
}
static int prototyped(a, b) short a; float b; { return a + b; }

typedef union { int *whole; long *wide; } __attribute__((transparent_union)) any;
static int first_of(any pointer) { return pointer.whole ? *pointer.whole : -1; }

static int add(int a, int b) { return a + b; }
static int (*pick(int which))(int, int) { return which ? add : 0; }

int main(void) {
    struct ints pair = { 1, 2 };
    struct mixed mixed = { 1.5, 4 };
    struct floats floats = { 1, 2, 3 };
    struct large large = { { 1, 2, 3, 4, 5 } };
    SHOW(crowded(1, 2, 3, 4, 5, pair, 6, mixed));
    SHOW_REAL(many(floats, floats, floats, floats, 1, floats, (struct empty){}, 0.5));
    SHOW(changed(changed(large)).items[4]); SHOW(large.items[4]); SHOW_TEXT(text().text);
    twice("pppimfffdfbleLwid", pair, pair, pair, (char)7, mixed, floats, floats, floats, 2.5f,
          floats, text(), large, (struct extended){ 0.1L }, 0.2L, (__int128)9 << 64, 8, 3.5);
    say("%d %s %g %Lg\n", 1, "two", 3.0, 4.0L);
    SHOW(div(7, -2).rem); SHOW(ldiv(1L << 40, 3).quot); SHOW(lldiv(-9, 4).rem);

    int items[] = { 3, 4 };
    SHOW(old(0x101, 1.5f, 2, items)); SHOW_REAL(later((char)2, 0.25f)); SHOW(prototyped(1, 2));
    SHOW(first_of(items)); SHOW(first_of(0)); SHOW(first_of((any){ items + 1 }));
    SHOW(pick(1)(1, 2)); SHOW((***add)(3, 4)); SHOW((&add)(5, 6)); SHOW(undeclared(20));
}

double later(int a, double b) { return a + b; }
int undeclared(int a) { return a + 1; }
