// The defaults of meshing, which are all shares of the solid's size.
#include "mesh/sample/grid.h"

#include <float.h>

// Two cells span the smallest feature that is sure to survive.
#define DEFAULT_CELL 1e-4
#define DEFAULT_TOLERANCE 4e-4
#define DEFAULT_FLAT_TOLERANCE 5e-5
#define THINNEST 1.25e-5

// A given cell implies a tolerance of this share of it, and a given tolerance at most this cell.
#define TOLERANCE_IN_CELLS 0.1
#define CELL_IN_TOLERANCES 2

// By default small holes stay round. A given tolerance is all that counts, down to a hexagon.
#define DEFAULT_COSINE 0.985F
#define LOOSE_COSINE 0.85F

// A float tells apart 64 places in a cell that lies this many cells from the origin.
#define MAX_CELLS 0x1p17

// The lattice is shifted by an odd amount along each axis, so that faces at round numbers, and
// diagonal ones, seldom run through its points.
static const double shifts[3] = {0.4142, 0.3183, 0.5772};

static double farthest_coordinate(const Box *bounds) {
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++)
        farthest = fmax(farthest, fmaxf(fabsf(bounds->low[axis]), fabsf(bounds->high[axis])));
    return farthest;
}

double grid_finest_cell(const Box *bounds) {
    return fmax(farthest_coordinate(bounds) / MAX_CELLS, 1e-30);
}

static Detail with_defaults(Detail given, double size, bool is_flat) {
    Detail detail = given;
    if (!given.tolerance)
        detail.tolerance = given.cell
                               ? TOLERANCE_IN_CELLS * given.cell
                               : (is_flat ? DEFAULT_FLAT_TOLERANCE : DEFAULT_TOLERANCE) * size;
    if (!given.cell) detail.cell = fmin(DEFAULT_CELL * size, CELL_IN_TOLERANCES * detail.tolerance);
    return detail;
}

Grid grid_around(const Box *bounds, Detail given, bool is_flat) {
    double size = vec_greatest(box_size(bounds));
    Detail detail = with_defaults(given, size, is_flat);
    double cell = fmax(detail.cell, grid_finest_cell(bounds)), unit = exp2(floor(log2(cell)));
    double grain = (farthest_coordinate(bounds) + cell) * FLT_EPSILON;
    double margin = 0.02 * size + 3 * cell;
    Grid grid = {
        .unit = (float)unit,
        .size = (float)(size / unit),
        .cell = (float)(cell / unit),
        .grain = (float)(grain / unit),
        .thinnest = (float)(fmax(fmin(THINNEST * size, cell / 8), 24 * grain) / unit),
        .tolerance = (float)(fmax(detail.tolerance, 4 * grain) / unit),
        .min_cosine = given.tolerance || given.cell ? LOOSE_COSINE : DEFAULT_COSINE,
        .bits = (int)ceil(log2((size + margin) / cell)),
        .is_flat = is_flat,
    };
    // In a mesh, long edges are split later. An outline only loses points.
    grid.max_sag = (is_flat ? 0.4F : 5) * grid.tolerance;
    for (int axis = 0; axis < (is_flat ? 2 : 3); axis++)
        grid.origin[axis] = (float)((bounds->low[axis] - margin * shifts[axis]) / unit);
    return grid;
}

Box grid_box(const Grid *grid, Vec centre, float half) {
    Box box;
    vec_store((centre - half) * grid->unit, box.low);
    vec_store((centre + half) * grid->unit, box.high);
    return box;
}
