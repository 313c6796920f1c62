// The lattice on which the octree's cells lie, and the lengths that steer meshing. Until a mesh is
// finished, lengths are counted in a unit near the finest cell, so that their powers stay within
// the range of floats. The unit is a power of two, so converting to the scene's is exact.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"
#include "base/math/box.h"
#include "mesh/detail.h"

typedef struct {
    int at[3];
} GridIndex;

typedef struct {
    float unit;       // In the scene's units.
    float size;       // The longest side of the solid's box.
    float cell;       // The side of the finest cell.
    float grain;      // The spacing of floats at the farthest position.
    float thinnest;   // A wall or a gap thinner than this is taken for rounding.
    float tolerance;  // How far a triangle may lie from the surface.
    float max_sag;    // Of a smooth sheet across one leaf.
    float min_cosine; // Of the angle between a triangle and the surface.
    Vec origin;       // The position of index (0, 0, 0).
    int bits;         // The octree's root has 1 << bits cells a side.
    bool is_flat;     // Only the root's lowest face matters, which is the plane z = 0.
} Grid;

// The finest cell that floats can resolve all over the box.
double grid_finest_cell(const Box *bounds);

Grid grid_around(const Box *bounds, Detail given, bool is_flat);

static inline Vec grid_position(const Grid *grid, GridIndex index) {
    Vec cells = {(float)index.at[0], (float)index.at[1], (float)index.at[2]};
    return grid->origin + cells * grid->cell;
}

// The side of a cube of 1 << bits cells.
static inline float grid_side(const Grid *grid, int bits) {
    return (float)(1 << bits) * grid->cell;
}

static inline GridIndex grid_offset(GridIndex low, int x, int y, int z, int spacing) {
    return (GridIndex){{low.at[0] + x * spacing, low.at[1] + y * spacing, low.at[2] + z * spacing}};
}

// Corner 0 to 7 of a cube: the three bits stand for x, y and z.
static inline GridIndex grid_corner(GridIndex low, int corner, int side) {
    return grid_offset(low, corner & 1, corner >> 1 & 1, corner >> 2, side);
}

// A number that stands for the index alone. It is scrambled, since coarse indices end in many
// zeros.
static inline uint64_t grid_key(GridIndex index) {
    uint64_t key =
        (uint64_t)index.at[2] << 42 | (uint64_t)index.at[1] << 21 | (uint64_t)index.at[0];
    return hash_mix(0, hash_mix(key, key >> 29));
}

// The border counts as outside, so that the surface closes even if the solid runs on.
static inline bool grid_is_on_border(const Grid *grid, GridIndex index) {
    for (int axis = 0; axis < (grid->is_flat ? 2 : 3); axis++)
        if (index.at[axis] == 0 || index.at[axis] == 1 << grid->bits) return true;
    return false;
}

// The box in the scene that reaches `half` to each side of a position.
Box grid_box(const Grid *grid, Vec centre, float half);

// The step of finite differences for a normal that serves over `length`. A longer step blurs sharp
// edges and a shorter one drowns in rounding; this one makes the two errors alike.
static inline float grid_step(const Grid *grid, float length) {
    return 2 * sqrtf(grid->grain * (length > grid->cell ? length : grid->cell));
}

// What coordinates are rounded to in files, in the scene's units.
static inline double grid_decimal_step(const Grid *grid) {
    return pow(10, floor(log10(0.5 * grid->thinnest * grid->unit)));
}
