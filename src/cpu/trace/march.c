// Marches rays through one instance. The rays that meet its box are packed into the instance slots,
// and all take each step together: one tape gives the distances, and another moves the rays. They
// are packed again when enough have finished.
#include "cpu/trace/marcher.h"

// Skipping empty space costs about one step of 32 rays, which fewer rays than this would not win
// back.
enum { MIN_SKIPPING_RAYS = 64 };

typedef struct {
    Floats enter, leave;
} Reach;

// Narrows the reach to where start + slope * t >= 0. A slope of zero gives an infinity of the right
// sign, or a NaN that is passed over.
static inline void keep_positive(Reach *reach, Floats start, Floats slope) {
    Floats zero_at = -start / (slope + 0);
    reach->enter = greater(only_in(slope >= 0, zero_at), reach->enter);
    reach->leave = lesser(only_in(slope < 0, zero_at), reach->leave);
}

// One vector of rays in the instance's own axes, with the way from their origins to the box's
// sides.
typedef struct {
    Floats origin[3], below[3], above[3];
    Floats direction[3], inverse[3];
} Rays;

ALWAYS_INLINE void set_origins(Rays *rays, const float *data, const Search *search, size_t v,
                               float margin) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        rays->origin[axis] = local_point(data, axis, search->origin, v);
        rays->below[axis] = data[DATA_LOW + axis] - margin - rays->origin[axis];
        rays->above[axis] = data[DATA_HIGH + axis] + margin - rays->origin[axis];
    }
}

ALWAYS_INLINE void set_directions(Rays *rays, const float *data, const Search *search, size_t v) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        rays->direction[axis] = local_direction(data, axis, search->direction, v);
        if (!search->spread) rays->inverse[axis] = 1 / rays->direction[axis];
    }
}

ALWAYS_INLINE Reach clip_to_box(const Rays *rays, Floats far, const Floats *spread) {
    Reach reach = {splat(0), far};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        if (spread) {
            keep_positive(&reach, -rays->below[axis], rays->direction[axis] + *spread);
            keep_positive(&reach, rays->above[axis], *spread - rays->direction[axis]);
            continue;
        }
        Floats a = rays->below[axis] * rays->inverse[axis],
               b = rays->above[axis] * rays->inverse[axis];
        reach.enter = greater(lesser(a, b), reach.enter);
        reach.leave = lesser(greater(a, b), reach.leave);
    }
    return reach;
}

// Appends the rays that meet the instance's box. Those from a camera share their origin, and those
// to a sun their direction.
static void admit(Marcher *marcher, const Search *search, VectorSet vectors, float margin) {
    const float *data = marcher->data;
    Slot *slots = marcher->slots;
    Rays rays = {0};
    int count = 0;
    set_origins(&rays, data, search, 0, margin);
    set_directions(&rays, data, search, 0);
    EACH_VECTOR (v, vectors) {
        if (!marcher->has_one_origin) set_origins(&rays, data, search, v, margin);
        if (!marcher->has_one_direction) set_directions(&rays, data, search, v);
        const Floats *spread = search->spread ? &search->spread[v] : NULL;
        Reach reach = clip_to_box(&rays, search->far[v], spread);
        unsigned bits = bits_of(reach.enter <= reach.leave);
        if (!bits) continue;
        Packer packer = packer_for(bits);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            append(&slots[MARCH_ORIGIN + axis], count, rays.origin[axis], packer);
            append(&slots[MARCH_DIRECTION + axis], count, rays.direction[axis], packer);
        }
        append(&slots[MARCH_LANE], count, lane_numbers() + (float)(int)(v * LANES), packer);
        append(&slots[MARCH_X], count, reach.enter * (float)SCENE_EARLY_START, packer);
        append(&slots[MARCH_END], count, reach.leave, packer);
        append(&slots[MARCH_TOLERANCE], count, search->tolerance[v], packer);
        if (spread) append(&slots[MARCH_SPREAD], count, *spread, packer);
        count += __builtin_popcount(bits);
    }
    marcher->count = count;
}

