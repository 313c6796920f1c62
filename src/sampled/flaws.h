// Whether a formula will do, or a shape must be measured.
#pragma once

#include "sampled/gauge.h"

// Whether the place where a shape's distance is `level` is not that far from its surface, other
// than at a mitred corner. Unless `is_strict`, a blend counts as such a corner, and a library shape
// whose distance is a bound is trusted.
bool flaws_at_level(const Workshop *workshop, const Shape *shape, double level, bool is_strict);

// A shape in a joint, which fills the corners between the places where `side` times the distance is
// negative.
typedef struct {
    const Shape *shape;
    float side;
} Jointed;

typedef struct {
    bool is_slanted; // Faces meet at other than a right angle, or a distance is stretched.
    bool is_flush;   // Or they run on into one another.
    Box ends; // The sides of a union's box at which its members are cut off square, else endless.
    Box box;  // Around all the places where two shapes come near.
} Seams;

// What a ball of this radius meets as it rolls along the seams of shapes that hold still.
Seams flaws_of_seams(const Workshop *workshop, const Jointed *members, int count, float radius);
