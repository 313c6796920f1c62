// Finds the triangles of a patch that cross each other.
#pragma once

#include "base/pool.h"
#include "mesh/contour/patch.h"

#include "base/list.h"

// Two triangles, by their first corners.
typedef struct {
    int triangles[2];
} Crossing;

typedef LIST(Crossing) Crossings;

// The pairs in which `is_changed[first / 3]` is set for at least one, in a fixed order. The pool
// may be NULL.
Crossings crossings_find(const Patch *patch, const bool *is_changed, Pool *pool, Arena *arena);
