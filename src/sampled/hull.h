// Convex hulls, and the faces of polygons.
#pragma once

#include "io/drawing/path.h"
#include "ir/polyhedron/polyhedron.h"

// Gives the faces of the hull of some points, or the reason why there are none.
const char *hull_faces(Arena *arena, const Vec *points, int count, Faces *faces);

// The counter-clockwise ring around the points' x and y. It has under three points if they line up.
Polyline hull_ring(Arena *arena, const Vec *points, int count);

// Adds the triangles of a polygon in space, which need not be convex. Its corners are used up.
void polygon_faces(Arena *arena, Vec *corners, int count, Faces *faces);
