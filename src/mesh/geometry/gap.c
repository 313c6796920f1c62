// The meshes show where the solids come closest, but only to within their tolerance. So from each
// pair of triangles that is about as close as the closest, points are projected onto the two true
// surfaces in turn (von Neumann's alternating projections). Only a true distance leads to the
// nearest point, so a move that brings the ends no closer is tried again with a shorter stride.
#include "mesh/geometry/gap.h"

#include "mesh/geometry/triangles.h"
#include "mesh/sample/sampler.h"

enum { MAX_STARTS = 2048, ROUNDS = 48, NEWTON_STEPS = 3 };

typedef struct {
    Vec ends[2];
    float distance;
    bool is_on_surface[2];
    float damping[2]; // At 0, an end is projected from the other end, and at 1 from where it is.
} Pair;

typedef struct {
    Arena *arena;
    Grid grid; // Around both.
    Surface *const *surfaces;
    float slack; // By how much the meshes may misjudge the gap.
    float least; // Between the meshes.
    LIST(Pair) pairs;
} Search;

static void load_triangle(const Search *search, int which, int first, Vec corners[3]) {
    const Surface *surface = search->surfaces[which];
    for (int i = 0; i < 3; i++)
        corners[i] =
            patch_position(&surface->patch, first + i) * (surface->grid.unit / search->grid.unit);
}

static bool has_vertex_inside(const Surface *surface, const Solid *other, Pool *pool,
                              Arena *arena) {
    int count = surface->patch.vertex_count;
    float(*points)[3] = arena_take(arena, sizeof *points * (size_t)count);
    float *values = ARENA_ARRAY(arena, float, count);
    for (int i = 0; i < count; i++)
        vec_store(surface->patch.vertices[i].position * surface->grid.unit, points[i]);
    field_probe(other->field, pool, points, values, count);
    for (int i = 0; i < count; i++)
        if (value_is_inside(values[i])) return true;
    return false;
}

// Keeps the nearest pair of a triangle of the first mesh with any of the second.
static void search_from(Search *search, const BoxTree *tree, int first) {
    Vec own[3], other[3];
    load_triangle(search, 0, first, own);
    BoxNode box = box_node_around(own[0], own[1], own[2], first);
    Pair best = {.distance = search->least + search->slack}, pair = {0};
    bool is_found = false;
    for (int at = 0; at < tree->count;) {
        const BoxNode *node = &tree->nodes[at];
        Vec apart = vec_max(vec_max(node->low - box.high, box.low - node->high), (Vec){0});
        at = vec_length(apart) < best.distance ? at + 1 : node->skip;
        if (node->id < 0 || vec_length(apart) >= best.distance) continue;
        load_triangle(search, 1, node->id, other);
        pair.distance = triangles_nearest_points(own, other, pair.ends);
        if (pair.distance < best.distance) best = pair, is_found = true;
    }
    if (!is_found) return;
    search->least = fminf(search->least, best.distance);
    LIST_PUSH(search->arena, &search->pairs, best);
}

static void find_pairs(Search *search) {
    int count = search->surfaces[1]->patch.corner_count / 3;
    BoxNode *leaves = ARENA_ARRAY(search->arena, BoxNode, count);
    for (int i = 0; i < count; i++) {
        Vec corners[3];
        load_triangle(search, 1, 3 * i, corners);
        leaves[i] = box_node_around(corners[0], corners[1], corners[2], 3 * i);
    }
    BoxTree tree = box_tree_new(search->arena, leaves, count);
    for (int first = 0; first < search->surfaces[0]->patch.corner_count; first += 3)
        search_from(search, &tree, first);
    int kept = 0, close_count = 0;
    LIST_EACH (pair, &search->pairs) close_count += pair->distance <= search->least + search->slack;
    int stride = close_count / MAX_STARTS + 1, seen = 0;
    LIST_EACH (pair, &search->pairs)
        if (pair->distance == search->least
                ? kept < 2 * MAX_STARTS
                : pair->distance <= search->least + search->slack && seen++ % stride == 0)
            search->pairs.items[kept++] = *pair;
    search->pairs.count = kept;
}

