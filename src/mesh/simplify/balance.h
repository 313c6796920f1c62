// Gives the vertices of a closed patch their final positions.
#pragma once

#include "cpu/field.h"
#include "mesh/contour/patch.h"
#include "mesh/geometry/box_tree.h"

typedef struct {
    float greatest_sag; // Of any triangle, before its vertices were moved.
    int crossing_count; // That could not be removed.
    Vec crossing_place;
    LIST(BoxNode) tangles; // Around the crossings that needed repairs.
} Balance;

// Centres the triangles on the surface and quantizes the vertices, where that makes no triangles
// cross. Afterwards no two vertices coincide and every triangle has an area.
Balance balance_patch(Patch *patch, const Field *field, const Grid *grid, Pool *pool, Arena *arena,
                      Arena *scratch);
