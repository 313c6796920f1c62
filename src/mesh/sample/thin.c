// A point beside a thin wall is moved into it, and from then on counts as inside. That bends the
// grid and leaves the solid alone: the edges from the moved point still cross the true surface, so
// the wall keeps its thickness. Each point walks downhill by Newton's method until it is inside,
// and stays there only if one more cell in the same direction is outside again.
#include "mesh/sample/thin.h"

// Each step goes too far by one of these, in cells, so as to end inside and not on the surface. The
// first is the thinnest wall that is found. It steps over the sheets that a flush cut leaves.
static const float overshoots[] = {0.002F, 0.01F, 0.01F, 0.01F};

// In cells. A wall thinner than this is within reach of the simplifier's tolerance.
#define FOIL_THICKNESS 0.15F

typedef struct {
    const Sampler *sampler;
    int count;
    Vec *starts, *positions;
    Tangent *tangents; // At the starts.
    float *depths, *values;
} Descent;

static Descent descent_from(const Sampler *sampler, const Anchors *points) {
    int count = points->count;
    Descent descent = {.sampler = sampler,
                       .count = count,
                       .starts = ARENA_ARRAY(sampler->scratch, Vec, count),
                       .positions = ARENA_ARRAY(sampler->scratch, Vec, count),
                       .depths = ARENA_ARRAY(sampler->scratch, float, count),
                       .values = ARENA_ARRAY(sampler->scratch, float, count)};
    for (int i = 0; i < count; i++)
        descent.starts[i] = grid_position(sampler->grid, points->items[i].point);
    descent.tangents = sampler_tangents(sampler, descent.starts, count);
    for (int i = 0; i < count; i++) descent.values[i] = fabsf(descent.tangents[i].value);
    return descent;
}

// By more than rounding could account for.
static bool is_inside(const Descent *descent, int i) {
    return descent->values[i] < -4 * descent->sampler->grid->grain * descent->tangents[i].slope;
}

static void descend(Descent *descent, float overshoot) {
    for (int i = 0; i < descent->count; i++) {
        if (is_inside(descent, i)) continue;
        const Tangent *tangent = &descent->tangents[i];
        float depth = descent->depths[i] + descent->values[i] / tangent->slope + overshoot;
        descent->depths[i] = depth < THIN_REACH ? depth : THIN_REACH;
        descent->positions[i] = descent->starts[i] - tangent->normal * descent->depths[i];
    }
    sampler_values(descent->sampler, descent->positions, descent->count, descent->values);
}

static const float *values_beyond(const Descent *descent) {
    Vec *beyond = ARENA_ARRAY(descent->sampler->scratch, Vec, descent->count);
    float *values = ARENA_ARRAY(descent->sampler->scratch, float, descent->count);
    for (int i = 0; i < descent->count; i++)
        beyond[i] = descent->positions[i] - descent->tangents[i].normal;
    sampler_values(descent->sampler, beyond, descent->count, values);
    return values;
}

Anchors thin_find_anchors(const Sampler *sampler, const Anchors *points) {
    Descent descent = descent_from(sampler, points);
    for (int i = 0; i < COUNT_OF(overshoots); i++) descend(&descent, overshoots[i]);
    const float *beyond = values_beyond(&descent);
    Anchors anchors = {0};
    for (int i = 0; i < descent.count; i++)
        if (is_inside(&descent, i) && beyond[i] > 0)
            LIST_PUSH(sampler->kept, &anchors,
                      (Anchor){points->items[i].point, descent.positions[i]});
    return anchors;
}

// A sharp edge is thin too, but its faces are not back to back.
void thin_mark_foil(const Sampler *sampler, Vertex *vertices, int count) {
    Vec *behind = ARENA_ARRAY(sampler->scratch, Vec, count);
    float *values = ARENA_ARRAY(sampler->scratch, float, count);
    for (int i = 0; i < count; i++)
        behind[i] = vertices[i].position - vertices[i].normal * FOIL_THICKNESS;
    sampler_values(sampler, behind, count, values);
    int thin_count = 0;
    for (int i = 0; i < count; i++)
        if (values[i] > 0) behind[thin_count++] = behind[i];
    const Tangent *tangent = sampler_tangents(sampler, behind, thin_count);
    for (int i = 0; i < count; i++)
        if (values[i] > 0)
            vertices[i].is_on_foil = vec_dot(tangent++->normal, vertices[i].normal) < -0.95F;
}
