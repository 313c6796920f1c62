// Divides space until the surface is simple in every leaf.
#pragma once

#include "mesh/progress.h"
#include "mesh/sample/sampler.h"

// A cube that is split in eight.
struct Octant {
    Octant *children[8]; // NULL for one that is a leaf, or that ranges show to hold no surface.
    const Tape *tape;    // It holds throughout the cube.
    const struct FitFaces *faces; // Of the largest cube around it whose fit it agrees with.
    GridIndex low;
    int leaf_count;      // Below it.
    int plain_length;    // If it is searched: the length of a tape that holds no other shape.
    float demand;        // If it is smooth but too curved, how many leaves it will need.
    uint8_t bits;        // Its side is 1 << bits cells.
    uint8_t occupied;    // A bit for each child that may hold some surface.
    uint8_t reason;      // Why it was split.
    uint8_t unfit_count; // Of the children that are leaves though no faces fit them.
    bool has_news;       // Some cell below it has a face that is not among `faces`.
    bool is_intricate;   // It may hold more than one face.
    bool is_crowded;     // It is small, and near faces that are close together.
    bool has_own_batch;  // Positions in it are sampled with its tape, or with some child's.
};

// A place where something may be too fine to get triangles.
typedef struct {
    Vec position;
    bool is_lost; // For certain, even if the mesh passes close by.
} Suspect;

typedef LIST(Suspect) Suspects;

typedef struct {
    const Field *field;
    Grid grid;
    Pool *pool;
    float max_leaf_side;     // Where colours need vertices; else 0.
    double max_leaves;       // In one level.
    double max_rough_leaves; // The same for cubes that are not just curved, unless it is 0.

    Arena *arena;
    Sampler *samplers; // One for each thread of the pool.
    Octant *root;
    // If refining was stopped too soon: the side of the cells that should have been split,
    // the centre of one, and how many leaves were foreseen for how many cubes.
    float stopped_side;
    Vec stopped_at;
    double wanted_leaves, stopped_count;
    // The same if only the search for small shapes was.
    float unsearched_side;
    Vec unsearched_at;
} Octree;

// Give it the fields up to `max_rough_leaves`. It adds to `suspects`.
void octree_build(Octree *octree, Suspects *suspects, Progress progress);
void octree_free(Octree *octree);

// Splits each leaf that touches one of the boxes, and gives the boxes of the leaves at them.
BoxTree octree_refine(Octree *octree, const BoxTree *boxes);

// The field at many positions, on all threads. The result is in the arena.
float *octree_values(const Octree *octree, const Vec *positions, int count, Arena *arena);

// The tape for a cell, or NULL outside the root. All cells in the cube of `bits` around it share
// it.
const Tape *octree_tape_at(const Octant *root, int x, int y, int z, int *bits);

static inline GridIndex octant_child_low(const Octant *octant, int child) {
    return grid_corner(octant->low, child, 1 << (octant->bits - 1));
}

static inline BoxNode octant_child_box(const Grid *grid, const Octant *octant, int child) {
    GridIndex low = octant_child_low(octant, child);
    return (BoxNode){grid_position(grid, low),
                     grid_position(grid, grid_corner(low, 7, 1 << (octant->bits - 1)))};
}
