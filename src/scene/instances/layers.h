// The order of overlapping flat shapes. Not for use outside this folder.
#pragma once

#include "scene/operands/operand.h"

enum { LAYERS_ACROSS = 64 };

// The topmost shape so far in each square of a grid.
typedef struct {
    Bounds extent;
    struct {
        int layer, paint;
    } tops[LAYERS_ACROSS][LAYERS_ACROSS];
} Layers;

// The lowest layer, from 0, on which a shape in this box covers all earlier ones. Paints are
// counted from 1, and shapes with the same one may share a layer.
int layers_add(Layers *layers, const Bounds *box, int paint);
