// The piece of the mesh in one cube of the octree. Patches are made for small cubes and joined into
// those of larger ones. The vertices on a cube's faces are its *seam*: its neighbours have them
// too, so they must stay until the patches are joined.
#pragma once

#include <stdbool.h>

#include "mesh/attributes/attributes.h"
#include "mesh/sample/grid.h"

// How many faces meet at a vertex, less one.
typedef enum { RANK_SMOOTH, RANK_CREASE, RANK_CORNER } Rank;

typedef struct {
    Vec position;
    Vec normals[3];     // One for each face. The first is zero where the field gives none.
    uint64_t key;       // The same in each patch that has it.
    float slope, noise; // The field's slope, and the uncertainty of the normals in radians.
    float tolerance;    // For the triangles around it.
    float miss;         // How far it is off its faces, if it had to stay in its tetrahedron.
    uint32_t banned;    // The key of a neighbour that it must not be collapsed into, in part.
    Attributes attributes;
    uint8_t rank;
    uint8_t seam_bits; // It is on the seam of cubes with sides below 1 << seam_bits.
    bool is_pinned;    // It is at a corner that must wait for a join.
    bool is_fresh;     // It is new, or was on a seam that the last join closed.
} Vertex;

enum { NO_VERTEX = -1 };

typedef struct {
    int bits; // The cube's side is 1 << bits.
    bool has_attributes;
    Vertex *vertices;
    int *corners; // Three vertices for each triangle. Those of a removed one are NO_VERTEX.
    int vertex_count, corner_count;
} Patch;

// The normal of the face at a vertex that is nearest to a direction.
static inline Vec vertex_normal_near(const Vertex *vertex, Vec direction) {
    Vec best = vertex->normals[0];
    for (int i = 1; i <= vertex->rank; i++)
        if (vec_dot(vertex->normals[i], direction) > vec_dot(best, direction))
            best = vertex->normals[i];
    return best;
}

// Makes room for this many in all.
void patch_reserve(Patch *patch, int vertex_count, int corner_count);
Patch patch_copy(Patch patch);
void patch_free(Patch *patch);

// The patch of the cube that holds all of these.
Patch patch_join(const Patch *patches, int count, int bits, Arena *scratch);

// Drops the removed triangles, and the vertices that no other uses.
void patch_compact(Patch *patch, Arena *scratch);

static inline bool patch_is_on_seam(const Patch *patch, int vertex) {
    return patch->vertices[vertex].seam_bits > patch->bits;
}

static inline int corner_next(int corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline int corner_previous(int corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

static inline const Vertex *patch_vertex(const Patch *patch, int corner) {
    return &patch->vertices[patch->corners[corner]];
}

static inline Vec patch_position(const Patch *patch, int corner) {
    return patch_vertex(patch, corner)->position;
}

// Along the normal of the triangle that starts at a corner, and twice its area long.
static inline Vec patch_area(const Patch *patch, int corner) {
    Vec first = patch_position(patch, corner);
    return vec_cross(patch_position(patch, corner + 1) - first,
                     patch_position(patch, corner + 2) - first);
}

// The unit normal of a corner's triangle, at any scale.
Vec patch_normal(const Patch *patch, int corner);
