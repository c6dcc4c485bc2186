#include "shapes.h"

int main(void) {
    add_shape((struct shape){SQUARE, 3});
    add_shape((struct shape){.kind = CIRCLE, .size = 2});
    list_shapes(stdout);
}
