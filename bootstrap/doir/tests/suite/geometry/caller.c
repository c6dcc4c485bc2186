/* Calls examples/geometry.doir through its generated header. */
#include "geometry.h"

static bool is_high(Point point) { return point.y > 1; }

/* Gives the number of answers that are right. */
int check_geometry(void) {
    Point points[] = {{0, 0}, {4, 2}, {4, 3}};
    Path last = {.points = {points + 2, 1}};
    Path path = {.points = {points, 3}, .rest = &last};
    Shape square = {Shape_square, {.square = 1.5f}}, box = {Shape_box, {.box = {2, 5}}};
    Point middle = geometry_middle(points[0], points[1]);
    return (middle.x == 2 && middle.y == 1)
        + (geometry_turn(points[2], points[1], points[0]) == Turn_right)
        + (geometry_area(&square) == 2.25)
        + (geometry_area(&box) == 10)
        + (geometry_count(&path, is_high) == 3);
}
