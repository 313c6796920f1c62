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

static inline double middle_of(Interval interval) {
    return (interval.low + interval.high) / 2;
}

// Finds the middle, and returns the longest of the axes that count.
int cuboid_middle(const Cuboid *cuboid, const bool counts[3], double middle[3]);
