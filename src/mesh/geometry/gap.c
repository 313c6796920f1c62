// The meshes show where the solids come closest, but only to within their tolerance. So from each
// pair of triangles that is about as close as the closest, points are projected onto the two true
// surfaces in turn (von Neumann's alternating projections).
#include "mesh/geometry/gap.h"

#include "mesh/geometry/triangles.h"
#include "mesh/sample/sampler.h"

enum { MAX_STARTS = 2048, ROUNDS = 40 };

typedef struct {
    Vec ends[2];
    float distance;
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
    Pair best = {.distance = search->least + search->slack}, pair;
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

// Two steps of Newton's method. Returns the field at the points where they were.
static const Tangent *project(const Sampler *sampler, Vec *points, const float *steps, int count) {
    const Tangent *first = sampler_tangents(sampler, points, steps, count);
    for (int i = 0; i < count; i++)
        if (first[i].slope > 0) points[i] = tangent_foot(&first[i], points[i]);
    const Tangent *second = sampler_tangents(sampler, points, steps, count);
    for (int i = 0; i < count; i++)
        if (second[i].is_smooth) points[i] = tangent_foot(&second[i], points[i]);
    return first;
}

// The least distance between points that are on the true surfaces, or infinity.
static float polish(const Search *search, const Solid solids[2]) {
    int count = search->pairs.count;
    Sampler samplers[2];
    for (int i = 0; i < 2; i++)
        samplers[i] = (Sampler){&search->grid, field_worker_new(solids[i].field, search->arena),
                                .tape = field_tape(solids[i].field), .scratch = search->arena};
    Vec *points = ARENA_ARRAY(search->arena, Vec, count),
        *before = ARENA_ARRAY(search->arena, Vec, count);
    bool *was_on_surface = ARENA_ARRAY(search->arena, bool, count);
    float *steps = ARENA_ARRAY(search->arena, float, count), least = INFINITY;
    for (int i = 0; i < count; i++)
        points[i] = search->pairs.items[i].ends[0], steps[i] = grid_step(&search->grid, 16);
    for (int round = 0; round < ROUNDS; round++) {
        const Sampler *sampler = &samplers[round % 2];
        memcpy(before, points, sizeof *points * (size_t)count);
        const Tangent *tangents = project(sampler, points, steps, count);
        const float *values = sampler_values(sampler, points, count);
        for (int i = 0; i < count; i++) {
            bool is_on_surface = fabsf(values[i]) <= 4 * search->grid.grain * tangents[i].slope;
            if (was_on_surface[i] && value_is_inside(tangents[i].value)) return 0;
            if (was_on_surface[i] && is_on_surface)
                least = fminf(least, vec_length(points[i] - before[i]));
            was_on_surface[i] = is_on_surface;
        }
    }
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
        gap =
            (polished <= search.least + search.slack ? polished : search.least) * search.grid.unit;
    }
    arena_free(search.arena);
    // Rounding lets a gap that was drawn as 0.3 pass the test `>= 0.3`.
    double per_unit = 0.1 / grid_decimal_step(&search.grid);
    return per_unit > 1 ? rint(gap * rint(per_unit)) / rint(per_unit)
                        : rint(gap * per_unit) / per_unit;
}
