// Finds the point of a sharp edge or corner that a polygon of the surface cuts off.
#pragma once

#include "mesh/contour/loops.h"
#include "mesh/contour/patch.h"
#include "mesh/sample/sampler.h"

// A loop's vertices in a patch.
typedef struct {
    int count, vertices[LOOP_MAX_EDGES];
} Polygon;

typedef struct {
    Polygon polygon;
    Rank rank; // RANK_SMOOTH if there turns out to be no feature.
    Vec position;
} Feature;

// Whether two normals differ by enough that a sharp edge may lie between them: about 12°. A missing
// normal differs from none.
static inline bool feature_may_lie_between(Vec a, Vec b) {
    return vec_dot(a, b) < 0.978F * vec_square(a) * vec_square(b);
}

// Fills in the ranks and positions.
void feature_locate(const Sampler *sampler, const Vertex *vertices, Feature *features, int count);
