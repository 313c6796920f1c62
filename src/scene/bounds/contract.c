// A box is contracted one slab at a time, where interval arithmetic shows a slab to be empty: first
// in nested shells from far away, which finds the shape's scale, then by bisecting each side. A
// slab gets only a few tries, since a slab that is kept costs no more than a looser box.
#include "scene/bounds/contract.h"

#include <math.h>

#define FARTHEST 1e7 // A shape that reaches past an eighth of this is endless.
#define NEAREST 1e-5
#define SHELL_RATIO 8
#define PRECISION 4e-3 // Of a side, as a share of the box's length.
#define FINE_PRECISION 2e-5
#define LOOSE 0.08 // A gap that is worth another pass with more tries, likewise.

// Instructions after which no further pass begins. A looser box only costs a few steps.
enum { MAX_WORK = 1000 * 1000, USUAL_COST = 400, MAX_TRIES_PER_SLAB = 600 };

// No slab is tried past this many more, and so many for each of the formula's own.
enum { LAST_WORK = 4 * MAX_WORK, LAST_WORK_PER_INSTRUCTION = 2000 };

enum { SIDES = 6, TRIES_PER_SLAB = 32, MAX_BISECTIONS = 24, MAX_PASSES = 4 };

typedef struct {
    Evaluator *evaluator;
    Cuboid box;
    Cuboid found; // Around the points that are known to be inside.
    int tries_per_slab, tries;
    int64_t last_work;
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

static Contractor contractor_for(Evaluator *evaluator, const Cuboid *box) {
    int64_t work = LAST_WORK + (int64_t)LAST_WORK_PER_INSTRUCTION * evaluator->program->length;
    return (Contractor){evaluator, *box, cuboid_empty(),
                        .last_work = evaluator->builder->work + work};
}

static bool is_clear(Contractor *contractor, Cuboid cuboid) {
    if (contractor->tries-- <= 0 || contractor->evaluator->builder->work > contractor->last_work) {
        contractor->gave_up = true;
        return false;
    }
    if (evaluator_range(contractor->evaluator, &cuboid).low > 0) return true;
    double middle[3];
    int widest = cuboid_middle(&cuboid, contractor->evaluator->uses_axis, middle);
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

// Returns whether a side has moved. One that is stuck may come free once the others are closer.
static bool contract_shells(Contractor *contractor) {
    bool is_stuck[SIDES] = {0}, has_moved = false;
    int shells = (int)(log(FARTHEST / NEAREST) / log(SHELL_RATIO));
    for (int shell = 1; shell <= shells; shell++) {
        for (int side = 0; side < 2 * contractor->evaluator->width; side++) {
            double place = outwards(side) * FARTHEST / pow(SHELL_RATIO, shell);
            const Interval *axis = &contractor->box.axes[side / 2];
            if (is_stuck[side] || !(place > axis->low && place < axis->high)) continue;
            is_stuck[side] = !try_moving(contractor, side, place);
            has_moved |= !is_stuck[side];
        }
    }
    return has_moved;
}

// Whether a side is still far beyond all that was found inside, for want of tries.
static bool is_far_out(Contractor *contractor) {
    double size = fmax(cuboid_size(&contractor->found), 1);
    for (int side = 0; side < 2 * contractor->evaluator->width; side++)
        if (contractor->evaluator->uses_axis[side / 2] &&
            outwards(side) * *side_of(&contractor->box, side) >
                fmax(outwards(side) * *side_of(&contractor->found, side), 0) + 100 * size)
            return contractor->gave_up;
    return false;
}

// A longer formula gets fewer tries, down to a sixth.
static int tries_for(const Evaluator *evaluator, int wanted) {
    return (int)ceil(wanted / fmin(fmax(evaluator->cost / USUAL_COST, 1), 6));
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
    Contractor contractor = contractor_for(evaluator, box);
    for (int side = 0; side < SIDES; side++)
        *side_of(&contractor.box, side) = fmin(fmax(*side_of(box, side), -FARTHEST), FARTHEST);
    int usual_tries = contractor.tries_per_slab = tries_for(evaluator, TRIES_PER_SLAB);
    int64_t last_work = evaluator->builder->work + MAX_WORK;
    // Closing the box at all is worth far more tries than making it tight.
    for (bool has_moved = contract_shells(&contractor);
         is_far_out(&contractor) && evaluator->builder->work < last_work;) {
        if (!has_moved && (contractor.tries_per_slab *= 4) > MAX_TRIES_PER_SLAB) break;
        contractor.gave_up = false;
        has_moved = contract_shells(&contractor);
    }
    contractor.tries_per_slab = usual_tries;
    last_work = evaluator->builder->work + MAX_WORK;
    for (int pass = 0; pass < MAX_PASSES; pass++, contractor.tries_per_slab *= 2) {
        contractor.gave_up = false;
        bisect_sides(&contractor, 1, PRECISION);
        if (!contractor.gave_up || !may_be_loose(&contractor) ||
            evaluator->builder->work > last_work)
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
    Contractor contractor = contractor_for(evaluator, box);
    contractor.tries = tries_for(evaluator, 8 * TRIES_PER_SLAB);
    return is_clear(&contractor, *box);
}
