// Rays that travel together skip empty space together: their beam is cut into segments,
// and one sample in each shows which are empty. A long formula is not run whole, but in a few legs,
// each with a tape that is shortened for it.
#include "cpu/trace/beam.h"

enum {
    PRUNED_LEGS = LANES < 8 ? 8 : LANES, // As many as one run on intervals can hold.
    USUAL_STEPS = 16, // Of the slowest rays in a batch, which decide how often a tape is run.
    MIN_HALVED_RAYS = 48,
    NARROWINGS = 3,
};

// How far rays may stray from their beam, in sizes of the instance.
#define WIDEST_UNHALVED 0.08F
#define WIDEST_PRUNED 0.25F

static void take_rays(Marcher *marcher, Slot *from, int count) {
    for (int slot = MARCH_LANE; slot <= marcher->last_slot; slot++)
        for (int v = 0; v < vectors_for(count); v++) FIELD(slot)[v] = vectors_of(&from[slot])[v];
    marcher->count = count;
}

// Moves the rays that are short of `t` up to it, to start afresh.
static void skip_to(Marcher *marcher, float t) {
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        Mask is_short = FIELD(MARCH_X)[v] < t;
        FIELD(MARCH_X)[v] = choose(is_short, splat(t), FIELD(MARCH_X)[v]);
        FIELD(MARCH_Y)[v] = choose(is_short, splat(0), FIELD(MARCH_Y)[v]);
        FIELD(MARCH_Z)[v] = choose(is_short, splat(0), FIELD(MARCH_Z)[v]);
    }
}

static void end_at(Marcher *marcher, float t) {
    for (int v = 0; v < vectors_for(marcher->count); v++)
        FIELD(MARCH_END)[v] = lesser(FIELD(MARCH_END)[v], splat(t));
}

// A bit for each segment in which some ray may come within reach of the surface. One point at the
// middle of each stands for all the rays: the safe step there either covers them, or does not.
static uint32_t find_busy_segments(const Marcher *marcher, const Beam *beam, const Tape *distance) {
    Floats radii[SEGMENTS / LANES];
    for (int v = 0; v < SEGMENTS / LANES; v++) {
        Floats start = beam->first + beam->segment * (lane_numbers() + (float)(v * LANES));
        Floats end = start + beam->segment, sides[3];
        for (int axis = 0; axis < 3; axis++) {
            Floats middle = beam->origin[axis] + beam->direction[axis] * (start + end) / 2;
            FIELD(MARCH_POINT + axis)[v] = middle;
            sides[axis] = beam->origin_width[axis] + beam->direction_width[axis] * end;
        }
        radii[v] = length3(sides[0], sides[1], sides[2]) + beam->segment / 2 +
                   beam_reach(marcher, beam, end);
    }
    run_kernel(marcher->tracer, marcher->instance, distance, SEGMENTS);
    uint32_t busy = 0;
    for (int v = 0; v < SEGMENTS / LANES; v++) {
        Floats step =
            marcher->march == MARCH_HIT ? absolute(FIELD(MARCH_STEP)[v]) : FIELD(MARCH_STEP)[v];
        busy |= bits_of(~(step > radii[v])) << v * LANES;
    }
    return busy;
}

// Joins the busy segments into at most PRUNED_LEGS legs, and returns how many there are.
static int plan_legs(const Beam *beam, uint32_t busy, float starts[], float ends[], Box boxes[]) {
    int count = 0;
    for (; busy; count++) {
        int legs_left = PRUNED_LEGS - count, share = __builtin_popcount(busy) / legs_left;
        // Most rays end early, so the first legs are the shortest.
        if (legs_left > 1 && share > 1 + count / 2) share = 1 + count / 2;
        int first = __builtin_ctz(busy), last = first;
        for (int i = 0; i == 0 || i < share; i++, busy &= busy - 1) last = __builtin_ctz(busy);
        starts[count] = beam_at(beam, first);
        ends[count] = beam_at(beam, last + 1);
        boxes[count] = beam_box(beam, starts[count], ends[count]);
    }
    return count;
}

// Returns false, with nothing done, if the legs need too much of the formula.
static bool march_in_legs(Marcher *marcher, const Beam *beam, uint32_t busy, const Tape *distance) {
    Tracer *tracer = marcher->tracer;
    float starts[PRUNED_LEGS], ends[PRUNED_LEGS];
    Box boxes[PRUNED_LEGS];
    int count = plan_legs(beam, busy, starts, ends, boxes);
    pruner_start(&tracer->pruner, distance, boxes, count);
    find_ranges(&tracer->pruner, marcher->data + DATA_OPERANDS);
    if (!pruner_has_paid(&tracer->pruner)) return false;
    const Ranges *clearance = &tracer->pruner.ranges[MARCH_CLEARANCE];
    for (int i = 0; i < count && marcher->count > 0; i++) {
        if (marcher->march == MARCH_HIT) {
            if (clearance->low[i] > 0 || clearance->high[i] < 0) continue;
            skip_to(marcher, starts[i]);
        }
        ArenaMark mark = arena_mark(tracer->scratch);
        march_until(marcher, pruner_shorten(&tracer->pruner, i, tracer->scratch), ends[i]);
        arena_rewind(tracer->scratch, mark);
        take_rays(marcher, tracer->waiting, tracer->waiting_count);
        tracer->waiting_count = 0;
    }
    return true;
}

