// Ways to make a patch simpler.
#pragma once

#include "base/pool.h"
#include "mesh/contour/patch.h"
#include "mesh/geometry/box_tree.h"
#include "mesh/geometry/crossings.h"

// Removes the fresh vertices that add nothing to a patch's shape or colours. Edges shorter than
// `pattern_cell` hold no colour worth keeping. The pool may be NULL.
void simplify_patch(Patch *patch, const Grid *grid, float pattern_cell, Pool *pool, Arena *scratch);

// Cuts the tiny handles of a closed patch that are not the solid's. Returns whether there were any.
// The two sides of a cut lie on each other until the patch is simplified again.
bool handles_cut(Patch *patch, const Grid *grid, const BoxTree *tangles, Arena *scratch);

// Removes the vertices that matter least, until at most `triangle_count` are left or no more can
// go.
void decimate_patch(Patch *patch, int triangle_count, Pool *pool, Arena *scratch);

// Removes vertices of crossing triangles, where that moves the surface by at most `max_damage`.
// Marks the triangles that must be tested again. Unless it `is_forced`, it makes no new crossings.
void decimate_crossings(Patch *patch, Crossings crossings, float max_damage, bool is_forced,
                        bool *is_changed, BoxNode *runs, Arena *scratch);
