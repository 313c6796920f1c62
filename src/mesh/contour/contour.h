// Turns the tetrahedra of a region into triangles.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/contour/tetrahedra.h"

// Gives `suspects` some of those of the region's complex, in the sampler's kept arena.
Patch contour_region(const Sampler *sampler, Region region, Suspects *suspects);
