// A triangle is judged against the true surface, by the normals at its vertices, so errors do not
// add up from one collapse to the next. It must be within the tolerance and within an angle of the
// surface. The angle keeps holes, pins and letters that are smaller than the tolerance. Flat faces
// pass at any size, and a box ends as twelve triangles.
//
// Some triangles start out beyond these limits. A collapse may not add to the excess over either.
#include "mesh/simplify/simplify.h"

#include "mesh/geometry/triangles.h"
#include "mesh/simplify/collapse.h"

// Under a quadratic surface, a triangle sags by at most this share of the height of one vertex over
// the tangent plane at another. An edge sags by a quarter, and the centre by an eighteenth of the
// sum of all six heights, which cancel on a saddle.
#define SAG_SHARE (1 / 3.0F)
#define EDGE_SHARE 0.25F
#define CENTRE_SHARE (1 / 18.0F)
// Of the tolerance, the rest is left for the error in the vertices.
#define TOLERANCE_SHARE 0.9F
// The excess of a triangle that is too thin to have a normal.
#define SLIVER_EXCESS 0.1F
// Cosines: between a triangle and the vertex that it replaces, and between two normals of one face
// or of one plane.
#define SAME_WAY 0.7F
#define SAME_FACE 0.9F
#define SAME_PLANE 0.995F
// An edge shorter than this share of the pattern's cell may go whatever its colours.
#define SHORT_EDGE 0.25F

typedef struct {
    const Grid *grid;
    float pattern_cell;
} Limits;

typedef struct {
    float sag, angle;
    float hub_distance; // From the removed vertex to the triangle's plane.
} Excess;

static float greater(float a, float b) {
    return a > b ? a : b;
}

// A corner may have more faces than normals, and those were taken close to its creases. So one that
// lies in the hub's tangent plane takes the hub's normal.
static Vec corner_normal(const Grid *grid, const Vertex *hub, const Vertex *corner, Vec direction) {
    Vec normal = vertex_normal_near(hub, direction), way = corner->position - hub->position;
    float allowed = hub->noise * vec_length(way) + fmaxf(grid->thinnest / 2, hub->tolerance / 16);
    return fabsf(vec_dot(way, normal)) < fminf(allowed, hub->tolerance / 2)
               ? normal
               : vertex_normal_near(corner, direction);
}

// Of the triangle with the vertices `apex`, a spoke's tip and its next. `at` is where `apex` lies.
static Excess excess_of(const Grid *grid, const Star *star, const Spoke *spoke, const Vertex *apex,
                        Vec at) {
    const Vertex *corners[3] = {apex, &star->patch->vertices[spoke->tip],
                                &star->patch->vertices[spoke->next]};
    Vec sides[4] = {at - spoke->to_next, spoke->to_tip - at, spoke->to_next - spoke->to_tip};
    sides[3] = sides[0];
    Vec area = vec_cross(sides[1], sides[2]);
    float longest =
        sqrtf(greater(greater(vec_square(sides[0]), vec_square(sides[1])), vec_square(sides[2])));
    float size = vec_length(area), height = 0, sum = 0, noise = 0, tolerance = 0, cosine = 1;
    bool is_sliver = size <= grid->thinnest / 2 * longest;
    Vec normal = is_sliver ? star->hub->normals[0] : area * (1 / size);
    for (int i = 0; i < 3; i++) {
        const Vertex *vertex = corners[i];
        Vec own = vertex->rank == RANK_CORNER ? corner_normal(grid, star->hub, vertex, normal)
                                              : vertex_normal_near(vertex, normal);
        float agreement = vec_dot(own, normal);
        tolerance = greater(tolerance, vertex->tolerance);
        if (agreement == 0 && vec_square(own) == 0) continue;
        cosine = agreement < cosine ? agreement : cosine;
        float behind = vec_dot(own, sides[i]), ahead = vec_dot(own, sides[i + 1]);
        height = greater(height, greater(fabsf(behind), fabsf(ahead)) - vertex->noise * longest);
        sum += ahead - behind, noise += 2 * vertex->noise * longest;
    }
    float sag = greater(height * EDGE_SHARE, (fabsf(sum) - noise) * CENTRE_SHARE);
    Excess excess = {greater(sag / (TOLERANCE_SHARE * tolerance) - 1, 0), SLIVER_EXCESS, INFINITY};
    if (is_sliver) return excess;
    Vec hub_normal = vertex_normal_near(star->hub, normal);
    excess.angle = greater(grid->min_cosine - cosine, 0) +
                   greater(SAME_WAY * vec_square(hub_normal) - vec_dot(hub_normal, normal), 0);
    excess.hub_distance = fabsf(vec_dot(at, normal));
    return excess;
}

