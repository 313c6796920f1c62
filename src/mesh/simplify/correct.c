// The earlier stages judge a triangle by the normals at its vertices, and miss what lies between
// them, such as a notch in a sharp edge. So each triangle is probed at its centre, at the
// middles of its edges and beside its sharp vertices. A stray edge is split, and so is the longest
// edge around another stray place.
#include "mesh/simplify/correct.h"

#include "mesh/contour/feature.h"
#include "mesh/contour/subdivide.h"

enum { MAX_ROUNDS = 6 };

// The shares of the tolerance that a probe may show. Across a sharp edge, the worst place may lie
// well away from the middle.
#define SMOOTH_SHARE 0.93F
#define SHARP_SHARE 0.6F
// The cosine between two normals of one smooth face.
#define SAME_FACE 0.85F
// The cosine between the faces of a knife edge, and how many tolerances its vertices may be off.
#define KNIFE_EDGE (-0.75F)
#define KNIFE_REACH 8
// How much further than the field says the surface is sought.
#define OVERSHOOT 1.5F
// The least cosine between a new triangle and the way that it should face.
#define UNFOLDED 0.3F
// Each half of an edge must be shorter than this share of it.
#define PROGRESS 0.9F

typedef struct {
    int corner;    // Where the edge to be split starts.
    float limit;   // The field's value at the tolerance.
    float share;   // Of that, from which the edge is split.
    bool is_inner; // It lies within the triangle.
} Probe;

typedef LIST(Probe) Probes;

typedef struct {
    Patch *patch;
    const Octree *octree;
    Arena *scratch;
    Probes probes;
    Positions places; // For each probe.
} Round;

// There is no limit where detail was not followed.
static Probe probe_between(const Grid *grid, const Vertex *a, const Vertex *b, int corner) {
    Vec own = vertex_normal_near(a, b->normals[0]), other = vertex_normal_near(b, own);
    if (vec_square(own) == 0 || vec_square(other) == 0) return (Probe){corner, INFINITY, 1};
    bool is_smooth = (a->rank && b->rank) || vec_dot(own, other) > SAME_FACE;
    return (Probe){corner, grid->tolerance * fminf(a->slope, b->slope),
                   is_smooth ? SMOOTH_SHARE : SHARP_SHARE};
}

static void add_probe(Round *round, Probe probe, Vec place) {
    LIST_PUSH(round->scratch, &round->probes, probe);
    LIST_PUSH(round->scratch, &round->places, place);
}

// Near a crease the worst place is often no middle, as where a step that tapers away was lost.
static void probe_beside(Round *round, Probe probe, int corner) {
    static const float shares[][2] = {{0.1F, 0.1F}, {0.25F, 0}, {0, 0.25F}, {0.22F, 0.22F}};
    Vec at = patch_position(round->patch, corner),
        to_next = patch_position(round->patch, corner_next(corner)) - at,
        to_previous = patch_position(round->patch, corner_previous(corner)) - at;
    for (int i = 0; i < COUNT_OF(shares); i++)
        add_probe(round, probe, at + to_next * shares[i][0] + to_previous * shares[i][1]);
}

static void probe_triangle(Round *round, int first) {
    const Patch *patch = round->patch;
    const Grid *grid = &round->octree->grid;
    Probe centre = {first, INFINITY, 1};
    float longest = 0;
    Vec sum = {0};
    for (int corner = first; corner < first + 3; corner++) {
        int from = patch->corners[corner], to = patch->corners[corner_next(corner)];
        const Vertex *a = &patch->vertices[from], *b = &patch->vertices[to];
        float square = vec_square(b->position - a->position);
        sum += a->position;
        if (square < grid->tolerance * grid->tolerance) continue;
        Probe probe = probe_between(grid, a, b, corner);
        if (square > longest) longest = square, centre = probe;
        if (from < to) add_probe(round, probe, (a->position + b->position) / 2);
    }
    centre.is_inner = true;
    add_probe(round, centre, sum / 3);
    for (int corner = first; corner < first + 3; corner++)
        if (patch_vertex(patch, corner)->rank != RANK_SMOOTH) probe_beside(round, centre, corner);
}

static bool is_chosen(const Patch *patch, const EdgeMap *chosen, int corner) {
    return edge_map_get(chosen, patch->corners[corner], patch->corners[corner_next(corner)]) !=
           NO_EDGE;
}