static void project(const Sampler *sampler, Vec *points, int count, bool *is_on_surface) {
    float *steps = SCRATCH(sampler, float, count);
    for (int i = 0; i < count; i++) steps[i] = grid_step(sampler->grid, 16);
    const Tangent *tangents = NULL;
    for (int round = 0; round < NEWTON_STEPS; round++) {
        tangents = sampler_tangents(sampler, points, steps, count);
        for (int i = 0; i < count; i++)
            if (round ? tangents[i].is_smooth : tangents[i].slope > 0)
                points[i] = tangent_foot(&tangents[i], points[i]);
    }
    const float *values = sampler_values(sampler, points, count);
    for (int i = 0; i < count; i++)
        is_on_surface[i] = fabsf(values[i]) <= 4 * sampler->grid->grain * tangents[i].slope;
}

// Moves one end of each pair. Returns false if the other end of some pair lies in its solid.
static bool move_ends(const Search *search, const Sampler *sampler, int end) {
    int count = search->pairs.count;
    Pair *pairs = search->pairs.items;
    Vec *points = SCRATCH(sampler, Vec, count);
    bool *is_on_surface = SCRATCH(sampler, bool, count);
    for (int i = 0; i < count; i++) points[i] = pairs[i].ends[!end];
    const float *values = sampler_values(sampler, points, count);
    for (int i = 0; i < count; i++) {
        if (pairs[i].is_on_surface[!end] && value_is_inside(values[i])) return false;
        points[i] += (pairs[i].ends[end] - points[i]) * pairs[i].damping[end];
    }
    project(sampler, points, count, is_on_surface);
    for (int i = 0; i < count; i++) {
        Pair *pair = &pairs[i];
        float distance = vec_length(points[i] - pair->ends[!end]), stride = 1 - pair->damping[end];
        bool is_better =
            is_on_surface[i] && (!pair->is_on_surface[end] || distance < pair->distance);
        pair->damping[end] = 1 - fminf(stride * (is_better ? 1.25F : 0.4F), 1);
        if (is_better)
            pair->ends[end] = points[i], pair->distance = distance, pair->is_on_surface[end] = true;
    }
    return true;
}

// The least distance between points that are on the true surfaces, or infinity.
static float polish(const Search *search, const Solid solids[2]) {
    Sampler samplers[2];
    Arena *scratch = arena_child(search->arena);
    for (int i = 0; i < 2; i++)
        samplers[i] = (Sampler){&search->grid, field_worker_new(solids[i].field, search->arena),
                                .tape = field_tape(solids[i].field), .scratch = scratch};
    for (int round = 0; round < ROUNDS; round++) {
        ArenaMark before = arena_mark(scratch);
        if (!move_ends(search, &samplers[round % 2], round % 2)) return 0;
        arena_rewind(scratch, before);
    }
    float least = INFINITY;
    LIST_EACH (pair, &search->pairs)
        if (pair->is_on_surface[0] && pair->is_on_surface[1]) least = fminf(least, pair->distance);
    return least;
}

double gap_between(const Solid solids[2], Surface *const surfaces[2], Pool *pool) {
    Box both = solids[0].bounds;
    box_add_box(&both, &solids[1].bounds);
    Search search = {arena_new(), grid_around(&both, (Detail){0}, false), surfaces,
                     .least = INFINITY};
    for (int i = 0; i < 2; i++)
        search.slack += surfaces[i]->grid.tolerance * surfaces[i]->grid.unit / search.grid.unit;
    double gap = 0;
    if (!has_vertex_inside(surfaces[0], &solids[1], pool, search.arena) &&
        !has_vertex_inside(surfaces[1], &solids[0], pool, search.arena)) {
        find_pairs(&search);
        float polished = polish(&search, solids);
        // A mesh keeps its tolerance at its samples, and may stray a little further between them.
        bool agrees = polished <= search.least + 2 * search.slack;
        gap = (agrees ? polished : search.least) * search.grid.unit;
    }
    arena_free(search.arena);
    // Rounding lets a gap that was drawn as 0.3 pass the test `>= 0.3`.
    double per_unit = 0.1 / grid_decimal_step(&search.grid);
    return per_unit > 1 ? rint(gap * rint(per_unit)) / rint(per_unit)
                        : rint(gap * per_unit) / per_unit;
}
