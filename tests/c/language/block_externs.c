// What a declaration in a block adds to a type is known only in that block.
#include "show.h"

#define MAY_HAVE(length, array) __builtin_types_compatible_p(__typeof__(array), int[length])

extern int cells[];
double half();

static void completes(void) {
    extern int cells[3], later[2];
    double half(double);
    SHOW(sizeof cells), SHOW(MAY_HAVE(4, cells)), SHOW(sizeof later);
    SHOW_REAL(half(3));
    {
        extern int cells[];
        SHOW(sizeof cells);
    }
}

extern int later[];

static void knows_less(void) {
    static int *second = &cells[1];
    SHOW(MAY_HAVE(4, cells)), SHOW(MAY_HAVE(4, later)), SHOW(cells[2] + later[1] + *second);
    SHOW_REAL(half(5.0));
}

int cells[] = {1, 2, 3}, later[] = {4, 5};
double half(double x) { return x / 2; }

int main(void) {
    completes();
    knows_less();
    SHOW(sizeof cells), SHOW(sizeof later);
}
