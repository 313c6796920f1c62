// Splits the edges of a patch that are too long for the curve of a smooth surface.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/sampler.h"

// Only edges between fresh vertices are looked at, and none on the seam.
void subdivide_patch(Patch *patch, const Sampler *sampler);
