// The piece of the mesh in one cube of the grid. Patches are made for chunks and joined into those
// of larger cubes. The vertices on a cube's faces are its *seam*: its neighbours have them too, so
// they must stay until the patches are joined.
#pragma once

#include <stdbool.h>

#include "mesh/attributes/attributes.h"
#include "mesh/sample/grid.h"

// How many planes pin a vertex down, less one.
typedef enum { RANK_SMOOTH, RANK_CREASE, RANK_CORNER } Rank;

typedef struct {
    Vec position;
    Vec normal; // Zero on a crease or a corner, and where the field gives none.
    Attributes attributes;
    uint64_t edge;   // Stands for the edge of the grid that it lies on.
    bool is_on_foil; // On a wall that is only a sliver of a cell thick.
    uint8_t rank;
    uint8_t seam_bits; // It is on the seam of cubes with sides up to 1 << seam_bits.
} Vertex;

enum { NO_VERTEX = -1 };

typedef struct {
    GridIndex low;
    int bits;            // The cube's side is 1 << bits.
    int done_bits;       // The same for the patches that this was joined from; else 0.
    bool has_attributes; // The vertices have attributes.
    Vertex *vertices;
    int *corners; // Three vertices for each triangle. Those of a removed one are NO_VERTEX.
    int vertex_count, corner_count;
} Patch;

// Makes room for this many in all.
void patch_reserve(Patch *patch, int vertex_count, int corner_count);
void patch_free(Patch *patch);

// The patch of the cube that holds all of these, which are freed.
Patch patch_join(Patch *patches, int count, int bits, Arena *scratch);

// Drops the removed triangles, and the vertices that no other uses.
void patch_compact(Patch *patch, Arena *scratch);

static inline bool patch_is_on_seam(const Patch *patch, int vertex) {
    return patch->vertices[vertex].seam_bits >= patch->bits;
}

// Whether a vertex has just come free: it is new, or was on a seam that the last join closed.
static inline bool patch_is_fresh(const Patch *patch, int vertex) {
    return patch->vertices[vertex].seam_bits >= patch->done_bits;
}

static inline int corner_next(int corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline int corner_previous(int corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

static inline Vec patch_position(const Patch *patch, int corner) {
    return patch->vertices[patch->corners[corner]].position;
}

// Along the normal of the triangle that starts at a corner, and twice its area long. The area is
// counted in cells, where it is sure to be in the range of floats.
static inline Vec patch_area(const Patch *patch, int corner, float cell) {
    Vec first = patch_position(patch, corner);
    return vec_cross((patch_position(patch, corner + 1) - first) / cell,
                     (patch_position(patch, corner + 2) - first) / cell);
}

// The unit normal of a corner's triangle, at any scale.
Vec patch_normal(const Patch *patch, int corner);
