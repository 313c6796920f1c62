// Gives the vertices the coordinates that go into files.
#pragma once

#include "mesh/contour/patch.h"

// Takes a closed patch from cells to the scene's units. Afterwards no two vertices are at the same
// place and no triangle is flat, so welding by position changes nothing. Returns the spacing that
// the coordinates were rounded to.
double quantize_patch(Patch *patch, const Grid *grid, Arena *scratch);
