// Near any corner the surface is a cone, so the triangles around it can be replaced by a fan from
// its apex. As in Bowyer and Watson's insertion (1981), a hole grows until the apex sees all of its
// rim. Only *radial* vertices may go, whose planes run through the apex. So nothing that is real is
// lost, and the fan is a disc whatever it replaces.
#include "mesh/contour/fan.h"

#include "mesh/simplify/rings.h"

// The cosine between a triangle and the face that it lies on.
#define ON_FACE 0.95F
// The sine of the angle by which a curved face's plane may miss the apex.
#define RADIAL_SINE 0.1F

typedef enum { GROWTH_DONE, GROWTH_AT_SEAM, GROWTH_BLOCKED } Growth;

typedef struct {
    int from, to;
} Edge;

struct Fanner {
    Patch *patch;
    const Sampler *sampler;
    Arena *arena;
    Rings rings;
    const Vertex *apex;
    LIST(int) hole; // The first corners of its triangles.
    LIST(Edge) rim;
    int number;            // Of the hole.
    int *hole_of, *rim_of; // For each triangle and each vertex, the last number that had it.
    int *along_rim;        // For each vertex of the rim, the next.
    int first_apex, next_apex, spare; // Vertices and corners that are set aside for the fans.
};

// A corner may have more faces than normals, so it cannot tell.
static bool has_face(const Vertex *vertex, Vec normal) {
    return vertex->rank == RANK_CORNER ||
           vec_dot(vertex_normal_near(vertex, normal), normal) > ON_FACE;
}

bool triangle_is_ragged(const Patch *patch, int first) {
    Vec normal = vec_unit(patch_area(patch, first));
    for (int corner = first; corner < first + 3; corner++)
        if (!has_face(patch_vertex(patch, corner), normal)) return true;
    return false;
}

static bool meets_apex(const Fanner *fanner, const Vertex *vertex, Vec normal) {
    Vec way = vertex->position - fanner->apex->position;
    float miss = fabsf(vec_dot(way, normal)) - vertex->miss;
    return miss < fanner->apex->tolerance &&
           miss < RADIAL_SINE * vec_length(way) + fanner->sampler->grid->cell / 4;
}

static bool is_radial(const Fanner *fanner, const Vertex *vertex) {
    for (int i = 0; i <= vertex->rank; i++)
        if (!meets_apex(fanner, vertex, vertex->normals[i])) return false;
    return true;
}

static bool has_radial_vertices(const Fanner *fanner, int first) {
    for (int corner = first; corner < first + 3; corner++) {
        const Vertex *vertex = patch_vertex(fanner->patch, corner);
        if (vertex->rank != RANK_CORNER && !is_radial(fanner, vertex)) return false;
    }
    return true;
}

static bool is_on_cone(const Fanner *fanner, int first) {
    return has_radial_vertices(fanner, first) ||
           (!triangle_is_ragged(fanner->patch, first) &&
            meets_apex(fanner, patch_vertex(fanner->patch, first),
                       vec_unit(patch_area(fanner->patch, first))));
}

// Whether the triangle from the apex to an edge would lie on the surface, and face outwards.
static bool sees_edge(const Fanner *fanner, int corner) {
    const Patch *patch = fanner->patch;
    const Vertex *ends[2] = {patch_vertex(patch, corner), patch_vertex(patch, corner_next(corner))};
    Vec a = ends[0]->position - fanner->apex->position,
        b = ends[1]->position - fanner->apex->position, area = vec_cross(a, b);
    if (!(vec_length(area) >
          fanner->sampler->grid->thinnest / 2 * fmaxf(vec_length(a), vec_length(b))))
        return false;
    Vec normal = vec_unit(area);
    if (ends[0]->rank == RANK_CORNER && ends[1]->rank == RANK_CORNER)
        return vec_dot(normal, patch_normal(patch, corner)) > ON_FACE;
    for (int i = 0; i < 2; i++)
        if (!has_face(ends[i], normal) ||
            (ends[i]->rank != RANK_CORNER &&
             !meets_apex(fanner, ends[i], vertex_normal_near(ends[i], normal))))
            return false;
    return true;
}

