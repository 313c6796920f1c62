// Gives the vertices of a closed patch their final positions.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/geometry/box_tree.h"
#include "mesh/sample/octree.h"

typedef struct {
    float greatest_sag; // Of any triangle, before its vertices were moved.
    int crossing_count; // That could not be removed.
    Vec crossing_place;
    bool was_repaired;
    BoxNodes strays;  // Where triangles are beyond the tolerance.
    BoxNodes tangles; // Where the crossings that are left began.
} Balance;

typedef struct {
    bool moves_vertices; // To centre the triangles on the surface, and to round numbers.
    bool splits_strays;  // The triangles beyond the tolerance.
} Finish;

// Afterwards no triangles cross, no two vertices coincide and every triangle has an area.
Balance balance_patch(Patch *patch, const Octree *octree, Finish finish, Arena *arena,
                      Arena *scratch);
