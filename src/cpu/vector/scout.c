// Rays that travel together skip empty space together: their common course is cut into stretches,
// and one sample in each shows which are empty. A long formula is not run whole, but in a few legs,
// each with a tape that is shortened for it.
#include "cpu/vector/course.h"

enum {
    PRUNED_LEGS = LANES < 8 ? 8 : LANES, // As many as one run on intervals can hold.
    USUAL_STEPS = 16, // Of the slowest rays in a batch, which decide how often a tape is run.
    FEWEST_HALVED_RAYS = 48,
};

// How far rays may stray from their course, in sizes of the part.
#define WIDEST_UNHALVED 0.08F
#define WIDEST_PRUNED 0.25F
#define WIDEST_INTERPRETED 0.04F

static void take_rays(Walker *walker, Slot *from, int count) {
    for (int slot = WALK_LANE; slot <= walker->last_slot; slot++)
        for (int v = 0; v < vectors_for(count); v++) FIELD(slot)[v] = vectors_of(&from[slot])[v];
    walker->count = count;
}

// Moves the rays that are short of `t` up to it, to start afresh.
static void skip_to(Walker *walker, float t) {
    for (int v = 0; v < vectors_for(walker->count); v++) {
        Mask is_short = FIELD(WALK_X)[v] < t;
        FIELD(WALK_X)[v] = choose(is_short, splat(t), FIELD(WALK_X)[v]);
        FIELD(WALK_Y)[v] = choose(is_short, splat(0), FIELD(WALK_Y)[v]);
        FIELD(WALK_Z)[v] = choose(is_short, splat(0), FIELD(WALK_Z)[v]);
    }
}

static void end_at(Walker *walker, float t) {
    for (int v = 0; v < vectors_for(walker->count); v++)
        FIELD(WALK_END)[v] = lesser(FIELD(WALK_END)[v], splat(t));
}

// How near to a surface a ray must come for anything to happen, at each t.
static Floats reach_at(const Walker *walker, const Course *course, Floats t) {
    if (walker->walk == WALK_PENUMBRA) return course->spread * t;
    return splat(walker->walk == WALK_GLOW ? walker->row[ROW_GLOW] : 0);
}

// A bit for each stretch in which some ray may come within reach of the surface. One point at the
// middle of each stands for all the rays: the safe step there either covers them, or does not.
static uint32_t find_busy_stretches(const Walker *walker, const Course *course,
                                    const Tape *distance) {
    Floats radii[STRETCHES / LANES];
    for (int v = 0; v < STRETCHES / LANES; v++) {
        Floats start = course->first + course->stretch * (lane_numbers() + (float)(v * LANES));
        Floats end = start + course->stretch, sides[3];
        for (int axis = 0; axis < 3; axis++) {
            Floats middle = course->origin[axis] + course->direction[axis] * (start + end) / 2;
            FIELD(WALK_POINT + axis)[v] = middle;
            sides[axis] = course->origin_width[axis] + course->direction_width[axis] * end;
        }
        radii[v] = length3(sides[0], sides[1], sides[2]) + course->stretch / 2 +
                   reach_at(walker, course, end);
    }
    interpret(NULL, distance, walker->slots, walker->row + ROW_OPERANDS, STRETCHES);
    uint32_t busy = 0;
    for (int v = 0; v < STRETCHES / LANES; v++) {
        Floats step =
            walker->walk == WALK_HIT ? absolute(FIELD(WALK_STEP)[v]) : FIELD(WALK_STEP)[v];
        busy |= bits_of(~(step > radii[v])) << v * LANES;
    }
    return busy;
}

// About how many steps a ray takes along the whole course, from the samples that scouting left.
static int count_steps(const Walker *walker, const Course *course) {
    float steps = 0;
    for (int i = 0; i < STRETCHES; i++)
        steps += fminf(course->stretch / fabsf(walker->slots[WALK_STEP].lanes[i]), 1);
    return (int)steps;
}

// Joins the busy stretches into at most PRUNED_LEGS legs, and returns how many there are.
static int plan_legs(const Course *course, uint32_t busy, float starts[], float ends[],
                     Box boxes[]) {
    int count = 0;
    for (; busy; count++) {
        int legs_left = PRUNED_LEGS - count, share = __builtin_popcount(busy) / legs_left;
        // Most rays end early, so the first legs are the shortest.
        if (legs_left > 1 && share > 1 + count / 2) share = 1 + count / 2;
        int first = __builtin_ctz(busy), last = first;
        for (int i = 0; i == 0 || i < share; i++, busy &= busy - 1) last = __builtin_ctz(busy);
        starts[count] = course_at(course, first);
        ends[count] = course_at(course, last + 1);
        boxes[count] = course_box(course, starts[count], ends[count]);
    }
    return count;
}

