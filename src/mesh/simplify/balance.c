// Triangles with their corners on a curved surface all lie on its hollow side, which makes rods too
// thin and holes too tight. So the field is asked how far each triangle sags, and each vertex moves
// along its normals by the mean around it. That halves the greatest error and leaves almost none in
// the volume. Flat faces stay where they are.
//
// Triangles that still stray are split (correct.c). Coordinates are then rounded to a decimal step
// just above the noise of floats, so that a 20 mm box has its faces at exactly 10. Last, all
// triangles are tested against each other.
#include "mesh/simplify/balance.h"

#include "mesh/geometry/triangles.h"
#include "mesh/simplify/correct.h"
#include "mesh/simplify/simplify.h"

// From each round of repairs to the next, by how much more they may move the surface.
#define DAMAGE_GROWTH 1.15F
enum { MAX_REPAIRS = 16 };

// Under a quadratic surface, the mean gap over a triangle as a share of the gap at its centre.
#define MEAN_SHARE 0.75F
// A greater sag than this share of a triangle's size is that of some other sheet.
#define MAX_SAG 0.2F

// Sums over the triangles on one face of a vertex, weighted by area.
typedef struct {
    float sag, weight;
    bool is_pinned;
} Tally;

// For each triangle, the field at its centre and a step above it.
static const float *probe_centres(const Patch *patch, const Octree *octree, Arena *scratch) {
    int count = patch->corner_count / 3 * 2;
    Vec *points = arena_take(scratch, sizeof *points * (size_t)count);
    for (int corner = 0, at = 0; corner < patch->corner_count; corner += 3, at += 2) {
        points[at] = (patch_position(patch, corner) + patch_position(patch, corner + 1) +
                      patch_position(patch, corner + 2)) /
                     3;
        points[at + 1] = points[at] + vec_unit(patch_area(patch, corner)) * octree->grid.thinnest;
    }
    return octree_values(octree, points, count, scratch);
}

// Returns the triangle's sag, or 0 if that is not known.
static float add_triangle(Tally (*tallies)[2], const Patch *patch, const Grid *grid, int first,
                          const float values[2]) {
    float rise = values[1] - values[0], sag = -values[0] / rise * grid->thinnest;
    Vec area = patch_area(patch, first);
    float weight = vec_length(area);
    bool is_curved = rise > 0 && fabsf(sag) > 2 * grid->grain &&
                     fabsf(sag) < MAX_SAG * sqrtf(weight) + grid->tolerance;
    for (int corner = first; corner < first + 3; corner++) {
        const Vertex *vertex = &patch->vertices[patch->corners[corner]];
        bool is_second = vertex->rank && vec_dot(vertex->normals[1] - vertex->normals[0], area) > 0;
        Tally *tally = &tallies[patch->corners[corner]][is_second];
        tally->sag += is_curved ? sag * weight : 0;
        tally->weight += weight;
        tally->is_pinned |= !is_curved;
    }
    return is_curved ? fabsf(sag) : 0;
}

static Vec shift_of(const Vertex *vertex, const Tally tallies[2]) {
    float shifts[2];
    for (int i = 0; i < 2; i++)
        shifts[i] = tallies[i].is_pinned || !tallies[i].weight
                        ? 0
                        : MEAN_SHARE * tallies[i].sag / tallies[i].weight;
    if (vertex->rank == RANK_SMOOTH) return vertex->normals[0] * shifts[0];
    float cosine = vec_dot(vertex->normals[0], vertex->normals[1]);
    if (vertex->rank == RANK_CORNER || fabsf(cosine) > 0.75F) return (Vec){0};
    return way_to_crease(vertex->normals[0], shifts[0], vertex->normals[1], shifts[1]);
}

// Adding zero turns -0 into 0.
static Vec quantized(Vec position, double unit, double step) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] = (float)((float)(rint(position[axis] * (unit / step)) * step + 0.0) / unit);
    return position;
}

// Puts back the vertices of a crossing, and returns whether any had moved.
static bool put_back(Patch *patch, const Crossing *crossing, const Vec *before, bool *is_put_back) {
    bool had_moved = false;
    for (int i = 0; i < 6; i++) {
        int vertex = patch->corners[crossing->triangles[i / 3] + i % 3];
        Vec *position = &patch->vertices[vertex].position;
        is_put_back[vertex] |= vec_square(*position - before[vertex]) > 0;
        had_moved |= is_put_back[vertex];
        *position = before[vertex];
    }
    return had_moved;
}

static BoxNode box_of_crossing(const Patch *patch, const Grid *grid, const Crossing *crossing) {
    BoxNode a = triangle_box(patch, crossing->triangles[0]),
            b = triangle_box(patch, crossing->triangles[1]);
    return box_node_grown((BoxNode){vec_max(a.low, b.low), vec_min(a.high, b.high)},
                          grid->cell / 4);
}

