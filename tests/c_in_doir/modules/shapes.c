#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define CORNERS (2 * 2)
#define SCALE 1.5f
#define TITLE "sha" "pes"
#define NOT_A_CONSTANT do { } while (0)
#define BROKEN 1.2.3 +

enum kind { round_kind, square_kind = 5 };
typedef struct { int x, y; } point;
struct shape { enum kind kind; point centre; char name[8]; };

int made;
const char *const names[] = { "round", "square" };

struct shape make_shape(enum kind kind, int x) {
    struct shape shape = { kind, { x, -x } };
    const char *name = names[kind != round_kind];
    for (int i = 0; name[i]; i++) shape.name[i] = name[i];
    made++;
    return shape;
}

static inline int apply(int (*change)(int), int value) { return change(value); }

int main(void) { return 1; }
