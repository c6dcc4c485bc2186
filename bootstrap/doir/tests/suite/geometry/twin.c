/* The functions of examples/geometry.doir again, as a shared library that Python can load. */
#include "geometry.h"

Point geometry_middle(Point a, Point b) { return (Point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }

Turn geometry_turn(Point a, Point b, Point c) {
    double cross = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    return cross > 0 ? Turn_left : cross < 0 ? Turn_right : Turn_straight;
}

double geometry_area(Shape *shape) {
    switch (shape->tag) {
    case Shape_square: return shape->payload.square * shape->payload.square;
    case Shape_box: return shape->payload.box.x * shape->payload.box.y;
    default: return 0;
    }
}

uint64_t geometry_count(Path *path, bool (*test)(Point)) {
    uint64_t total = 0;
    for (; path; path = path->rest)
        for (uint64_t i = 0; i < path->points.len; i++) total += test(path->points.ptr[i]);
    return total;
}
