// The lattice of points at which the field is sampled. Until a mesh is finished, lengths are
// counted in cells, so that no tolerance depends on the size of the scene.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/math/box.h"

// A float tells apart 64 places in a cell that lies this many cells from the origin.
enum { GRID_MAX_CELLS = 1 << 17 };

typedef struct {
    int x, y, z;
} GridIndex;

typedef struct {
    float cell;     // A position times this is a place in the scene.
    float grain;    // The spacing of floats at the farthest position.
    Vec first;      // The position of point (0, 0, 0).
    GridIndex last; // Points from here on, and those with an index of 0, count as outside.
} Grid;

// The finest cell that floats can resolve all over the box.
double grid_finest_cell(const Box *bounds);

Grid grid_around(const Box *bounds, double cell);

static inline Vec grid_position(const Grid *grid, GridIndex at) {
    return grid->first + (Vec){(float)at.x, (float)at.y, (float)at.z};
}

static inline GridIndex grid_add(GridIndex a, GridIndex b) {
    return (GridIndex){a.x + b.x, a.y + b.y, a.z + b.z};
}

// Corner 0 to 7 of a cube: the three bits stand for x, y and z.
static inline GridIndex grid_corner(GridIndex low, int corner, int side) {
    return grid_add(
        low, (GridIndex){(corner & 1) * side, (corner >> 1 & 1) * side, (corner >> 2) * side});
}

// A number below 2^60 that stands for the point alone.
static inline uint64_t grid_key(GridIndex at) {
    return (uint64_t)at.z << 40 | (uint64_t)at.y << 20 | (uint64_t)at.x;
}

// The box in the scene around a cube of `side` points, and `margin` cells beyond it.
Box grid_box(const Grid *grid, GridIndex low, int side, int margin);