static Excess excess_around(const Grid *grid, const Star *star) {
    Excess sum = {0};
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        Excess excess = excess_of(grid, star, spoke, star->hub, (Vec){0});
        sum.sag += excess.sag, sum.angle += excess.angle;
    }
    return sum;
}

// Where the field gives no normal, only the volume that a triangle sweeps tells how far it moves.
static bool sweeps_little(const Star *star, const Spoke *spoke, Vec target) {
    Vec before = vec_cross(spoke->to_tip, spoke->to_next);
    Vec after = vec_cross(spoke->to_tip - target, spoke->to_next - target);
    float swept = 4 * vec_dot(target, before) / star->hub->tolerance;
    return swept * swept <= greater(vec_square(before), vec_square(after)) &&
           vec_dot(vec_unit(before), vec_unit(after)) > SAME_FACE;
}

// Whether the target lies on both faces of a hub that is on a crease.
static bool shares_faces(const Vertex *hub, const Vertex *target, Vec edge) {
    if (hub->rank != RANK_CREASE) return true;
    float length = vec_length(edge), tolerance = greater(hub->tolerance, target->tolerance);
    for (int i = 0; i <= hub->rank; i++) {
        Vec normal = hub->normals[i];
        if (fabsf(vec_dot(normal, edge)) > tolerance / SAG_SHARE + hub->noise * length)
            return false;
        // A corner may have more faces than normals, but not two that are back to back.
        if (vec_dot(vertex_normal_near(target, normal), normal) < SAME_WAY &&
            (target->rank == RANK_CREASE ||
             vec_dot(vertex_normal_near(target, -normal), normal) < -SAME_FACE))
            return false;
    }
    return true;
}

// `allowed` is the star's own excess, which is worked out when first needed.
static bool keeps_shape(const Grid *grid, const Star *star, const Spoke *edge, Excess *allowed) {
    const Vertex *hub = star->hub, *target = &star->patch->vertices[edge->tip];
    if (vec_square(edge->to_tip) < grid->thinnest * grid->thinnest / 4)
        return target->rank >= hub->rank;
    if (!shares_faces(hub, target, edge->to_tip)) return false;
    Excess sum = {0, 0, INFINITY};
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        if (!spoke_survives(spoke, edge)) continue;
        if (vec_square(hub->normals[0]) == 0 && !sweeps_little(star, spoke, edge->to_tip))
            return false;
        Excess excess = excess_of(grid, star, spoke, target, edge->to_tip);
        sum.sag += excess.sag, sum.angle += excess.angle;
        if (excess.hub_distance < sum.hub_distance) sum.hub_distance = excess.hub_distance;
        if (excess.sag + excess.angle == 0) continue;
        if (target->rank < hub->rank) return false;
        if (allowed->sag < 0) *allowed = excess_around(grid, star);
        if (sum.sag > allowed->sag || sum.angle > allowed->angle) return false;
    }
    return sum.hub_distance <= TOLERANCE_SHARE * greater(hub->tolerance, target->tolerance) ||
           sum.hub_distance == INFINITY;
}

static Contrast contrast_around(const Star *star) {
    Contrast greatest = CONTRAST_NONE;
    for (int i = 0; star->patch->has_attributes && i < star->count; i++) {
        Contrast contrast = attributes_contrast(
            &star->hub->attributes, &star->patch->vertices[star->spokes[i].tip].attributes);
        if (contrast > greatest) greatest = contrast;
    }
    return greatest;
}

