// Every form of initialiser, for static and for automatic objects.
#include "show.h"
#include <wchar.h>

struct pair { int a, b; };
struct nest { struct pair first, second; int last; };
struct hidden { int tag; union { struct { short low, high; }; int whole; }; int after; };
struct named { char name[4]; int size; };
union either { int number; char text[8]; struct pair pair; };
struct gaps { int a : 3, : 5, b : 8, : 0, c : 32; };

static int calls;
static int next(void) { return ++calls; }

#define EACH(storage) { \
    storage int sparse[] = { [4] = 1, 2, [1] = 3, 4, [1] = 5 }; SHOW_BYTES(sparse); \
    storage int grid[][3] = { 1, 2, 3, 4, { 5 }, [2][1] = 6, 7, 8 }; SHOW_BYTES(grid); \
    storage struct nest elided = { 1, 2, 3 }; SHOW_BYTES(elided); \
    storage struct nest goes_on = { .first.b = 1, 2, 3, 4 }; SHOW_BYTES(goes_on); \
    storage struct nest again = { .first = { 1, 2 }, .first = { .b = 3 } }; SHOW_BYTES(again); \
    storage struct nest amended = { { 1, 2 }, .first.a = 3 }; SHOW_BYTES(amended); \
    storage struct hidden through = { .high = 2, 3 }; SHOW_BYTES(through); \
    storage struct hidden switched = { .whole = -1, .low = 1 }; SHOW_BYTES(switched); \
    storage struct hidden both = { 9, .high = 1, .low = 2 }; SHOW_BYTES(both); \
    storage struct named names[] = { "abcd", 1, { "x" }, [3].name = "yz", [3].name[3] = '!' }; \
    SHOW_BYTES(names); \
    storage char braced[] = { "text" }, rows[][3] = { "a", { "bc" }, 'd' }; \
    SHOW_BYTES(braced); SHOW_BYTES(rows); \
    storage wchar_t wide[4] = L"é€"; SHOW_BYTES(wide); \
    storage union either text = { .number = -1, .text = "ab" }; SHOW_BYTES(text); \
    storage struct gaps gaps = { -1, 2, 3, .a = 1 }; SHOW(gaps.a); SHOW(gaps.b); SHOW(gaps.c); \
    storage int ranges[2][4] = { [0 ... 1][1 ... 2] = 7, 8, [0][1] = 0 }; SHOW_BYTES(ranges); \
    storage struct pair pairs[4] = { [0].a = 9, [0 ... 2].b = 1, [2 ... 3] = { 5 } }; \
    SHOW_BYTES(pairs); \
    storage struct pair old = { b: 1, a: 2 }, none = {}; SHOW_BYTES(old); SHOW_BYTES(none); \
    storage int scalar = { 4, }; SHOW(scalar); \
    storage void *self[] = { self, &self[1] }; SHOW(self[0] == self); SHOW(self[1] == self + 1); \
}

int numbers[] = { 10, 20, 30 };
struct nest nest = { .second.b = 7 };
int *addresses[] = { numbers + 2, &numbers[2] - 1, &nest.second.b, (int[]){ 5, 6 } + 1, &*numbers };
long as_number = (long)&numbers[1] + 4;
const char *tail = &"literal"[3];
char picked = "abc"[1];
const int limit = 12;
int doubled = limit * 2;
const struct pair origin = { 3, 4 };
struct nest copied = { origin, (struct pair){ 5, 6 } };
int (*chosen)(void) = 1 ? next : 0;
long distance = &numbers[2] - numbers, offset = (long)&((struct nest *)0)->second.b;
_Bool is_there = &nest;
struct flexible { int count; short items[]; } flexible = { 3, { 1, 2, 0 } }, after = { 1, { 9 } };
struct { int count; char text[]; } word = { 2, "hi" };
extern int late[];
int *into_late = &late[1];
int late[] = { 1, 2 };

int main(void) {
    EACH(static)
    EACH(auto)

    struct pair value = { next(), 5 };
    struct nest whole = { value, 8, 9 }, many[] = { value, value, 1, [1].second = value };
    SHOW_BYTES(whole);
    SHOW_BYTES(many);
    int once[4] = { [0 ... 2] = next() };
    struct pair shared[3] = { [1 ... 2] = { next(), 1 } };
    SHOW_BYTES(once);
    SHOW_BYTES(shared);
    for (int turn = 0; turn < 2; turn++) {
        int *fresh = (int[3]){ turn };
        SHOW(fresh[0] + fresh[2]++);
    }
    value = (struct pair){ value.b, value.a };
    SHOW_BYTES(value);
    SHOW(((union either)7).number);
    SHOW(sizeof (char[]){ "four" });

    for (int i = 0; i < 5; i++) SHOW(*addresses[i]);
    SHOW(*(int *)as_number);
    SHOW_TEXT(tail);
    SHOW(picked + doubled + distance + offset + is_there + *into_late);
    SHOW_BYTES(copied);
    SHOW(chosen());
    SHOW(flexible.items[1] + flexible.items[2] + after.items[0]);
    SHOW_TEXT(word.text);
}
