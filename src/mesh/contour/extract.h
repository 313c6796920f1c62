// Makes the triangles of an octree's leaves, on all threads.
#pragma once

#include "mesh/attributes/materials.h"
#include "mesh/contour/patch.h"
#include "mesh/sample/octree.h"

typedef struct Extraction Extraction;

// It lives in the octree's arena, but must be freed too. `materials` may be NULL.
Extraction *extraction_new(Octree *octree, const Materials *materials);
void extraction_free(Extraction *extraction);

// Adds to `suspects`. A later run contours only the regions that have changed. The patch
// of one that is cancelled is empty.
Patch extraction_run(Extraction *extraction, const BoxTree *changes, Suspects *suspects,
                     Progress progress);
