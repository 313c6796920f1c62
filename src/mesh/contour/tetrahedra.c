// A leaf is six tetrahedra around a diagonal (Kuhn, 1960), mirrored from each leaf to the next.
// Where smaller leaves touch it, their corners lie at the middles of its edges, and those edges are
// bisected, longest first. Whether an edge is bisected depends on that edge alone, so both sides of
// a face cut it alike, whatever their sizes (Ruprecht and Müller, "A Scheme for Edge-based Adaptive
// Tetrahedron Subdivision", 1998).
#include "mesh/contour/tetrahedra.h"

#include <assert.h>

enum { UNUSED = -1 };

typedef struct {
    int point; // Or UNUSED.
    uint8_t finest_bits;
    bool is_intricate;
} Site;

typedef struct {
    const Sampler *sampler;
    GridIndex low, high; // Of the region.
    Map corners;         // A Site for each corner of the leaves that touch it.
    Complex complex;
} Mesher;

static bool touches(const Mesher *mesher, const Octant *cube) {
    for (int axis = 0; axis < 3; axis++)
        if (cube->low.at[axis] > mesher->high.at[axis] ||
            cube->low.at[axis] + (1 << cube->bits) < mesher->low.at[axis])
            return false;
    return true;
}

static bool is_within(const Mesher *mesher, GridIndex index) {
    for (int axis = 0; axis < 3; axis++)
        if (index.at[axis] < mesher->low.at[axis] || index.at[axis] > mesher->high.at[axis])
            return false;
    return true;
}

// A bit for each child that has a corner at one of the 3 × 3 × 3 points of its parent.
static unsigned children_at(int x, int y, int z) {
    static const uint8_t along[3][3] = {{0x55, 0xff, 0xaa}, {0x33, 0xff, 0xcc}, {0x0f, 0xff, 0xf0}};
    return along[0][x] & along[1][y] & along[2][z];
}

static void add_corners(Mesher *mesher, const Octant *cube) {
    if (!touches(mesher, cube)) return;
    unsigned leaves = 0;
    for (int i = 0; i < 8; i++) leaves |= (unsigned)!cube->children[i] << i;
    for (int i = 0; i < 27; i++) {
        int x = i % 3, y = i / 3 % 3, z = i / 9;
        GridIndex index = grid_offset(cube->low, x, y, z, 1 << (cube->bits - 1));
        if (!(leaves & children_at(x, y, z)) || !is_within(mesher, index)) continue;
        Site *site = map_get(&mesher->corners, grid_key(index));
        if (!site) {
            site = SCRATCH(mesher->sampler, Site, 1);
            *site = (Site){UNUSED, UINT8_MAX};
            map_add(mesher->sampler->scratch, &mesher->corners, grid_key(index), site);
        }
        if (cube->bits <= site->finest_bits) site->finest_bits = cube->bits - 1;
        site->is_intricate |= cube->is_intricate;
    }
    for (int i = 0; i < 8; i++)
        if (cube->children[i]) add_corners(mesher, cube->children[i]);
}

// The point at a corner of some leaf, or UNUSED if no leaf has one there.
static int point_at(Mesher *mesher, GridIndex index) {
    Site *site = map_get(&mesher->corners, grid_key(index));
    if (!site) return UNUSED;
    if (site->point == UNUSED) {
        site->point = mesher->complex.points.count;
        LIST_PUSH(mesher->sampler->scratch, &mesher->complex.points,
                  (Point){grid_position(mesher->sampler->grid, index), .key = grid_key(index),
                          .index = index, .finest_bits = site->finest_bits,
                          .is_intricate = site->is_intricate});
    }
    return site->point;
}

// The point at an edge's middle, or UNUSED. Also gives its squared length.
static int middle_of(Mesher *mesher, int a, int b, int64_t *length) {
    const Point *from = &mesher->complex.points.items[a], *to = &mesher->complex.points.items[b];
    GridIndex middle;
    int runs = 0;
    *length = 0;
    for (int axis = 0; axis < 3; axis++) {
        int run = to->index.at[axis] - from->index.at[axis];
        middle.at[axis] = from->index.at[axis] + run / 2;
        *length += (int64_t)run * run;
        runs |= run;
    }
    // Only a cube that is split has such a point, and it has smaller leaves at both ends.
    int coarsest = from->finest_bits > to->finest_bits ? from->finest_bits : to->finest_bits;
    return runs & ((2 << coarsest) - 1) ? UNUSED : point_at(mesher, middle);
}

