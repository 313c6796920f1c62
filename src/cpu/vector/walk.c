// Walks rays through one part. The rays that meet its box are packed into the part slots, and all
// take each step together: one tape gives the distances, and another moves the rays. They are
// packed again when enough have finished.
#include "cpu/vector/walker.h"

// Scouting costs about one step of 32 rays, which fewer rays than this would not win back.
enum { FEWEST_SCOUTED_RAYS = 64 };

typedef struct {
    Floats enter, leave;
} Reach;

// Narrows the reach to where start + slope * t >= 0.
static inline void keep_positive(Reach *reach, Floats start, Floats slope) {
    Floats zero_at = -start / slope;
    reach->enter = choose(slope > 0, greater(zero_at, reach->enter), reach->enter);
    reach->leave = choose(slope < 0, lesser(zero_at, reach->leave), reach->leave);
    reach->leave = choose((slope == 0) & (start < 0), splat(-1), reach->leave);
}

// One vector of rays in the part's own axes, with the way from their origins to the box's sides.
typedef struct {
    Floats origin[3], below[3], above[3];
    Floats direction[3], inverse[3];
} Rays;

ALWAYS_INLINE void set_origins(Rays *rays, const float *row, const Search *search, size_t v,
                               float margin) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        rays->origin[axis] = local_point(row, axis, search->origin, v);
        rays->below[axis] = row[ROW_LOW + axis] - margin - rays->origin[axis];
        rays->above[axis] = row[ROW_HIGH + axis] + margin - rays->origin[axis];
    }
}

ALWAYS_INLINE void set_directions(Rays *rays, const float *row, const Search *search, size_t v) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        rays->direction[axis] = local_direction(row, axis, search->direction, v);
        rays->inverse[axis] = 1 / rays->direction[axis];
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

// Appends the rays that meet the part's box. Those from a camera share their origin, and those to a
// sun their direction.
static void admit(Walker *walker, const Search *search, VectorSet vectors, float margin) {
    const float *row = walker->row;
    Slot *slots = walker->slots;
    Rays rays;
    int count = 0;
    set_origins(&rays, row, search, 0, margin);
    set_directions(&rays, row, search, 0);
    EACH_VECTOR (v, vectors) {
        if (!walker->has_one_origin) set_origins(&rays, row, search, v, margin);
        if (!walker->has_one_direction) set_directions(&rays, row, search, v);
        const Floats *spread = search->spread ? &search->spread[v] : NULL;
        Reach reach = clip_to_box(&rays, search->far[v], spread);
        unsigned bits = bits_of(reach.enter <= reach.leave);
        if (!bits) continue;
        Packer packer = packer_for(bits);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            append(&slots[WALK_ORIGIN + axis], count, rays.origin[axis], packer);
            append(&slots[WALK_DIRECTION + axis], count, rays.direction[axis], packer);
        }
        append(&slots[WALK_LANE], count, lane_numbers() + (float)(int)(v * LANES), packer);
        append(&slots[WALK_X], count, reach.enter * (float)SCENE_EARLY_START, packer);
        append(&slots[WALK_END], count, reach.leave, packer);
        append(&slots[WALK_TOLERANCE], count, search->tolerance[v], packer);
        if (spread) append(&slots[WALK_SPREAD], count, *spread, packer);
        count += __builtin_popcount(bits);
    }
    walker->count = count;
}

static inline Mask still_runs(Slot *slots, int v, Floats pause) {
    Floats end = lesser(vectors_of(&slots[WALK_END])[v], pause);
    return (vectors_of(&slots[WALK_W])[v] < 1) & (vectors_of(&slots[WALK_X])[v] <= end);
}

// Puts each ray's point in its slots, marks those that go on, and counts them.
static inline int place_rays(const Walker *walker) {
    Slot *slots = walker->slots;
    Floats pause = splat(walker->operands[WALK_PAUSE]);
    int running = 0, vectors = vectors_for(walker->count);
    for (int v = 0; v < vectors; v++) {
        Floats t = vectors_of(&slots[WALK_X])[v];
        Mask runs = still_runs(slots, v, pause);
        vectors_of(&slots[WALK_RUNNING])[v] = (Floats)runs;
        running += __builtin_popcount(bits_of(runs));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            vectors_of(&slots[WALK_POINT + axis])[v] =
                mul_add(vectors_of(&slots[WALK_DIRECTION + axis])[v], t,
                        vectors_of(&slots[WALK_ORIGIN + axis])[v]);
    }
    return running;
}

// Lanes past the last ray must neither run nor find anything.
static inline void close_ranks(const Walker *walker) {
    *(LooseFloats *)(walker->slots[WALK_END].lanes + walker->count) = splat(-INFINITY);
}