// Where the triangles of the next corner begin, the hole ends at an edge that it does not quite
// see. That leaves a ragged triangle to the other corner's fan.
static bool may_end_at(const Fanner *fanner, int corner) {
    const Patch *patch = fanner->patch;
    Vec along = patch_position(patch, corner_next(corner)) - patch_position(patch, corner);
    return vec_length(along) < 2 * fanner->sampler->grid->cell;
}

// The first corner of the triangle beyond an edge, or NO_CORNER at the seam.
static int beyond(const Fanner *fanner, int corner) {
    const int *corners = fanner->patch->corners;
    int twin = rings_find_edge(&fanner->rings, corners[corner_next(corner)], corners[corner]);
    return twin == NO_CORNER ? NO_CORNER : twin - twin % 3;
}

static bool is_in_hole(const Fanner *fanner, int first) {
    return first != NO_CORNER && fanner->hole_of[first / 3] == fanner->number;
}

static void add_to_hole(Fanner *fanner, int first) {
    fanner->hole_of[first / 3] = fanner->number;
    LIST_PUSH(fanner->arena, &fanner->hole, first);
}

static Growth grow_hole(Fanner *fanner, int seed) {
    Growth growth = GROWTH_DONE;
    fanner->number++;
    fanner->hole.count = 0;
    add_to_hole(fanner, seed);
    for (int i = 0; i < 3 * fanner->hole.count; i++) {
        int corner = fanner->hole.items[i / 3] + i % 3, next = beyond(fanner, corner);
        if (sampler_is_at_tangle(fanner->sampler, fanner->apex->position,
                                 patch_position(fanner->patch, corner)))
            return GROWTH_BLOCKED;
        if (is_in_hole(fanner, next)) continue;
        if (sees_edge(fanner, corner) &&
            (next == NO_CORNER || !triangle_is_ragged(fanner->patch, next) ||
             !has_radial_vertices(fanner, next)))
            continue;
        if (next == NO_CORNER)
            growth = GROWTH_AT_SEAM;
        else if (is_on_cone(fanner, next))
            add_to_hole(fanner, next);
        else if (!may_end_at(fanner, corner))
            return GROWTH_BLOCKED;
    }
    return growth;
}

// Returns whether the rim is one simple loop, or nothing, as around a crumb.
static bool find_rim(Fanner *fanner) {
    const int *corners = fanner->patch->corners;
    fanner->rim.count = 0;
    for (int i = 0; i < 3 * fanner->hole.count; i++) {
        int corner = fanner->hole.items[i / 3] + i % 3, from = corners[corner];
        if (is_in_hole(fanner, beyond(fanner, corner))) continue;
        if (fanner->rim_of[from] == fanner->number) return false;
        fanner->rim_of[from] = fanner->number;
        fanner->along_rim[from] = corners[corner_next(corner)];
        LIST_PUSH(fanner->arena, &fanner->rim, (Edge){from, fanner->along_rim[from]});
    }
    if (fanner->rim.count == 0) return true;
    int length = 1;
    for (int at = fanner->rim.items->to; at != fanner->rim.items->from; at = fanner->along_rim[at])
        length++;
    return length == fanner->rim.count;
}

static bool loses_nothing(const Fanner *fanner) {
    for (int i = 0; i < 3 * fanner->hole.count; i++) {
        int vertex = fanner->patch->corners[fanner->hole.items[i / 3] + i % 3];
        if (fanner->rim_of[vertex] != fanner->number &&
            !is_radial(fanner, &fanner->patch->vertices[vertex]))
            return false;
    }
    return true;
}

