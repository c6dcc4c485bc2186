#include <assert.h>

#include "limit.h"
#include "shapes.h"

static const char *const names[] = {[SQUARE] = "square", [CIRCLE] = "circle"};
static struct shape shapes[MOST_SHAPES];
static _Thread_local int count;

void add_shape(struct shape shape) {
    assert(count < MOST_SHAPES);
    shapes[count++] = shape;
}

void list_shapes(FILE *out) {
    for (int i = 0; i < count; i++) fprintf(out, "%s %.2f\n", names[shapes[i].kind], area_of(shapes[i]));
    fprintf(out, "%d %s, at most %d\n", count, NOUN, MOST_SHAPES);
}
