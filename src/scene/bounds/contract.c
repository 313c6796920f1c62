// A box is contracted one slab at a time, where interval arithmetic shows a slab to be empty: first
// in nested shells from far away, which finds the shape's scale, then by bisecting each side. A
// slab gets only a few tries, since a slab that is kept costs no more than a looser box.
//
// Intervals say nothing about some formulas, such as fractals and rotations by time. For those,
// points are walked downhill from all scales, and the box is put around where they end.
#include "scene/bounds/contract.h"

#include <math.h>

#define FARTHEST 1e7    // A shape that reaches past an eighth of this is endless.
#define FAR_TRIAL 1e4   // So is one that trials find past this.
#define TRIAL_ROOM 0.15 // Around what trials find, as a share of its size.
#define NEAREST 1e-5
#define SHELL_RATIO 8
#define PRECISION 4e-3 // Of a side, as a share of the box's length.
#define FINE_PRECISION 2e-5
#define LOOSE 0.08 // A gap that is worth another pass with more tries, likewise.

// Instructions after which no further pass begins. A looser box only costs a few steps.
enum { MAX_WORK = 1000 * 1000 };

enum { SIDES = 6, TRIES_PER_SLAB = 32, MAX_BISECTIONS = 24, MAX_PASSES = 4 };

typedef struct {
    Evaluator *evaluator;
    Cuboid box;
    Cuboid found; // Around the points that are known to be inside.
    int tries_per_slab, tries;
    bool gave_up;
} Contractor;

// Even sides are low, odd ones high.
static double *side_of(Cuboid *cuboid, int side) {
    return side % 2 ? &cuboid->axes[side / 2].high : &cuboid->axes[side / 2].low;
}

static double outwards(int side) {
    return side % 2 ? 1 : -1;
}

static double length_of(Interval interval) {
    return interval.high - interval.low;
}

static bool is_clear(Contractor *contractor, Cuboid cuboid) {
    if (contractor->tries-- <= 0) {
        contractor->gave_up = true;
        return false;
    }
    if (evaluator_range(contractor->evaluator, &cuboid).low > 0) return true;
    double middle[3] = {0};
    int widest = 0;
    double longest = 0;
    for (int i = 0; i < contractor->evaluator->width; i++) {
        middle[i] = (cuboid.axes[i].low + cuboid.axes[i].high) / 2;
        double length = contractor->evaluator->uses_axis[i] ? length_of(cuboid.axes[i]) : 0;
        if (length > longest) longest = length, widest = i;
    }
    if (evaluator_value(contractor->evaluator, middle) <= 0) {
        cuboid_include(&contractor->found, middle);
        return false;
    }
    Cuboid other = cuboid;
    cuboid.axes[widest].high = other.axes[widest].low = middle[widest];
    return is_clear(contractor, cuboid) && is_clear(contractor, other);
}

static bool try_moving(Contractor *contractor, int side, double place) {
    if (!contractor->evaluator->uses_axis[side / 2]) return false;
    if (outwards(side) * (*side_of(&contractor->found, side) - place) >= 0) return false;
    Cuboid slab = contractor->box;
    *side_of(&slab, side ^ 1) = place;
    contractor->tries = contractor->tries_per_slab;
    if (!is_clear(contractor, slab)) return false;
    *side_of(&contractor->box, side) = place;
    return true;
}

static void contract_shells(Contractor *contractor) {
    bool is_stuck[SIDES] = {0};
    int shells = (int)(log(FARTHEST / NEAREST) / log(SHELL_RATIO));
    for (int shell = 1; shell <= shells; shell++) {
        for (int side = 0; side < 2 * contractor->evaluator->width; side++) {
            double place = outwards(side) * FARTHEST / pow(SHELL_RATIO, shell);
            const Interval *axis = &contractor->box.axes[side / 2];
            if (!is_stuck[side] && place > axis->low && place < axis->high)
                is_stuck[side] = !try_moving(contractor, side, place);
        }
    }
}

// The length that a side's precision is a share of.
static double scale_of(Contractor *contractor, int side) {
    double length = length_of(contractor->box.axes[side / 2]);
    return length < FARTHEST / 2 ? length : fmax(fabs(*side_of(&contractor->box, side)), 1);
}

// Each side is looked for within `depth` of where it is. That and `precision` are shares.
static void bisect_sides(Contractor *contractor, double depth, double precision) {
    double limits[SIDES];
    int sides = 2 * contractor->evaluator->width;
    for (int side = 0; side < sides; side++)
        limits[side] =
            *side_of(&contractor->box, side) - outwards(side) * depth * scale_of(contractor, side);
    for (int round = 0; round < MAX_BISECTIONS; round++) {
        for (int side = 0; side < sides; side++) {
            double place = *side_of(&contractor->box, side), sign = outwards(side);
            limits[side] =
                sign * fmax(sign * limits[side], sign * *side_of(&contractor->box, side ^ 1));
            if (fabs(place) >= FARTHEST ||
                fabs(place - limits[side]) <= precision * scale_of(contractor, side))
                continue;
            double middle = (place + limits[side]) / 2;
            if (!try_moving(contractor, side, middle)) limits[side] = middle;
        }
    }
}

