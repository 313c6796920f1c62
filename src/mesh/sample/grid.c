// Lays the lattice over a box. It is shifted by an odd fraction of a cell along each axis, so that
// faces at round numbers, and diagonal ones, seldom run through its points. The mesh is sound when
// they do, but sharp edges are located best from samples that are clear of them.
#include "mesh/sample/grid.h"

#include <float.h>

static const double shifts[3] = {0.4142, 0.3183, 0.5772};

static double farthest_coordinate(const Box *bounds) {
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++)
        farthest = fmax(farthest, fmaxf(fabsf(bounds->low[axis]), fabsf(bounds->high[axis])));
    return farthest;
}

double grid_finest_cell(const Box *bounds) {
    return farthest_coordinate(bounds) / GRID_MAX_CELLS;
}

Grid grid_around(const Box *bounds, double cell) {
    Grid grid = {.cell = (float)cell};
    grid.grain = (float)(farthest_coordinate(bounds) / cell + 2) * FLT_EPSILON;
    int last[3];
    for (int axis = 0; axis < 3; axis++) {
        double first = floor(bounds->low[axis] / cell) - 2 + shifts[axis];
        grid.first[axis] = (float)first;
        last[axis] = (int)ceil(bounds->high[axis] / cell - first) + 1;
    }
    grid.last = (GridIndex){last[0], last[1], last[2]};
    return grid;
}

Box grid_box(const Grid *grid, GridIndex low, int side, int margin) {
    Vec position = grid_position(grid, low);
    Box box;
    vec_store((position - (float)margin) * grid->cell, box.low);
    vec_store((position + (float)(side - 1 + margin)) * grid->cell, box.high);
    return box;
}
