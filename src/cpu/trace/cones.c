// Cone marching for a ranged formula. Rays that follow each other in a batch are a pixel's samples
// or its neighbours, so a narrow cone holds them, and each step that is proved for it serves all.
#include "cpu/trace/marcher.h"

enum {
    RAYS_IN_CONE = 16,
    CONES = BATCH_LANES / RAYS_IN_CONE,
    CONE_VECTORS = CONES / LANES,
    MAX_STEPS = 1000,
};

// In widths of the cone.
#define SHORTEST_TRIAL 0.25F

// At t, a cone's rays lie within origin_width + direction_width * t of origin + direction * t.
typedef struct {
    Floats origin[3], origin_width[3], direction[3], direction_width[3];
    Floats at, end, trial;
    Mask runs;
} Cones;

// The least and the greatest of a slot in each of a vector of cones.
static void find_extremes(Slot *slot, int count, int v, Floats *low, Floats *high) {
    EACH_LANE (lane) {
        Floats least = splat(INFINITY), greatest = -least;
        int first = (v * LANES + lane) * RAYS_IN_CONE;
        for (int ray = first; ray < first + RAYS_IN_CONE; ray += LANES) {
            Floats value =
                only_in(lane_numbers() < (float)(count - ray), vectors_of(slot)[ray / LANES]);
            least = lesser(value, least);
            greatest = greater(value, greatest);
        }
        (*low)[lane] = min_lane(least);
        (*high)[lane] = max_lane(greatest);
    }
}

static void find_middles(Slot *slot, int count, int v, Floats *middle, Floats *width) {
    Floats low, high;
    find_extremes(slot, count, v, &low, &high);
    *middle = (low + high) / 2;
    // A little more, since the cone's points are rounded otherwise than the rays'.
    *width = (high - low) / 2 + 1e-6F * absolute(*middle);
}

static Cones cones_around(const Marcher *marcher, int v) {
    Slot *slots = marcher->slots;
    Cones cones;
    Floats unused;
    for (int axis = 0; axis < 3; axis++) {
        find_middles(&slots[MARCH_ORIGIN + axis], marcher->count, v, &cones.origin[axis],
                     &cones.origin_width[axis]);
        find_middles(&slots[MARCH_DIRECTION + axis], marcher->count, v, &cones.direction[axis],
                     &cones.direction_width[axis]);
    }
    find_extremes(&slots[MARCH_X], marcher->count, v, &cones.at, &unused);
    find_extremes(&slots[MARCH_END], marcher->count, v, &unused, &cones.end);
    cones.trial = (float)SCENE_FIRST_TRIAL * (cones.end - cones.at);
    cones.runs = cones.at < cones.end;
    return cones;
}

static void place_trials(const Cones *cones, Slot *slots, int v) {
    for (int axis = 0; axis < 3; axis++) {
        Floats width = mul_add(cones->direction_width[axis], cones->at, cones->origin_width[axis]);
        vectors_of(&slots[CONE_POINT + axis])[v] =
            mul_add(cones->direction[axis], cones->at, cones->origin[axis]);
        vectors_of(&slots[CONE_AHEAD + axis])[v] = cones->direction[axis] * cones->trial;
        vectors_of(&slots[CONE_START_WIDTH + axis])[v] = width;
        vectors_of(&slots[CONE_END_WIDTH + axis])[v] =
            mul_add(cones->direction_width[axis], cones->trial, width);
    }
}

// A cone stops where its strides are short beside its width, since its rays then do better alone.
static void advance(Cones *cones, Slot *slots, int v) {
    Floats share = vectors_of(&slots[CONE_SHARE])[v];
    Floats width = length3(vectors_of(&slots[CONE_START_WIDTH])[v],
                           vectors_of(&slots[CONE_START_WIDTH + 1])[v],
                           vectors_of(&slots[CONE_START_WIDTH + 2])[v]);
    Floats stride = cones->trial * lesser(0.98F * share, splat(1));
    Floats growth = lesser(greater(root(share / 1.1F), splat(0.125F)), splat(4));
    cones->at = choose(cones->runs & (share > 0), cones->at + stride, cones->at);
    cones->trial =
        choose(cones->runs, lesser(cones->trial * growth, cones->end - cones->at), cones->trial);
    cones->runs &= cones->trial > SHORTEST_TRIAL * width + 1e-4F * cones->at;
}

static void move_rays_up(Marcher *marcher, const Cones *all) {
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        int cone = v * LANES / RAYS_IN_CONE;
        const Cones *cones = &all[cone / LANES];
        float at = cones->at[cone % LANES], trial = cones->trial[cone % LANES];
        if (at >= cones->end[cone % LANES]) at = INFINITY;
        Mask is_short = FIELD(MARCH_X)[v] < at;
        FIELD(MARCH_X)[v] = choose(is_short, splat(at), FIELD(MARCH_X)[v]);
        FIELD(MARCH_Z)[v] = choose(is_short, splat(4 * trial), FIELD(MARCH_Z)[v]);
    }
}

void lead_by_cones(Marcher *marcher, const Tape *cone) {
    Slot *slots = side_slots(marcher->tracer);
    Cones all[CONE_VECTORS];
    int count = (marcher->count - 1) / RAYS_IN_CONE + 1, vectors = vectors_for(count);
    for (int v = 0; v < vectors; v++) all[v] = cones_around(marcher, v);
    // A step of the cones costs about what two of as many rays do.
    for (int steps = 0, running = count;
         running * RAYS_IN_CONE > 2 * vectors * LANES && steps < MAX_STEPS; steps++) {
        for (int v = 0; v < vectors; v++) place_trials(&all[v], slots, v);
        interpret(NULL, cone, slots, marcher->data + DATA_OPERANDS, count);
        running = 0;
        for (int v = 0; v < vectors; v++) {
            advance(&all[v], slots, v);
            running += __builtin_popcount(bits_of(all[v].runs));
        }
    }
    move_rays_up(marcher, all);
}