// A fan has at most two triangles more than its hole, which go to `spare`.
static void fill_hole(Fanner *fanner) {
    Patch *patch = fanner->patch;
    int apex = fanner->next_apex++, spare = fanner->spare;
    fanner->spare += 6;
    patch->vertices[apex] = *fanner->apex;
    for (int i = 0; i < 3 * fanner->hole.count; i++)
        patch->corners[fanner->hole.items[i / 3] + i % 3] = NO_VERTEX;
    LIST_EACH (edge, &fanner->rim) rings_drop_removed(&fanner->rings, edge->from);
    LIST_PUSH(fanner->arena, &fanner->hole, spare);
    LIST_PUSH(fanner->arena, &fanner->hole, spare + 3);
    const int *first = fanner->hole.items;
    LIST_EACH (edge, &fanner->rim) {
        rings_attach(&fanner->rings, *first, apex);
        rings_attach(&fanner->rings, *first + 1, edge->from);
        rings_attach(&fanner->rings, *first++ + 2, edge->to);
        patch->vertices[edge->from].is_fresh = true;
    }
}

// A vertex on a crease may lie a little off its faces. So a face that is flat is placed by a smooth
// vertex in the hole.
static void settle_apex(const Fanner *fanner, Guess *guess) {
    for (int i = 0; i < 3 * fanner->hole.count; i++) {
        const Vertex *vertex = patch_vertex(fanner->patch, fanner->hole.items[i / 3] + i % 3);
        for (Plane *plane = guess->planes; !vertex->rank && plane < guess->planes + 3; plane++)
            if (vec_length(vertex->normals[0] - plane->normal) < 4 * vertex->noise &&
                vec_length(vertex->position - guess->vertex.position) < 2 * guess->reach &&
                fabsf(vec_dot(vertex->position - plane->position, plane->normal)) <
                    vertex->tolerance)
                plane->position = vertex->position;
    }
    float weight;
    Vec way = planes_meet(guess->planes, guess->vertex.position, &weight);
    guess->vertex.position += way / weight;
}

static void pin_hole(const Fanner *fanner) {
    Patch *patch = fanner->patch;
    for (int i = 0; i < 3 * fanner->hole.count; i++)
        patch->vertices[patch->corners[fanner->hole.items[i / 3] + i % 3]].is_pinned = true;
}

Fanner *fanner_new(const Sampler *sampler, Patch *patch, int count) {
    Arena *arena = sampler->scratch;
    Fanner *fanner = ARENA_NEW(arena, Fanner);
    *fanner = (Fanner){patch,
                       sampler,
                       arena,
                       .first_apex = patch->vertex_count,
                       .next_apex = patch->vertex_count,
                       .spare = patch->corner_count};
    patch_reserve(patch, patch->vertex_count += count, patch->corner_count + 6 * count);
    for (int i = 0; i < 6 * count; i++) patch->corners[patch->corner_count++] = NO_VERTEX;
    fanner->rings = rings_new(patch, arena);
    fanner->hole_of = ARENA_ARRAY(arena, int, patch->corner_count / 3);
    fanner->rim_of = ARENA_ARRAY(arena, int, patch->vertex_count);
    fanner->along_rim = ARENA_ARRAY(arena, int, patch->vertex_count);
    return fanner;
}

void fanner_add(Fanner *fanner, Guess *guess, int seed) {
    int vertex = fanner->patch->corners[seed];
    fanner->apex = &guess->vertex;
    if (vertex == NO_VERTEX || vertex >= fanner->first_apex || !has_radial_vertices(fanner, seed))
        return;
    grow_hole(fanner, seed); // Only to find vertices that place the apex better.
    settle_apex(fanner, guess);
    Growth growth = grow_hole(fanner, seed);
    if (growth == GROWTH_AT_SEAM) pin_hole(fanner);
    if (growth == GROWTH_DONE && find_rim(fanner) && loses_nothing(fanner)) fill_hole(fanner);
}
