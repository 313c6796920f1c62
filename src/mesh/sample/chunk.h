// A cube of grid points, each marked as inside or outside. Every point belongs to one chunk and is
// decided once, so cells agree on the points that they share however the field rounds.
#pragma once

#include "mesh/sample/sampler.h"

enum {
    CHUNK_BITS = 5,
    CHUNK_SIDE = 1 << CHUNK_BITS,
    CHUNK_MARGIN = 5, // How many cells beyond its points a chunk's tape holds.
};

// Bit x of rows[z][y] is set for a point that is inside.
typedef struct {
    uint32_t rows[CHUNK_SIDE][CHUNK_SIDE];
} Signs;

// A grid point that has been moved into a thin wall.
typedef struct {
    GridIndex point;
    Vec position;
} Anchor;

typedef LIST(Anchor) Anchors;

typedef struct {
    GridIndex low;
    const Tape *tape;
    const Signs *signs; // NULL when all points are alike.
    bool is_full;       // In that case, whether they are inside.
    Anchors anchors;
    int crossing_count; // Of the edges between its own points.
} Chunk;

// Fills in all but `low` and `tape`.
void chunk_sample(Chunk *chunk, Sampler *sampler);

static inline uint32_t chunk_row(const Chunk *chunk, int y, int z) {
    if (chunk->signs) return chunk->signs->rows[z][y];
    return chunk->is_full ? UINT32_MAX : 0;
}
