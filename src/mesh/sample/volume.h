// The solid as the grid sees it: which points are inside, held sparsely in chunks.
#pragma once

#include "base/map.h"
#include "mesh/progress.h"
#include "mesh/sample/chunk.h"

typedef struct {
    const Field *field;
    Grid grid;
    Pool *pool;
    Arena *arena;
    Sampler *samplers;    // One for each thread of the pool.
    LIST(Chunk *) chunks; // Every chunk that has a cell with a corner inside, and some others.
    Map chunk_at;
    int sampled_count;      // How many chunks the intervals left undecided.
    int64_t crossing_count; // About how many of the grid's edges the surface crosses.
} Volume;

Volume *volume_new(const Field *field, Grid grid, Pool *pool, Progress progress);
void volume_free(Volume *volume);

// The chunk that starts at `low`. Where none is stored, it is an empty one.
const Chunk *volume_chunk(const Volume *volume, GridIndex low);
