// Removes the vertices that add nothing to a patch's shape or colours.
#pragma once

#include "mesh/simplify/rings.h"

// Removed triangles are only marked; `patch_compact` drops them.
void simplify_patch(Rings *rings, Arena *scratch);
