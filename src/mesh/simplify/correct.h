// Holds a finished patch to its tolerance, by asking the field.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/octree.h"

typedef LIST(Vec) Positions;

// Splits the edges of triangles that stray too far, at points of the surface. `origins` has a
// position for each vertex at which no triangles cross, and gets one for each that is added.
// Returns boxes around the strays that are left. Both are in the arena.
BoxNodes correct_patch(Patch *patch, const Octree *octree, Positions *origins, Arena *arena);