static inline Mask still_runs(Slot *slots, int v, Floats pause) {
    Floats end = lesser(vectors_of(&slots[MARCH_END])[v], pause);
    return (vectors_of(&slots[MARCH_W])[v] < 1) & (vectors_of(&slots[MARCH_X])[v] <= end);
}

// Puts each ray's point in its slots, marks those that go on, and counts them.
static inline int place_rays(const Marcher *marcher) {
    Slot *slots = marcher->slots;
    Floats pause = splat(marcher->operands[MARCH_PAUSE]);
    int running = 0, vectors = vectors_for(marcher->count);
    for (int v = 0; v < vectors; v++) {
        Floats t = vectors_of(&slots[MARCH_X])[v];
        Mask runs = still_runs(slots, v, pause);
        vectors_of(&slots[MARCH_RUNNING])[v] = (Floats)runs;
        running += __builtin_popcount(bits_of(runs));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            vectors_of(&slots[MARCH_POINT + axis])[v] =
                mul_add(vectors_of(&slots[MARCH_DIRECTION + axis])[v], t,
                        vectors_of(&slots[MARCH_ORIGIN + axis])[v]);
    }
    return running;
}

// Lanes past the last ray must neither run nor find anything.
static inline void close_ranks(const Marcher *marcher) {
    *(LooseFloats *)(marcher->slots[MARCH_END].lanes + marcher->count) = splat(-INFINITY);
}

static inline void finish_rays(const Marcher *marcher, int v, unsigned bits) {
    Tracer *tracer = marcher->tracer;
    if (tracer->routines->counts_steps)
        *(LooseFloats *)(tracer->finished[FINISHED_STEPS].lanes + tracer->finished_count) =
            splat((float)marcher->steps);
    int last =
        marcher->march == MARCH_HIT && !tracer->routines->counts_steps ? MARCH_X : MARCH_DARKEST;
    tracer->finished_count =
        move_rays(tracer->finished, tracer->finished_count, marcher->slots, v, bits, last);
}

// Keeps the running rays, and sends the others off to wait or to be counted.
static void sift(Marcher *marcher) {
    Tracer *tracer = marcher->tracer;
    bool reports_all = marcher->march != MARCH_HIT || tracer->routines->counts_steps;
    int kept = 0, count = marcher->count;
    for (int v = 0; v < vectors_for(count); v++) {
        unsigned present = bits_of(lane_numbers() < (float)(count - v * LANES));
        unsigned running = bits_of((Mask)FIELD(MARCH_RUNNING)[v]);
        unsigned arrived = present & bits_of(FIELD(MARCH_W)[v] >= 1);
        unsigned paused =
            present & ~running & ~arrived & bits_of(FIELD(MARCH_X)[v] <= FIELD(MARCH_END)[v]);
        unsigned finished = reports_all ? present & ~running & ~paused : arrived;
        if (finished) finish_rays(marcher, v, finished);
        if (paused)
            tracer->waiting_count = move_rays(tracer->waiting, tracer->waiting_count,
                                              marcher->slots, v, paused, marcher->last_slot);
        if (running)
            kept = move_rays(marcher->slots, kept, marcher->slots, v, running, marcher->last_slot);
    }
    marcher->count = kept;
    close_ranks(marcher);
}

// Rays that have run out of steps have found nothing more.
static void give_up(Marcher *marcher) {
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        Mask runs = still_runs(marcher->slots, v, splat(marcher->operands[MARCH_PAUSE]));
        FIELD(MARCH_X)[v] = choose(runs, splat(INFINITY), FIELD(MARCH_X)[v]);
    }
}

static void place_trials(const Marcher *marcher) {
    for (int v = 0; v < vectors_for(marcher->count); v++)
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            FIELD(MARCH_AHEAD + axis)[v] = FIELD(MARCH_DIRECTION + axis)[v] * FIELD(MARCH_Z)[v];
}

