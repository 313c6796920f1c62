// The least distance between two solids.
#pragma once

#include "mesh/surface.h"

// It is 0 if they touch or overlap. Each surface is that of its solid, and is not empty.
double gap_between(const Solid solids[2], Surface *const surfaces[2], Pool *pool);
