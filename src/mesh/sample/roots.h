// Finds where the surface crosses line segments.
#pragma once

#include "mesh/sample/sampler.h"

// A segment from a position inside the solid to one outside, with the field's values there.
typedef struct {
    Vec inside, outside;
    float inside_value, outside_value;
} Bracket;

// From two positions on different sides, in either order.
static inline Bracket bracket_between(Vec a, float at_a, Vec b, float at_b) {
    return value_is_inside(at_a) ? (Bracket){a, b, at_a, at_b} : (Bracket){b, a, at_b, at_a};
}

// A position on the surface in each bracket. The results of both are in the scratch arena.
Vec *roots_find(const Sampler *sampler, const Bracket *brackets, int count, float precision);

typedef struct {
    Vec position;
    Vec normal; // Zero where the field gives none.
    float slope;
    float noise;     // How far rounding may have turned the normal, in radians.
    float tolerance; // The grid's, or less where another sheet of the surface is near.
} SurfacePoint;

// The same as precisely as floats allow, with all that is known of the surface there.
SurfacePoint *roots_describe(const Sampler *sampler, const Bracket *brackets, int count);
