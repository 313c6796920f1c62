// Boxes of plain numbers. Not for use outside this folder.
#pragma once

#include "scene/operands/operand.h"

typedef struct {
    Interval axes[3];
} Cuboid;

Cuboid cuboid_empty(void);
Cuboid cuboid_of_bounds(const Bounds *bounds);

// The same with each side that has no end brought in, to `size` from the origin or the other side.
Cuboid cuboid_near(const Bounds *bounds, double size);

void cuboid_include(Cuboid *cuboid, const double point[3]);
Cuboid cuboid_meet(Cuboid a, const Cuboid *b);
double cuboid_size(const Cuboid *cuboid);           // Its longest side.
Cuboid cuboid_widened(Cuboid cuboid, double share); // On each side, by a share of its size.

double points_apart(const double a[3], const double b[3]);