// Repairs spread a crossing, so of the tangles at one that is left, the first found is the source.
static BoxNodes find_sources(const Patch *patch, const Grid *grid, Crossings left, BoxNodes tangles,
                             Arena *arena) {
    BoxNodes sources = {0};
    for (int i = 0; i < tangles.count; i++) tangles.items[i].id = i;
    BoxTree tree = box_tree_new(arena, tangles.items, tangles.count);
    LIST_EACH (crossing, &left) {
        BoxNode box = box_of_crossing(patch, grid, crossing),
                near = box_node_grown(box, grid->tolerance);
        box.id = tangles.count;
        BOX_TREE_EACH (at, &tree, &near)
            if (tree.nodes[at].id < box.id) box = tree.nodes[at];
        LIST_PUSH(arena, &sources, box);
    }
    return sources;
}

// Crossings that no move is to blame for come from rounding in slivers, or from a corner's fan.
static Crossings untangle(Patch *patch, const Grid *grid, const Vec *before, Balance *balance,
                          Pool *pool, Arena *arena, Arena *scratch) {
    int triangle_count = patch->corner_count / 3;
    bool *is_changed =
        memset(arena_take(scratch, (size_t)triangle_count), true, (size_t)triangle_count);
    BoxNode *runs = crossings_runs_new(patch, scratch);
    for (int round = 0;; round++) {
        ArenaMark mark = arena_mark(scratch);
        Crossings crossings = crossings_find(patch, is_changed, runs, pool, scratch), stuck = {0};
        if (crossings.count == 0 || round == MAX_REPAIRS) return crossings;
        bool *is_put_back = ARENA_ARRAY(scratch, bool, patch->vertex_count);
        LIST_EACH (crossing, &crossings)
            if (!put_back(patch, crossing, before, is_put_back))
                LIST_PUSH(scratch, &stuck, *crossing);
        LIST_EACH (crossing, &stuck)
            LIST_PUSH(arena, &balance->tangles, box_of_crossing(patch, grid, crossing));
        memset(is_changed, 0, (size_t)triangle_count);
        for (int corner = 0; corner < patch->corner_count; corner++)
            if (patch->corners[corner] != NO_VERTEX)
                is_changed[corner / 3] |= is_put_back[patch->corners[corner]];
        float max_damage =
            fminf(grid->tolerance, grid->cell) / 4 * powf(DAMAGE_GROWTH, (float)round);
        if (stuck.count)
            decimate_crossings(patch, stuck, max_damage, round % 3 == 0, is_changed, runs, scratch);
        arena_rewind(scratch, mark);
    }
}

// Returns the greatest sag.
static float centre_triangles(Patch *patch, const Octree *octree, Arena *scratch) {
    ArenaMark before = arena_mark(scratch);
    const float *values = probe_centres(patch, octree, scratch);
    Tally(*tallies)[2] = arena_alloc(scratch, sizeof *tallies * (size_t)patch->vertex_count);
    float greatest = 0;
    for (int corner = 0; corner < patch->corner_count; corner += 3, values += 2)
        greatest = fmaxf(greatest, add_triangle(tallies, patch, &octree->grid, corner, values));
    for (int i = 0; i < patch->vertex_count; i++)
        patch->vertices[i].position += shift_of(&patch->vertices[i], tallies[i]);
    arena_rewind(scratch, before);
    return greatest;
}

Balance balance_patch(Patch *patch, const Octree *octree, Finish finish, Arena *arena,
                      Arena *scratch) {
    const Grid *grid = &octree->grid;
    ArenaMark start = arena_mark(scratch);
    int count = patch->vertex_count;
    Positions before = {ARENA_ARRAY(scratch, Vec, count), count, count};
    for (int i = 0; i < count; i++) before.items[i] = patch->vertices[i].position;
    Balance balance = {finish.moves_vertices ? centre_triangles(patch, octree, scratch) : 0};
    BoxNodes strays =
        finish.splits_strays ? correct_patch(patch, octree, &before, scratch) : (BoxNodes){0};
    LIST_EACH (box, &strays) LIST_PUSH(arena, &balance.strays, *box);
    double step = grid_decimal_step(grid);
    for (int i = 0; finish.moves_vertices && i < patch->vertex_count; i++)
        patch->vertices[i].position = quantized(patch->vertices[i].position, grid->unit, step);
    Crossings left = untangle(patch, grid, before.items, &balance, octree->pool, arena, scratch);
    balance.was_repaired = balance.tangles.count > 0;
    balance.tangles = find_sources(patch, grid, left, balance.tangles, arena);
    balance.crossing_count = left.count;
    if (left.count) balance.crossing_place = patch_position(patch, left.items->triangles[0]);
    patch_compact(patch, scratch);
    arena_rewind(scratch, start);
    return balance;
}
