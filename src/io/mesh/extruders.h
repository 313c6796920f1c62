// Slicers know no colours, only which extruder prints each triangle.
#pragma once

#include "mesh/model.h"

// As many as PrusaSlicer can paint with.
enum { MAX_EXTRUDERS = 15 };

typedef struct {
    int count;
    uint8_t colors[MAX_EXTRUDERS][3]; // In sRGB, by the area that they cover, largest first.
} Extruders;

Extruders extruders_of(const Model *model);

// From 0: the one whose colour is nearest to that of the triangle that starts at a corner.
int extruder_of(const Extruders *extruders, const Mesh *mesh, int first);
