"""Calls twin.c through the generated bindings. Importing them checks DOIR's sizes and offsets."""
import ctypes

import geometry
from geometry import Path, Point, Shape, Slice_Point

library = geometry.load("./libtwin.so")
points = (Point * 3)((0, 0), (4, 2), (4, 3))

middle = library.geometry_middle(points[0], points[1])
print(middle.x, middle.y, library.geometry_turn(*points) == geometry.Turn_left)

square, box = Shape(geometry.Shape_square), Shape(geometry.Shape_box)
square.payload.square, box.payload.box = 1.5, (2, 5)
print(library.geometry_area(square), library.geometry_area(box))

last = Path(points=Slice_Point(points, 2))
path = Path(points=Slice_Point(points, 3), rest=ctypes.pointer(last))
is_high = library.geometry_count.argtypes[1](lambda point: point.y > 1)
print(library.geometry_count(path, is_high), Point.__doc__)