// Packing waits until what it saves on the next step is a fair part of its own cost, which is soon
// for a long formula. Costs are in operations on one vector.
static inline bool is_time_to_sift(const Tape *distance, int running, int count) {
    enum { ADVANCE_COST = 80, SIFT_COST = 56, INTERPRETED_COST = 6 };
    int cost = ADVANCE_COST + distance->length * (distance->compiled ? 1 : INTERPRETED_COST);
    return (vectors_for(count) - vectors_for(running)) * cost >= SIFT_COST * vectors_for(count);
}

void march_until(Marcher *marcher, const Tape *distance, float pause) {
    marcher->operands[MARCH_PAUSE] = pause;
    close_ranks(marcher);
    for (int steps = 0; marcher->count > 0;) {
        int running = place_rays(marcher);
        if (is_time_to_sift(distance, running, marcher->count) ||
            (marcher->tracer->routines->counts_steps && running < marcher->count)) {
            sift(marcher);
        } else {
            if (marcher->is_ranged) place_trials(marcher);
            marcher->operands[MARCH_STEPS_TAKEN] = (float)steps;
            run_kernel(marcher->tracer, marcher->instance, distance, marcher->count);
            interpret(NULL, marcher->advance, marcher->slots, marcher->operands, marcher->count);
            marcher->steps++;
            if (++steps >= SCENE_MAX_STEPS) give_up(marcher);
        }
    }
}

static void start_marches(const Marcher *marcher) {
    float share = marcher->is_ranged ? (float)SCENE_FIRST_TRIAL : 0;
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        FIELD(MARCH_Y)[v] = FIELD(MARCH_W)[v] = splat(0);
        FIELD(MARCH_Z)[v] = share * (FIELD(MARCH_END)[v] - FIELD(MARCH_X)[v]);
    }
}

void march_instance(const Search *search, Errand errand, int index, VectorSet vectors) {
    March march = march_of(errand);
    Tracer *tracer = search->tracer;
    const Instance *instance = instance_at(tracer, index);
    Marcher marcher = {tracer, march, tracer->instance_slots, data_of(tracer, instance), instance};
    unsigned traits = traits_of(tracer, instance);
    marcher.advance = tracer->routines->marches[errand][traits & KERNEL_MARCH_TRAITS];
    marcher.errand = errand;
    marcher.has_one_origin = (search->same_args & 7) == 7;
    marcher.has_one_direction = (search->same_args >> 3 & 7) == 7;
    marcher.is_ranged = march_for(march, traits) != march;
    marcher.last_slot = search->spread ? MARCH_SPREAD : MARCH_END;
    memcpy(marcher.operands, marcher.data + DATA_LOW, (MARCH_GLOW_REACH + 1) * sizeof(float));
    float margin = march == MARCH_GLOW ? marcher.data[DATA_GLOW] : 0;
    // A formula's safe step may shrink without end far away, so the marches stay near the scene.
    if (!tracer->routines->skips) margin += tracer->routines->span;
    tracer->finished_count = 0;
    admit(&marcher, search, vectors, margin);
    if (marcher.count == 0) return;
    const FurtherTapes *ranged = &tracer->routines->further[instance->distance];
    bool leads = tracer->routines->skips && marcher.is_ranged && march == MARCH_HIT &&
                 marcher.count >= MIN_SKIPPING_RAYS;
    if (leads && !trim_by_ranges(&marcher, ranged->value)) return;
    start_marches(&marcher);
    // Rays that leave a surface lie too near to it for any cone.
    if (leads && marcher.has_one_origin) lead_by_cones(&marcher, ranged->cone);

    const Tape *distance = tracer->routines->kernels[instance->distance];
    if (marcher.is_ranged) distance = march == MARCH_HIT ? ranged->hit : ranged->penumbra;
    bool skips = tracer->routines->skips && !(traits & KERNEL_IS_RANGED);
    if (skips && (marcher.count >= MIN_SKIPPING_RAYS || !distance->compiled))
        march_together(&marcher, distance);
    else
        march_until(&marcher, distance, INFINITY);
}