// `whole` has a bit for each edge that is known to stay whole.
static void bisect(Mesher *mesher, Tetrahedron tetrahedron, unsigned whole) {
    static const unsigned edges_at[4] = {007, 031, 052, 064};
    int best = -1, best_middle = UNUSED;
    int64_t longest = 0, length;
    for (int edge = 0; edge < 6; edge++) {
        if (whole >> edge & 1) continue;
        const int *ends = tetrahedron_edges[edge];
        int middle =
            middle_of(mesher, tetrahedron.points[ends[0]], tetrahedron.points[ends[1]], &length);
        if (middle == UNUSED) whole |= 1U << edge;
        if (middle == UNUSED || length < longest) continue;
        const Point *points = mesher->complex.points.items;
        if (length == longest && points[middle].key < points[best_middle].key) continue;
        best = edge, best_middle = middle, longest = length;
    }
    if (best < 0) LIST_PUSH(mesher->sampler->scratch, &mesher->complex.tetrahedra, tetrahedron);
    for (int end = 0; best >= 0 && end < 2; end++)
        bisect(mesher, tetrahedron_half(tetrahedron, best, end, best_middle),
               whole & ~edges_at[tetrahedron_edges[best][end]]);
}

// A child's number tells along which axes it is mirrored. Its diagonal ends at its parent's centre.
static void add_leaf(Mesher *mesher, const Octant *parent, int child) {
    static const int paths[6][2] = {{1, 3}, {3, 2}, {2, 6}, {6, 4}, {4, 5}, {5, 1}};
    GridIndex low = octant_child_low(parent, child);
    int bits = parent->bits - 1, corners[8], is_mirrored = __builtin_parity((unsigned)child);
    int finer_count = 0;
    for (int i = 0; i < 8; i++) {
        corners[i] = point_at(mesher, grid_corner(low, i ^ child, 1 << bits));
        assert(mesher->complex.points.items); // Every leaf's corners are sites.
        finer_count += mesher->complex.points.items[corners[i]].finest_bits < bits;
    }
    unsigned whole = finer_count > 1 ? 0 : 077;
    for (int i = 0; i < 6; i++)
        bisect(mesher,
               (Tetrahedron){{corners[0], corners[paths[i][is_mirrored]],
                              corners[paths[i][!is_mirrored]], corners[7]}},
               whole);
}

static void add_leaves(Mesher *mesher, Region region) {
    const Octant *cube = region.parent->children[region.child];
    if (!cube) add_leaf(mesher, region.parent, region.child);
    for (int i = 0; cube && i < 8; i++)
        if (cube->occupied >> i & 1) add_leaves(mesher, (Region){cube, i});
}

// The solid is regularised: a point in a sheet with no thickness is on the side of the space
// around it. That removes the sheets where shapes touch or lie flush, and the field is only zero.
static void regularize(const Sampler *sampler, Point **points, int count) {
    Vec *places = SCRATCH(sampler, Vec, 6 * count);
    for (int i = 0; i < 6 * count; i++) {
        places[i] = points[i / 6]->position;
        places[i][i % 3] += sampler->grid->thinnest * (i % 6 < 3 ? 0.5F : -0.5F);
    }
    const float *values = sampler_values(sampler, places, 6 * count);
    for (int i = 0; i < count; i++, values += 6) {
        bool was_inside = points[i]->is_inside;
        for (int axis = 0; axis < 3; axis++)
            if (value_is_inside(values[axis]) != was_inside &&
                value_is_inside(values[axis + 3]) != was_inside)
                points[i]->is_inside = !was_inside;
    }
}

static void sample_points(const Sampler *sampler, Complex *complex) {
    static const Vec stencil[4] = {{0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const Grid *grid = sampler->grid;
    int count = complex->points.count, doubtful_count = 0;
    float step = grid->thinnest / 2;
    ArenaMark before = arena_mark(sampler->scratch);
    Vec *places = SCRATCH(sampler, Vec, 4 * count);
    for (int i = 0; i < 4 * count; i++)
        places[i] = complex->points.items[i / 4].position + stencil[i % 4] * step;
    const float *values = sampler_values(sampler, places, 4 * count);
    Point **doubtful = SCRATCH(sampler, Point *, count);
    for (Point *point = complex->points.items; count-- > 0; point++, values += 4) {
        point->value = values[0];
        Vec rise = {values[1] - values[0], values[2] - values[0], values[3] - values[0]};
        point->direction = vec_unit(rise);
        point->slope = vec_dot(rise, point->direction) / step;
        if (grid_is_on_border(grid, point->index)) continue;
        point->is_inside = value_is_inside(values[0]);
        if (fabsf(values[0]) < fabsf(rise[0]) + fabsf(rise[1]) + fabsf(rise[2]))
            doubtful[doubtful_count++] = point;
    }
    regularize(sampler, doubtful, doubtful_count);
    arena_rewind(sampler->scratch, before);
}

Complex tetrahedra_of(const Sampler *sampler, Region region) {
    GridIndex low = octant_child_low(region.parent, region.child);
    Mesher mesher = {sampler, low, grid_corner(low, 7, 1 << (region.parent->bits - 1))};
    add_corners(&mesher, sampler->root);
    add_leaves(&mesher, region);
    sample_points(sampler, &mesher.complex);
    dips_split(sampler, &mesher.complex);
    return mesher.complex;
}
