// From an octree to one simplified surface.
#pragma once

#include "mesh/attributes/materials.h"
#include "mesh/sample/octree.h"

// With materials, vertices stay where those change. The patch may be empty. For a flat grid it is
// not simplified, and is open at z = 0.
Patch extract_surface(Octree *octree, const Materials *materials, Positions *suspects,
                      Progress progress);