static inline void finish_rays(const Walker *walker, int v, unsigned bits) {
    Tracer *tracer = walker->tracer;
    if (tracer->routines->counts_steps)
        *(LooseFloats *)(tracer->finished[FINISHED_STEPS].lanes + tracer->finished_count) =
            splat((float)walker->steps);
    int last = walker->walk == WALK_HIT && !tracer->routines->counts_steps ? WALK_X : WALK_W;
    tracer->finished_count =
        move_rays(tracer->finished, tracer->finished_count, walker->slots, v, bits, last);
}

// Keeps the running rays, and sends the others off to wait or to be counted.
static void sift(Walker *walker) {
    Tracer *tracer = walker->tracer;
    bool reports_all = walker->walk != WALK_HIT || tracer->routines->counts_steps;
    int kept = 0, count = walker->count;
    for (int v = 0; v < vectors_for(count); v++) {
        unsigned present = bits_of(lane_numbers() < (float)(count - v * LANES));
        unsigned running = bits_of((Mask)FIELD(WALK_RUNNING)[v]);
        unsigned arrived = present & bits_of(FIELD(WALK_W)[v] >= 1);
        unsigned paused =
            present & ~running & ~arrived & bits_of(FIELD(WALK_X)[v] <= FIELD(WALK_END)[v]);
        unsigned finished = reports_all ? present & ~running & ~paused : arrived;
        if (finished) finish_rays(walker, v, finished);
        if (paused)
            tracer->waiting_count = move_rays(tracer->waiting, tracer->waiting_count, walker->slots,
                                              v, paused, walker->last_slot);
        if (running)
            kept = move_rays(walker->slots, kept, walker->slots, v, running, walker->last_slot);
    }
    walker->count = kept;
    close_ranks(walker);
}

// A ray that has run out of steps ends where it is, so that it is never taken for sky behind a
// solid. Only in an endless part may it really be lost in empty space.
static void give_up(Walker *walker) {
    for (int v = 0; v < vectors_for(walker->count); v++) {
        Mask runs = still_runs(walker->slots, v, splat(walker->operands[WALK_PAUSE])), hits = {0};
        if (walker->walk == WALK_HIT) hits = runs;
        if (walker->is_endless)
            hits &= ~(FIELD(WALK_CLEARANCE)[v] > (float)SCENE_LOST * FIELD(WALK_X)[v]);
        FIELD(WALK_W)[v] = choose(hits, splat(1), FIELD(WALK_W)[v]);
        FIELD(WALK_X)[v] = choose(runs & ~hits, splat(INFINITY), FIELD(WALK_X)[v]);
    }
}

// Packing costs about as much as a step, so it waits until it saves a good share of the vectors.
static inline bool is_time_to_sift(int running, int count) {
    return 3 * vectors_for(running) <= 2 * vectors_for(count);
}

void walk_until(Walker *walker, const Tape *distance, float pause) {
    walker->operands[WALK_PAUSE] = pause;
    close_ranks(walker);
    for (int steps = 0; walker->count > 0;) {
        int running = place_rays(walker);
        if (is_time_to_sift(running, walker->count) ||
            (walker->tracer->routines->counts_steps && running < walker->count)) {
            sift(walker);
        } else {
            interpret(NULL, distance, walker->slots, walker->row + ROW_OPERANDS, walker->count);
            interpret(NULL, walker->advance, walker->slots, walker->operands, walker->count);
            walker->steps++;
            if (++steps >= SCENE_MOST_STEPS) give_up(walker);
        }
    }
}

void walk_part(const Search *search, Walk walk, int index, VectorSet vectors) {
    Tracer *tracer = search->tracer;
    const Part *part = part_at(tracer, index);
    Walker walker = {tracer, walk, tracer->part_slots, row_of(tracer, part)};
    walker.advance =
        search->any_hit_will_do ? tracer->routines->shadow_walk : tracer->routines->walks[walk];
    walker.has_one_origin = (search->same_args & 7) == 7;
    walker.has_one_direction = (search->same_args >> 3 & 7) == 7;
    walker.is_endless = part->is_endless;
    walker.last_slot = search->spread ? WALK_SPREAD : WALK_END;
    memcpy(walker.operands, walker.row + ROW_LOW, (WALK_GLOW_REACH + 1) * sizeof(float));
    float margin = walk == WALK_GLOW ? walker.row[ROW_GLOW] : 0;
    // A formula's safe step may shrink without end far away, so the walks stay near the scene.
    if (!tracer->routines->skips) margin += tracer->routines->span;
    tracer->finished_count = 0;
    admit(&walker, search, vectors, margin);
    if (walker.count == 0) return;
    for (int v = 0; v < vectors_for(walker.count); v++)
        for (int slot = WALK_Y; slot <= WALK_W; slot++)
            vectors_of(&walker.slots[slot])[v] = splat(0);

    const Tape *distance = tracer->routines->kernels[part->distance];
    if (tracer->routines->skips && (walker.count >= FEWEST_SCOUTED_RAYS || !distance->twin))
        walk_together(&walker, distance);
    else
        walk_until(&walker, distance, INFINITY);
}
