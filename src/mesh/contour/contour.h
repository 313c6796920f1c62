// Turns the cells of a chunk into triangles.
#pragma once

#include "mesh/contour/loops.h"
#include "mesh/contour/patch.h"
#include "mesh/sample/volume.h"

// Working memory for one thread.
typedef struct Contour Contour;

Contour *contour_new(const Volume *volume, const CellLoops *table, Sampler *sampler);

Patch contour_chunk(Contour *contour, const Chunk *chunk);
