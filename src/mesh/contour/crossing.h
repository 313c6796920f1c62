// Finds where the surface crosses edges of the grid.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/sample/sampler.h"

// Gives each vertex its position and normal, between a position inside and one outside.
void crossing_locate(const Sampler *sampler, const Vec *insides, const Vec *outsides,
                     Vertex *vertices, int count);
