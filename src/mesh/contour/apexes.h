// Puts in the corners where three or more faces meet.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/sampler.h"

// Looks at the triangles of fresh vertices. A corner that reaches the seam has its vertices pinned
// until the next call, on a larger patch.
void apexes_restore(const Sampler *sampler, Patch *patch);
