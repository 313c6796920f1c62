// A point beside a thin wall is moved into it, and from then on counts as inside. That bends the
// grid and leaves the solid alone: the edges from the moved point still cross the true surface, so
// the wall keeps its thickness. Each point walks downhill by Newton's method until it is inside,
// and stays there only if one more cell in the same direction is outside again.
#include "mesh/thin.h"

enum { NEWTON_STEPS = 4 };

// Each step goes this much too far, so as to end inside and not on the surface. It also steps over
// the sheets of no thickness that a flush cut leaves.
#define OVERSHOOT 0.01F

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

static void descend(Descent *descent) {
    for (int i = 0; i < descent->count; i++) {
        if (descent->values[i] < 0) continue;
        const Tangent *tangent = &descent->tangents[i];
        float depth = descent->depths[i] + descent->values[i] / tangent->slope + OVERSHOOT;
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
    for (int step = 0; step < NEWTON_STEPS; step++) descend(&descent);
    const float *beyond = values_beyond(&descent);
    Anchors anchors = {0};
    for (int i = 0; i < descent.count; i++) {
        float noise = descent.tangents[i].slope * OVERSHOOT / 10;
        if (descent.values[i] < -noise && beyond[i] > 0)
            LIST_PUSH(sampler->kept, &anchors,
                      (Anchor){points->items[i].point, descent.positions[i]});
    }
    return anchors;
}
