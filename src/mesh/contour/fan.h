// Replaces the triangles around a corner by a fan.
#pragma once

#include "mesh/contour/guess.h"

typedef struct Fanner Fanner;

// Whether the triangle that starts at a corner lies on none of its vertices' faces.
bool triangle_is_ragged(const Patch *patch, int first);

// Makes room in the patch for so many fans, which `patch_compact` takes away again. It is in the
// scratch arena.
Fanner *fanner_new(const Sampler *sampler, Patch *patch, int count);

// Tries a fan from the guess that takes in the triangle at the corner `seed`, unless an earlier fan
// has. If it would reach the seam, its vertices are pinned instead.
void fanner_add(Fanner *fanner, Guess *guess, int seed);
