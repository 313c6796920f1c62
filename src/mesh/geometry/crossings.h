// Finds the triangles of a patch that cross each other.
#pragma once

#include "base/pool.h"
#include "mesh/contour/patch.h"
#include "mesh/geometry/box_tree.h"

// Two triangles, by their first corners.
typedef struct {
    int triangles[2];
} Crossing;

typedef LIST(Crossing) Crossings;

// A box around each run of consecutive triangles, so that a search skips those that are far from
// any change. Each search renews the boxes of the triangles that it is told have changed.
BoxNode *crossings_runs_new(const Patch *patch, Arena *arena);

// The pairs in which `is_changed[first / 3]` is set for at least one, in a fixed order. The pool
// may be NULL.
Crossings crossings_find(const Patch *patch, const bool *is_changed, BoxNode *runs, Pool *pool,
                         Arena *arena);