// Whether a side that has an end lies well beyond every point that was found inside.
static bool may_be_loose(Contractor *contractor) {
    for (int side = 0; side < 2 * contractor->evaluator->width; side++) {
        double place = *side_of(&contractor->box, side);
        double gap = fabs(place - *side_of(&contractor->found, side));
        if (fabs(place) < FARTHEST && gap > LOOSE * scale_of(contractor, side)) return true;
    }
    return false;
}

void contract_by_intervals(Evaluator *evaluator, Cuboid *box) {
    Contractor contractor = {.evaluator = evaluator, .box = *box, .found = cuboid_empty()};
    for (int side = 0; side < SIDES; side++)
        *side_of(&contractor.box, side) = fmin(fmax(*side_of(box, side), -FARTHEST), FARTHEST);
    contractor.tries_per_slab = evaluator_effort(evaluator, TRIES_PER_SLAB);
    evaluator_choose(evaluator, 0, false);
    int64_t last_work = evaluator->builder->sampled + MAX_WORK;
    contract_shells(&contractor);
    for (int pass = 0; pass < MAX_PASSES; pass++, contractor.tries_per_slab *= 2) {
        contractor.gave_up = false;
        bisect_sides(&contractor, 1, PRECISION);
        if (!contractor.gave_up || !may_be_loose(&contractor) ||
            evaluator->builder->sampled > last_work)
            break;
    }
    // Where intervals are exact, a few single tries bring a side right up to a flat face.
    contractor.tries_per_slab = 1;
    bisect_sides(&contractor, 2 * PRECISION, FINE_PRECISION);
    for (int side = 0; side < 2 * evaluator->width; side++)
        if (fabs(*side_of(&contractor.box, side)) < FARTHEST)
            *side_of(box, side) = *side_of(&contractor.box, side);
}

bool contract_leaves_nothing(Evaluator *evaluator, const Cuboid *box) {
    Contractor contractor = {.evaluator = evaluator, .found = cuboid_empty()};
    contractor.tries = evaluator_effort(evaluator, 8 * TRIES_PER_SLAB);
    return is_clear(&contractor, *box);
}

// Follows Newton's method, a little too far, and gives whether it got into the shape.
static bool descend(Evaluator *evaluator, double point[3]) {
    enum { MAX_STEPS = 16 };
    for (int step = 0; step < MAX_STEPS; step++) {
        double value = evaluator_value(evaluator, point), gradient[3];
        if (value <= 0) return true;
        double scale = hypot(hypot(point[0], point[1]), point[2]);
        double slope = evaluator_gradient(evaluator, point, value, 1e-9 * scale, gradient);
        if (!(slope > 0 && isfinite(slope))) return false;
        if (value / slope < 1e-7 * scale) return true;
        for (int i = 0; i < 3; i++)
            point[i] -= gradient[i] / slope * fmin(1.05 * value / slope, scale);
    }
    return false;
}

static void try_from(Evaluator *evaluator, const Cuboid *starts, int count, Cuboid *found) {
    for (int i = 0; i < count; i++) {
        double point[3];
        evaluator_choose(evaluator, i, true);
        evaluator_random_point(evaluator, starts, point);
        if (descend(evaluator, point)) cuboid_include(found, point);
    }
}

static bool has_open_side(const Evaluator *evaluator, Cuboid *box) {
    for (int side = 0; side < 2 * evaluator->width; side++)
        if (bounds_side_is_endless(*side_of(box, side))) return true;
    return false;
}

static bool reaches_far(Cuboid *found) {
    for (int side = 0; side < SIDES; side++)
        if (outwards(side) * *side_of(found, side) > FAR_TRIAL) return true;
    return false;
}

// A shape that is endless one way may be anywhere along another, too rarely for trials to see. So
// one find far away leaves every side as it is, and so do finds that keep spreading.
void contract_by_trials(Evaluator *evaluator, Cuboid *box) {
    enum { SCALES = 10, SCALE_TRIALS = 12, CLOSE_ROUNDS = 5, CLOSE_TRIALS = 64 };
    for (int i = 0; i < evaluator->width; i++)
        if (!evaluator->uses_axis[i]) return;
    if (!has_open_side(evaluator, box)) return;
    Cuboid found = cuboid_empty();
    for (int scale = 0; scale < SCALES; scale++) {
        double half = FARTHEST / 10 / pow(SHELL_RATIO, scale);
        Cuboid starts = cuboid_meet((Cuboid){{{-half, half}, {-half, half}, {-half, half}}}, box);
        try_from(evaluator, &starts, evaluator_effort(evaluator, SCALE_TRIALS), &found);
        if (reaches_far(&found)) return;
    }
    if (!(length_of(found.axes[0]) > 0)) return;
    for (int round = 0; round < CLOSE_ROUNDS; round++) {
        Cuboid starts = cuboid_meet(cuboid_widened(found, 0.6), box);
        double before = cuboid_size(&found);
        try_from(evaluator, &starts, evaluator_effort(evaluator, CLOSE_TRIALS), &found);
        if (reaches_far(&found)) return;
        if (round > 0 && cuboid_size(&found) < (1 + TRIAL_ROOM / 2) * before) {
            *box = cuboid_meet(cuboid_widened(found, TRIAL_ROOM), box);
            return;
        }
    }
}
