// From the signs of the grid's points to one simplified surface.
#pragma once

#include "mesh/attributes/materials.h"
#include "mesh/sample/volume.h"

// With a brush, vertices stay where the material changes. The patch may be empty.
Patch extract_surface(Volume *volume, const Materials *materials, Progress progress);
