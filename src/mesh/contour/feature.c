// A feature lies where the tangent planes at a polygon's vertices meet, as in Kobbelt et al.,
// "Feature Sensitive Surface Extraction from Volume Data" (2001). It may lie outside its cell,
// since a corner often pokes into a cell without holding any of its points.
//
// The field then has the last word. The planes of a sharp edge meet on the surface, while those of
// a tight curve meet as far above it as the polygon sags below. A point that misses gets a second
// try with the tangent plane found there, which is often a face that the polygon did not touch.
#include "mesh/contour/feature.h"

#include "mesh/sample/chunk.h"

// How far a feature may lie from its polygon's middle, in cells. The chunk's tape must hold there.
#define REACH (CHUNK_MARGIN - 2.0F)
// The sine of the least angle between a crease and a third plane that makes a corner.
#define CORNER_SINE 0.25F
// The least bend, as 1 - cosine, that earns a second try: about 35°.
#define CLEAR_BEND 0.18F

typedef struct {
    Vec normal;
    float offset; // From the polygon's middle.
} Plane;

typedef struct {
    Feature *feature;
    Vec middle;
    Plane planes[LOOP_MAX_EDGES + 1];
    int count;
    float bend; // Between the planes that were chosen, as 1 - cosine.
} Fit;

static void add_plane(Fit *fit, Vec position, Vec normal) {
    fit->planes[fit->count++] = (Plane){normal, vec_dot(position - fit->middle, normal)};
}

static Fit fit_of(Feature *feature, const Vertex *vertices) {
    const Polygon *polygon = &feature->polygon;
    Fit fit = {feature};
    for (int i = 0; i < polygon->count; i++) fit.middle += vertices[polygon->vertices[i]].position;
    fit.middle /= (float)polygon->count;
    for (int i = 0; i < polygon->count; i++) {
        const Vertex *vertex = &vertices[polygon->vertices[i]];
        add_plane(&fit, vertex->position, vertex->normal);
    }
    return fit;
}

// The two planes that are nearest to a right angle.
static void choose_pair(const Fit *fit, Plane chosen[2]) {
    float best = -1;
    for (int i = 0; i < fit->count; i++)
        for (int j = 0; j < i; j++) {
            float sine = vec_square(vec_cross(fit->planes[i].normal, fit->planes[j].normal));
            if (sine <= best) continue;
            best = sine;
            chosen[0] = fit->planes[i];
            chosen[1] = fit->planes[j];
        }
}

// The plane that cuts the crease most squarely. With none, the point is put level with the middle.
static Rank choose_third(const Fit *fit, Plane chosen[3]) {
    Vec along = vec_unit(vec_cross(chosen[0].normal, chosen[1].normal));
    chosen[2] = (Plane){along, 0};
    float best = CORNER_SINE;
    for (int i = 0; i < fit->count; i++) {
        float sine = fabsf(vec_dot(fit->planes[i].normal, along));
        if (sine <= best) continue;
        best = sine;
        chosen[2] = fit->planes[i];
    }
    return best > CORNER_SINE ? RANK_CORNER : RANK_CREASE;
}

static Vec meeting_point(const Plane planes[3]) {
    Vec sum = {0};
    for (int i = 0; i < 3; i++)
        sum += vec_cross(planes[(i + 1) % 3].normal, planes[(i + 2) % 3].normal) * planes[i].offset;
    return sum * (1 / vec_dot(planes[0].normal, vec_cross(planes[1].normal, planes[2].normal)));
}

static bool solve(Fit *fit) {
    Plane chosen[3] = {0};
    choose_pair(fit, chosen);
    Rank rank = choose_third(fit, chosen);
    Vec offset = meeting_point(chosen);
    bool is_near = vec_square(offset) < REACH * REACH;
    fit->bend = 1 - vec_dot(chosen[0].normal, chosen[1].normal);
    fit->feature->rank = is_near ? rank : RANK_SMOOTH;
    fit->feature->position = fit->middle + offset;
    return is_near;
}

// A sharper feature may miss by more, since the faces that meet there may be curved.
static bool is_on_surface(const Fit *fit, const Tangent *there, const Tangent *middle) {
    return fabsf(there->value) <= 0.3F * fabsf(middle->value) + 0.05F * fit->bend * middle->slope;
}

// Takes the rank from those that miss the surface, and returns how many of them have a new point.
static int check(const Sampler *sampler, Fit *fits, int count, bool may_retry) {
    Vec(*positions)[2] = arena_alloc(sampler->scratch, sizeof *positions * (size_t)count);
    for (int i = 0; i < count; i++) {
        positions[i][0] = fits[i].feature->position;
        positions[i][1] = fits[i].middle;
    }
    const Tangent *tangents = sampler_tangents(sampler, positions[0], 2 * count);
    int retry_count = 0;
    for (Fit *fit = fits; fit < fits + count; fit++, tangents += 2) {
        if (is_on_surface(fit, &tangents[0], &tangents[1])) continue;
        fit->feature->rank = RANK_SMOOTH;
        if (!may_retry || fit->bend < CLEAR_BEND || !(tangents->slope > 0)) continue;
        Vec foot = fit->feature->position - tangents->normal * (tangents->value / tangents->slope);
        add_plane(fit, foot, tangents->normal);
        if (solve(fit)) fits[retry_count++] = *fit;
    }
    return retry_count;
}

void feature_locate(const Sampler *sampler, const Vertex *vertices, Feature *features, int count) {
    Fit *fits = ARENA_ARRAY(sampler->scratch, Fit, count);
    int solved_count = 0;
    for (int i = 0; i < count; i++) {
        fits[solved_count] = fit_of(&features[i], vertices);
        solved_count += solve(&fits[solved_count]);
    }
    int retry_count = check(sampler, fits, solved_count, true);
    check(sampler, fits, retry_count, false);
}
