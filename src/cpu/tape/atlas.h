// An atlas is an octree of pruned tapes, which grows where a long formula is asked for most.
//
// Each cell has the formula without the terms that cannot win in it. A cell is split, and its tape
// is compiled, once the work that this could have saved is as much as it costs (the ski rental
// rule). So a small picture pays little, and the samples and frames of a large one share the gain.
// Every tape gives the very numbers of the whole, so what has been built never shows in a result.
//
// Costs are in machine instructions on one vector.
#pragma once

#include "cpu/engine.h"

// A place is three whole coordinates of this many bits. A child's number has the bit of x lowest.
enum { ATLAS_DEPTH = 10 };

// What the atlases of one thread share.
typedef struct {
    const Engine *engine;
    Pruner *pruner;
    Arena *scratch;
    size_t size; // The bytes that they hold.
} Nursery;

typedef struct {
    float low[3], side;
} Cube;

typedef struct {
    const Tape *tape;
    float cost;
} Chart;

// The first cell and the first chart stand for all space, and the second cell is the cube.
typedef struct {
    Cube cube;
    LIST(int) children; // For each cell: the first of its eight, or 0.
    LIST(int) best;     // For each cell: its quickest chart.
    LIST(Chart) charts; // None needs more slots than `atlas_slot_count` says of the first.
    struct Growth *growth;
} Atlas;

enum { ATLAS_OUTSIDE, ATLAS_ROOT };

// Whether a tape is long enough, and has choices enough, to gain by an atlas.
bool atlas_suits(const Tape *tape);
int atlas_slot_count(const Tape *tape);

// For a tape of a point, with the present values of its constants and of these operands.
Atlas *atlas_new(Nursery *nursery, const Tape *tape, Cube cube, const float *operands);
void atlas_free(Atlas *atlas);

// Whether those values still hold.
bool atlas_is_current(const Atlas *atlas, const float *operands);

// Tells the atlas that this many vectors were worked out around a point, for which it may grow.
void atlas_note(Atlas *atlas, const float point[3], float vectors, const float *uniforms);