// Keeps one probe for each edge that should be split, and moves it to the edge's middle. A stray
// place within a triangle waits until its edges are right.
static void keep_strays(Round *round, const float *values) {
    const Patch *patch = round->patch;
    EdgeMap chosen = edge_map_new(round->scratch, patch->vertex_count);
    Round all = *round;
    round->probes = (Probes){0}, round->places = (Positions){0};
    for (int is_inner = 0; is_inner < 2; is_inner++)
        LIST_EACH (probe, &all.probes) {
            int corner = probe->corner, next = corner_next(corner);
            if (probe->is_inner != is_inner ||
                !(fabsf(values[probe - all.probes.items]) > probe->share * probe->limit) ||
                is_chosen(patch, &chosen, corner) ||
                (is_inner && (is_chosen(patch, &chosen, next) ||
                              is_chosen(patch, &chosen, corner_previous(corner)))))
                continue;
            edge_map_add(round->scratch, &chosen, patch->corners[corner], patch->corners[next], 0);
            add_probe(round, *probe,
                      (patch_position(patch, corner) + patch_position(patch, next)) / 2);
        }
}

// From the middle of an edge to where the surface should be: the crease that the edge cuts off, or
// else straight down the gradient.
static Vec way_to_surface(const Patch *patch, int corner, const Tangent *tangent) {
    const Vertex *a = &patch->vertices[patch->corners[corner]],
                 *b = &patch->vertices[patch->corners[corner_next(corner)]];
    Vec first = vertex_normal_near(a, b->normals[0]), second = vertex_normal_near(b, first);
    Vec half = (b->position - a->position) / 2, straight = tangent_foot(tangent, (Vec){0});
    if (fabsf(vec_dot(first, second)) > SAME_FACE) return straight;
    Vec way = way_to_crease(first, -vec_dot(half, first), second, vec_dot(half, second));
    return vec_dot(way, straight) > 0 ? way : straight;
}

// Keeps the probes that find their own sheet of the surface.
static const SurfacePoint *find_surface(Round *round) {
    const Sampler *sampler = round->octree->samplers;
    int count = round->probes.count, kept = 0;
    const Vec *places = round->places.items;
    float *steps = SCRATCH(sampler, float, count);
    for (int i = 0; i < count; i++) steps[i] = grid_step(sampler->grid, 0);
    const Tangent *tangents = sampler_tangents(sampler, places, steps, count);
    Vec *ends = SCRATCH(sampler, Vec, count);
    for (int i = 0; i < count; i++) {
        Vec way = way_to_surface(round->patch, round->probes.items[i].corner, &tangents[i]);
        ends[i] = places[i] + way * OVERSHOOT + vec_unit(way) * steps[i];
    }
    const float *values = sampler_values(sampler, ends, count);
    Bracket *brackets = SCRATCH(sampler, Bracket, count);
    for (int i = 0; i < count; i++) {
        Probe probe = round->probes.items[i];
        Vec along = patch_position(round->patch, probe.corner) - places[i];
        if (value_is_inside(values[i]) == value_is_inside(tangents[i].value) ||
            !(fabsf(tangents[i].value) < tangents[i].slope * vec_length(along)) ||
            vec_dot(tangents[i].normal, patch_normal(round->patch, probe.corner)) < -0.5F)
            continue;
        round->probes.items[kept] = probe;
        brackets[kept++] = bracket_between(places[i], tangents[i].value, ends[i], values[i]);
    }
    return roots_describe(sampler, brackets, round->probes.count = kept);
}

// Whether the two halves of a triangle are smaller and face its way, if an edge is split at a
// point.
static bool stays_unfolded(const Patch *patch, int corner, const SurfacePoint *point) {
    Vec from = patch_position(patch, corner) - point->position,
        to = patch_position(patch, corner_next(corner)) - point->position,
        apex = patch_position(patch, corner_previous(corner)) - point->position;
    Vec normal = vec_unit(patch_normal(patch, corner) + point->normal);
    return fmaxf(vec_length(from), vec_length(to)) < PROGRESS * vec_length(to - from) &&
           vec_dot(vec_unit(vec_cross(to, apex)), normal) > UNFOLDED &&
           vec_dot(vec_unit(vec_cross(apex, from)), normal) > UNFOLDED;
}

static const bool *find_folds(const Round *round, const SurfacePoint *points) {
    const Patch *patch = round->patch;
    bool *folds = ARENA_ARRAY(round->scratch, bool, round->probes.count);
    EdgeMap numbers = edge_map_new(round->scratch, patch->vertex_count);
    for (int i = 0; i < round->probes.count; i++) {
        int corner = round->probes.items[i].corner;
        edge_map_add(round->scratch, &numbers, patch->corners[corner],
                     patch->corners[corner_next(corner)], i);
    }
    for (int corner = 0; round->probes.count && corner < patch->corner_count; corner++) {
        int i = edge_map_get(&numbers, patch->corners[corner], patch->corners[corner_next(corner)]);
        if (i != NO_EDGE) folds[i] |= !stays_unfolded(patch, corner, &points[i]);
    }
    return folds;
}