// Whether the colours stay as they were where a triangle's corner goes from the hub to the target.
static bool stretches_along_ramp(const Star *star, const Spoke *spoke, const Spoke *edge) {
    Vec target = edge->to_tip, after = vec_cross(spoke->to_tip - target, spoke->to_next - target);
    Vec before = vec_cross(spoke->to_tip, spoke->to_next);
    Vec larger = vec_square(after) > vec_square(before) ? after : before;
    Vec unit = larger / vec_square(larger);
    const Vertex *vertices = star->patch->vertices;
    return attributes_is_ramp(
        (const Attributes *[]){&vertices[edge->tip].attributes, &star->hub->attributes,
                               &vertices[spoke->tip].attributes, &vertices[spoke->next].attributes},
        (float[]){-vec_dot(before, unit), vec_dot(after, unit),
                  vec_dot(vec_cross(target, spoke->to_next), unit),
                  vec_dot(vec_cross(spoke->to_tip, target), unit)});
}

static bool keeps_colors(const Limits *limits, const Star *star, const Spoke *edge,
                         Contrast contrast) {
    if (contrast == CONTRAST_NONE || vec_length(edge->to_tip) < SHORT_EDGE * limits->pattern_cell)
        return true;
    if (contrast == CONTRAST_STRONG) return false;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++)
        if (spoke_survives(spoke, edge) && !stretches_along_ramp(star, spoke, edge)) return false;
    return true;
}

// The planes of its faces would not stop a crease from wearing away at its end, nor the rim of a
// wall that is too thin to have creases.
static bool is_on_rim(const Star *star) {
    if (star->hub->rank != RANK_SMOOTH) return true;
    Vec normal = star->hub->normals[0];
    for (int i = 0; i < star->count; i++)
        if (vec_dot(vertex_normal_near(&star->patch->vertices[star->spokes[i].tip], normal),
                    normal) < -0.5F)
            return true;
    return false;
}

// A corner only goes where that leaves its faces as they are, as when it was found twice.
static bool still_covers_hub(const Grid *grid, const Star *star, const Spoke *edge) {
    const Vertex *hub = star->hub;
    float limit = TOLERANCE_SHARE * (hub->rank == RANK_SMOOTH ? grid->tolerance : hub->tolerance);
    if (hub->rank == RANK_CORNER) limit = fminf(limit, grid->cell) / 4;
    if (vec_length(edge->to_tip) < limit) return true;
    bool covers = false;
    for (const Spoke *spoke = star->spokes; spoke < star->spokes + star->count; spoke++) {
        if (!spoke_survives(spoke, edge)) continue;
        Vec corners[3] = {edge->to_tip, spoke->to_tip, spoke->to_next};
        covers = covers || vec_length(triangle_nearest_point(corners, (Vec){0})) < limit;
        if (hub->rank != RANK_CORNER) continue;
        Vec normal = vec_unit(vec_cross(corners[1] - corners[0], corners[2] - corners[0]));
        if (vec_dot(vertex_normal_near(hub, normal), normal) < SAME_PLANE) return false;
    }
    return covers;
}

static const Spoke *choose_shortest(void *context, const Collapser *collapser, Star *star) {
    const Limits *limits = context;
    Contrast contrast = contrast_around(star);
    Excess allowed = {-1};
    bool is_rim = is_on_rim(star);
    for (const Spoke *edge; (edge = star_take_cheapest(star));)
        if (keeps_colors(limits, star, edge, contrast) &&
            keeps_shape(limits->grid, star, edge, &allowed) &&
            (!is_rim || still_covers_hub(limits->grid, star, edge)) &&
            collapse_is_safe(collapser, star, edge))
            return edge;
    return NULL;
}

// Vertices beside a seam that has closed may have been held by it, and so may those along a crease.
static void spread_freshness(Patch *patch, Arena *scratch) {
    bool *is_near = ARENA_ARRAY(scratch, bool, patch->vertex_count);
    for (int corner = 0; corner < patch->corner_count; corner++)
        is_near[patch->corners[corner]] |=
            patch->vertices[patch->corners[corner_next(corner)]].is_fresh;
    for (int i = 0; i < patch->vertex_count; i++) {
        patch->vertices[i].is_fresh |= is_near[i] || patch->vertices[i].rank != RANK_SMOOTH;
        patch->vertices[i].banned = 0;
    }
}

void simplify_patch(Patch *patch, const Grid *grid, float pattern_cell, Pool *pool,
                    Arena *scratch) {
    ArenaMark before = arena_mark(scratch);
    spread_freshness(patch, scratch);
    collapse_patch(patch,
                   (CollapseRules){choose_shortest, &(Limits){grid, pattern_cell}, .pool = pool},
                   scratch);
    patch_compact(patch, scratch);
    arena_rewind(scratch, before);
}
