// Cuts the leaves of a region of the octree into tetrahedra that meet face to face, such that no
// edge crosses the surface twice. Two regions agree on the faces that they share.
#pragma once

#include "base/map.h"
#include "mesh/geometry/edge_map.h"
#include "mesh/sample/octree.h"

enum { OFF_LATTICE = -1 };

typedef struct {
    Vec position, direction; // That of the gradient.
    uint64_t key;            // The same in every region.
    GridIndex index; // OFF_LATTICE along an axis where it lies between the lattice's planes.
    float value, slope;
    bool is_inside;
    uint8_t finest_bits; // Of the smallest leaf that has a corner here.
    bool is_intricate;   // A leaf here may hold more than one face.
    bool is_in_wall;     // It was put between two faces that are close and back to back.
} Point;

// Points 1, 2 and 3 run counter-clockwise as seen from the side opposite to point 0.
typedef struct {
    int points[4];
} Tetrahedron;

typedef struct {
    LIST(Point) points;
    LIST(Tetrahedron) tetrahedra;
    Suspects suspects; // In walls and gaps that were too thin to keep.
} Complex;

// A cube of the octree, which may be a leaf.
typedef struct {
    const Octant *parent;
    int child;
} Region;

// It is in the scratch arena.
Complex tetrahedra_of(const Sampler *sampler, Region region);

// The rest is shared with dips.c.

// Splits the edges that dip to the other side of the surface, and keeps only the tetrahedra that
// the surface passes through.
void dips_split(const Sampler *sampler, Complex *complex);

static const int tetrahedron_edges[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};

// The half that is left when one end of an edge is replaced by a point on that edge.
static inline Tetrahedron tetrahedron_half(Tetrahedron whole, int edge, int end, int point) {
    whole.points[tetrahedron_edges[edge][end]] = point;
    return whole;
}

// The key of something that is made from two others, in either order.
static inline uint64_t key_between(uint64_t a, uint64_t b) {
    return hash_mix(hash_mix(1, a < b ? a : b), a < b ? b : a);
}
