// Finds the sharp edges that lie between the vertices on a tetrahedron's edges.
#pragma once

#include "mesh/contour/patch.h"
#include "mesh/contour/tetrahedra.h"
#include "mesh/sample/roots.h"

typedef LIST(Vertex) Vertices;

enum { SEGMENT_MAX_DEPTH = 3, NO_SEGMENT = -1 };

// A piece of the curve in which the surface cuts a face of a tetrahedron.
typedef struct {
    int from, to; // Vertices.
    int face[3];  // Points. The first is alone on its side of the surface.
    int depth;    // How often it has been halved.
    // A vertex between the ends, or NO_VERTEX. On a crease, its first normal is on the side of
    // `from`.
    int middle;
    int halves[2]; // The segments to each side of the middle, or NO_SEGMENT for straight ones.
} Segment;

typedef LIST(Segment) Segments;

// Whether two normals differ by enough that a sharp edge may lie between them: about 12°. A missing
// normal differs from none.
static inline bool feature_may_lie_between(Vec a, Vec b) {
    return vec_dot(a, b) < 0.978F * vec_square(a) * vec_square(b);
}

static inline Vertex vertex_of(const SurfacePoint *point, uint64_t key, uint8_t seam_bits) {
    return (Vertex){point->position,  {point->normal},       key,
                    point->slope,     point->noise,          point->tolerance,
                    .is_fresh = true, .seam_bits = seam_bits};
}

// The `seam_bits` of a vertex between these points.
uint8_t feature_seam_bits(const Complex *complex, const int *points, int count);

// Gives the segments their middles, adding vertices and further segments.
void feature_find_creases(const Sampler *sampler, const Complex *complex, Segments *segments,
                          Vertices *vertices);
