// Between the features of two neighbouring cells runs a side of their polygons, which cuts a notch
// across the sharp edge. Flipping that side lays it along the edge. A side on a seam has its second
// triangle in another patch, and is flipped after the join.
#include "mesh/contour/crease.h"

#include "mesh/contour/feature.h"
#include "mesh/sample/chunk.h"

// Features that lie farther apart than this, in cells, do not come from neighbouring cells.
#define LONGEST_LINK ((float)CHUNK_MARGIN)

static bool cuts_across_crease(const Patch *patch, int a, int b) {
    return patch_is_fresh(patch, a) && patch_is_fresh(patch, b) &&
           feature_may_lie_between(patch->vertices[a].normal, patch->vertices[b].normal);
}

// Vertices that are joined already must not be joined twice.
static bool may_link(const Rings *rings, int feature, int other) {
    const Vertex *vertices = rings->patch->vertices;
    return vertices[other].rank != RANK_SMOOTH && other != feature &&
           vec_length(vertices[other].position - vertices[feature].position) < LONGEST_LINK &&
           rings_find_edge(rings, feature, other) == NO_CORNER;
}

// Triangles (feature, a, b) and (other, b, a) become (feature, a, other) and (other, b, feature).
// The feature's new corner goes to the front of its ring, which a walk along it has passed.
static void flip_opposite_side(Rings *rings, int corner) {
    const int *corners = rings->patch->corners;
    int a = corners[corner_next(corner)], b = corners[corner_previous(corner)];
    if (!cuts_across_crease(rings->patch, a, b)) return;
    int twin = rings_find_edge(rings, b, a);
    if (twin == NO_CORNER) return;
    int feature = corners[corner], other = corners[corner_previous(twin)];
    if (!may_link(rings, feature, other)) return;
    rings_move(rings, corner_previous(corner), other);
    rings_move(rings, corner_next(twin), feature);
}

void crease_connect(Rings *rings) {
    const Patch *patch = rings->patch;
    for (int vertex = 0; vertex < patch->vertex_count; vertex++)
        if (patch->vertices[vertex].rank != RANK_SMOOTH)
            RING_EACH (corner, rings, vertex) flip_opposite_side(rings, corner);
}