static void split_strays(Round *round, Positions *origins, Arena *arena) {
    Patch *patch = round->patch;
    const SurfacePoint *points = find_surface(round);
    const bool *folds = find_folds(round, points);
    int count = round->probes.count;
    patch_reserve(patch, patch->vertex_count + count, patch->corner_count + 6 * count);
    EdgeMap middles = edge_map_new(round->scratch, patch->vertex_count + count);
    for (int i = 0; i < count; i++) {
        if (folds[i]) continue;
        int corner = round->probes.items[i].corner;
        int from = patch->corners[corner], to = patch->corners[corner_next(corner)];
        const Vertex *a = &patch->vertices[from], *b = &patch->vertices[to];
        Vertex middle = vertex_of(&points[i], key_between(a->key, b->key), 0);
        middle.attributes = a->attributes;
        edge_map_add(round->scratch, &middles, from, to, patch->vertex_count);
        patch->vertices[patch->vertex_count++] = middle;
        LIST_PUSH(arena, origins, (origins->items[from] + origins->items[to]) / 2);
    }
    subdivide_triangles(patch, &middles);
}

// The triangles that have a vertex from `newest` on, or one that is marked.
static const float *probe_patch(Round *round, const bool *is_marked, int newest) {
    // Growing these lists would cost more than filling them.
    int room = newest ? 0 : round->patch->corner_count * 3 / 2;
    round->probes = (Probes){arena_take(round->scratch, sizeof(Probe) * (size_t)room), 0, room};
    round->places = (Positions){arena_take(round->scratch, sizeof(Vec) * (size_t)room), 0, room};
    for (int first = 0; first < round->patch->corner_count; first += 3) {
        bool is_wanted = false;
        for (const int *at = round->patch->corners + first; at < round->patch->corners + first + 3;
             at++)
            is_wanted |= *at >= newest || is_marked[*at];
        if (is_wanted) probe_triangle(round, first);
    }
    return octree_values(round->octree, round->places.items, round->places.count, round->scratch);
}

static BoxNodes find_strays(const Round *round, const float *values, Arena *arena) {
    BoxNodes strays = {0};
    for (int i = 0; i < round->probes.count; i++) {
        Vec place = round->places.items[i], reach = round->octree->grid.tolerance * (Vec){1, 1, 1};
        if (fabsf(values[i]) > round->probes.items[i].limit)
            LIST_PUSH(arena, &strays, (BoxNode){place - reach, place + reach});
    }
    return strays;
}

// The faces of a knife edge place it poorly, but a vertex that is past it has a gradient back to
// it.
static void settle_knife_edges(Patch *patch, const Sampler *sampler) {
    float step = grid_step(sampler->grid, 0);
    for (int i = 0; i < patch->vertex_count; i++) {
        Vertex *vertex = &patch->vertices[i];
        if (vertex->rank != RANK_CREASE ||
            vec_dot(vertex->normals[0], vertex->normals[1]) > KNIFE_EDGE)
            continue;
        ArenaMark before = arena_mark(sampler->scratch);
        const Tangent *tangent = sampler_tangents(sampler, &vertex->position, &step, 1);
        if (tangent->is_smooth &&
            fabsf(tangent->value) < KNIFE_REACH * sampler->grid->tolerance * tangent->slope)
            vertex->position = tangent_foot(tangent, vertex->position);
        arena_rewind(sampler->scratch, before);
    }
}

// The first round probes all triangles, and the others only those at an edge that was stray.
BoxNodes correct_patch(Patch *patch, const Octree *octree, Positions *origins, Arena *arena) {
    Arena *scratch = octree->samplers->scratch;
    settle_knife_edges(patch, octree->samplers);
    const bool *was_stray = ARENA_ARRAY(arena, bool, 1);
    for (int number = 0, newest = 0;; number++) {
        ArenaMark before = arena_mark(scratch);
        Round round = {patch, octree, scratch};
        const float *values = probe_patch(&round, was_stray, newest);
        if (number == MAX_ROUNDS || newest == patch->vertex_count) {
            BoxNodes strays = find_strays(&round, values, arena);
            arena_rewind(scratch, before);
            return strays;
        }
        keep_strays(&round, values);
        bool *is_stray = ARENA_ARRAY(arena, bool, newest = patch->vertex_count);
        LIST_EACH (probe, &round.probes) is_stray[patch->corners[probe->corner]] = true;
        was_stray = is_stray;
        split_strays(&round, origins, arena);
        arena_rewind(scratch, before);
    }
}
