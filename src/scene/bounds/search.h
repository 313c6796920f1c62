// Questions about formulas that nothing was stated for. Not for use outside this folder.
#pragma once

#include "scene/shapes/tree.h"

// A box, inside `within`, around the points where a shape's distance is at most `level`.
Bounds search_bounds(SceneBuilder *builder, const Shape *shape, Operand level,
                     const Bounds *within);

// A box around the points that a map takes into a box of its child's.
Bounds search_preimage(SceneBuilder *builder, const Shape *map, const Bounds *inner);

// The most that a function of the point can ever be, which may be infinite.
double search_greatest(SceneBuilder *builder, Closure function);

// All the values that an operand can ever have.
Interval search_range(SceneBuilder *builder, Operand operand);

// The box that holds a repeat's child in every one of its cells. It still follows time and params.
Bounds search_over_cells(SceneBuilder *builder, const Bounds *bounds, const Node *cell);
