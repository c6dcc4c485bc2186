#pragma once
#include <stdio.h>

struct shape {
    enum { SQUARE, CIRCLE } kind;
    double size;
};

double area_of(struct shape shape);
void add_shape(struct shape shape);
void list_shapes(FILE *out);
