// A flat shape as closed polygons that do not cross. The solid lies to the left of each, so outer
// ones run counter-clockwise.
#pragma once

#include "base/list.h"
#include "mesh/contour/patch.h"

typedef struct {
    double x, y;
} Point2;

typedef LIST(Point2) Polygon;
typedef LIST(Polygon) Outline;

// Where a patch on a flat grid meets the plane z = 0, in the scene's units.
Outline outline_of_patch(const Patch *patch, const Grid *grid, Arena *arena);

// The shadow that a closed patch casts along z, in the scene's units.
Outline outline_of_shadow(const Patch *patch, const Grid *grid, Arena *arena);

// Negative for a hole.
double polygon_area(const Polygon *polygon);

// A point of a polygon that is yet to be simplified, in a grid's units.
typedef struct {
    Point2 at;
    double tolerance;
    bool is_corner;
} Knot;

// Adds a polygon with few of the knots, unless it is a speck.
void outline_add_polygon(Outline *outline, const Knot *knots, int count, const Grid *grid,
                         Arena *arena);
