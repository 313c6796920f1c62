// Centres the triangles on the surface that they stand for.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/volume.h"

void balance_patch(Patch *patch, const Volume *volume, Arena *scratch);
