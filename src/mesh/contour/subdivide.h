// Splits the edges of a patch that are too long for the curve of a smooth surface.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/geometry/edge_map.h"
#include "mesh/sample/sampler.h"

// Splits the triangles at the vertices that `middles` gives for their edges. The patch must have
// room for two more triangles for each.
void subdivide_triangles(Patch *patch, const EdgeMap *middles);

// Only edges between fresh vertices are looked at, and none on the seam.
void subdivide_patch(Patch *patch, const Sampler *sampler);