static void walk_in_legs(Walker *walker, const Course *course, uint32_t busy,
                         const Tape *distance) {
    Tracer *tracer = walker->tracer;
    float starts[PRUNED_LEGS], ends[PRUNED_LEGS];
    Box boxes[PRUNED_LEGS];
    int count = plan_legs(course, busy, starts, ends, boxes);
    pruner_start(&tracer->pruner, distance, boxes, count);
    find_ranges(&tracer->pruner, walker->row + ROW_OPERANDS);
    const Ranges *clearance = &tracer->pruner.ranges[WALK_CLEARANCE];
    for (int i = 0; i < count && walker->count > 0; i++) {
        if (walker->walk == WALK_HIT) {
            if (clearance->low[i] > 0 || clearance->high[i] < 0) continue;
            skip_to(walker, starts[i]);
        }
        ArenaMark mark = arena_mark(tracer->scratch);
        walk_until(walker, pruner_shorten(&tracer->pruner, i, tracer->scratch), ends[i]);
        arena_rewind(tracer->scratch, mark);
        take_rays(walker, tracer->waiting, tracer->waiting_count);
        tracer->waiting_count = 0;
    }
}

// Rays that start far apart share little that could be pruned, so those on either side of the
// course's line walk as two groups. Returns false if they are better kept together.
static bool walk_in_halves(Walker *walker, const Course *course, const Tape *distance) {
    int axis = 0;
    for (int i = 1; i < 3; i++)
        if (course->origin_width[i] > course->origin_width[axis]) axis = i;
    float part_size = walker->row[ROW_HIGH + axis] - walker->row[ROW_LOW + axis];
    float middle = course->origin[axis], width = course->origin_width[axis];
    // Where rounding hides the width, one half would be empty.
    bool has_two_sides = middle - width / 2 < middle;
    if (walker->count < FEWEST_HALVED_RAYS || !has_two_sides ||
        !(width > WIDEST_UNHALVED * part_size))
        return false;

    ArenaMark mark = arena_mark(walker->tracer->scratch);
    Slot *others = arena_take(walker->tracer->scratch, WALK_SLOTS * sizeof(Slot));
    int kept = 0, other_count = 0;
    for (int v = 0; v < vectors_for(walker->count); v++) {
        unsigned present = bits_of(lane_numbers() < (float)(walker->count - v * LANES));
        unsigned below = present & bits_of(FIELD(WALK_ORIGIN + axis)[v] < middle);
        other_count =
            move_rays(others, other_count, walker->slots, v, present & ~below, walker->last_slot);
        kept = move_rays(walker->slots, kept, walker->slots, v, below, walker->last_slot);
    }
    walker->count = kept;
    walk_together(walker, distance);
    take_rays(walker, others, other_count);
    walk_together(walker, distance);
    arena_rewind(walker->tracer->scratch, mark);
    return true;
}

// Rays that cover much of a part need most of its formula, and its machine code runs that quickest.
static bool is_worth_pruning(const Walker *walker, const Course *course, const Tape *distance) {
    if (!pruner_pays(distance, USUAL_STEPS * vectors_for(walker->count))) return false;
    float width = 0, size = 0;
    for (int i = 0; i < 3; i++) {
        width = fmaxf(width, course->origin_width[i] + course->direction_width[i] * course->last);
        size = fmaxf(size, walker->row[ROW_HIGH + i] - walker->row[ROW_LOW + i]);
    }
    return !distance->twin ||
           width <= (distance->twin->in_pieces ? WIDEST_PRUNED : WIDEST_INTERPRETED) * size;
}

// Only a hit may be looked for from a later start. What the other walks find depends on where they
// step, so they are only cut short.
void walk_together(Walker *walker, const Tape *distance) {
    Course course = course_of(walker);
    bool prunes = is_worth_pruning(walker, &course, distance);
    if (prunes && walk_in_halves(walker, &course, distance)) return;
    uint32_t busy = find_busy_stretches(walker, &course, distance);
    if (!busy) return;
    end_at(walker, course_at(&course, STRETCHES - __builtin_clz(busy)));
    if (walker->walk != WALK_HIT) busy = UINT32_MAX >> __builtin_clz(busy);
    if (prunes && distance->twin && !distance->twin->in_pieces)
        prunes = pruner_pays(distance, count_steps(walker, &course) * vectors_for(walker->count));
    if (prunes) {
        walk_in_legs(walker, &course, busy, distance);
    } else {
        skip_to(walker, course_at(&course, __builtin_ctz(busy)));
        walk_until(walker, distance, INFINITY);
    }
}
