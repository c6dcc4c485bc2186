#include <math.h>

#include "shapes.h"

double area_of(struct shape shape) {
    return pow(shape.size, 2) * (shape.kind == CIRCLE ? acos(-1) : 1);
}