// Rays that start far apart share little that could be pruned, so those on either side of the
// beam's line march as two groups. Returns false if they are better kept together.
static bool march_in_halves(Marcher *marcher, const Beam *beam, const Tape *distance) {
    int axis = 0;
    for (int i = 1; i < 3; i++)
        if (beam->origin_width[i] > beam->origin_width[axis]) axis = i;
    float instance_size = marcher->data[DATA_HIGH + axis] - marcher->data[DATA_LOW + axis];
    float middle = beam->origin[axis], width = beam->origin_width[axis];
    // Where rounding hides the width, one half would be empty.
    bool has_two_sides = middle - width / 2 < middle;
    if (marcher->count < MIN_HALVED_RAYS || !has_two_sides ||
        !(width > WIDEST_UNHALVED * instance_size))
        return false;

    ArenaMark mark = arena_mark(marcher->tracer->scratch);
    Slot *others = arena_take(marcher->tracer->scratch, MARCH_SLOTS * sizeof(Slot));
    int kept = 0, other_count = 0;
    for (int v = 0; v < vectors_for(marcher->count); v++) {
        unsigned present = bits_of(lane_numbers() < (float)(marcher->count - v * LANES));
        unsigned below = present & bits_of(FIELD(MARCH_ORIGIN + axis)[v] < middle);
        other_count =
            move_rays(others, other_count, marcher->slots, v, present & ~below, marcher->last_slot);
        kept = move_rays(marcher->slots, kept, marcher->slots, v, below, marcher->last_slot);
    }
    marcher->count = kept;
    march_together(marcher, distance);
    take_rays(marcher, others, other_count);
    march_together(marcher, distance);
    arena_rewind(marcher->tracer->scratch, mark);
    return true;
}

// Rays that cover much of an instance need most of its formula, and its machine code runs that
// quickest.
static bool is_worth_pruning(const Marcher *marcher, const Beam *beam, const Tape *distance) {
    if (!pruner_pays(distance, USUAL_STEPS * vectors_for(marcher->count))) return false;
    float width = 0, size = 0;
    for (int i = 0; i < 3; i++) {
        width = fmaxf(width, beam->origin_width[i] + beam->direction_width[i] * beam->last);
        size = fmaxf(size, marcher->data[DATA_HIGH + i] - marcher->data[DATA_LOW + i]);
    }
    return !distance->compiled || width <= WIDEST_PRUNED * size;
}

// Only a hit may be looked for from a later start. What the other marches find depends on where
// they step, so they are only cut short.
void march_together(Marcher *marcher, const Tape *distance) {
    Beam beam = beam_of(marcher);
    bool prunes = is_worth_pruning(marcher, &beam, distance);
    if (prunes && march_in_halves(marcher, &beam, distance)) return;
    uint32_t busy = find_busy_segments(marcher, &beam, distance);
    if (!busy) return;
    float last = beam_at(&beam, SEGMENTS - __builtin_clz(busy));
    end_at(marcher, last);
    uint32_t legs = marcher->march == MARCH_HIT ? busy : UINT32_MAX >> __builtin_clz(busy);
    if (prunes && march_in_legs(marcher, &beam, legs, distance)) return;
    float first = beam_at(&beam, __builtin_ctz(busy));
    if (marcher->march == MARCH_HIT) skip_to(marcher, first);
    trim_by_bundles(marcher, &beam, distance, first, last);
    march_until(marcher, distance, INFINITY);
}

// Narrows a beam to the parts of it in which the formula may be zero. False if there are none.
static bool narrow_beam(const Marcher *marcher, Beam *beam, const Tape *value) {
    Pruner *pruner = &marcher->tracer->pruner;
    float first = beam->first, part = (beam->last - first) / PRUNED_LEGS;
    Box boxes[PRUNED_LEGS];
    for (int i = 0; i < PRUNED_LEGS; i++)
        boxes[i] = beam_box(beam, first + part * (float)i, first + part * (float)(i + 1));
    pruner_start(pruner, value, boxes, PRUNED_LEGS);
    find_ranges(pruner, marcher->data + DATA_OPERANDS);
    const Ranges *range = &pruner->ranges[value->first_result];
    unsigned busy = 0;
    for (int i = 0; i < PRUNED_LEGS; i++)
        busy |= (unsigned)!(range->low[i] > 0 || range->high[i] < 0) << i;
    if (!busy) return false;
    // A little is spared, so that rounding never leaves a ray's end past a surface.
    beam->first = fmaxf(first + part * ((float)__builtin_ctz(busy) - 0.1F), first);
    beam->last = fminf(first + part * ((float)(32 - __builtin_clz(busy)) + 0.1F), beam->last);
    return true;
}

bool trim_by_ranges(Marcher *marcher, const Tape *value) {
    Beam beam = beam_of(marcher);
    float length = INFINITY;
    for (int round = 0; round < NARROWINGS && beam.last - beam.first < 0.7F * length; round++) {
        length = beam.last - beam.first;
        if (!narrow_beam(marcher, &beam, value)) return false;
    }
    skip_to(marcher, beam.first);
    end_at(marcher, beam.last);
    return true;
}
