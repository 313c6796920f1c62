// Where ranges cannot close a formula's box, points are walked downhill from all scales, and a box
// is put around where they end. That is a guess. It frames and meshes the shape, but only a fractal
// is drawn within it.
#include <math.h>

#include "scene/bounds/contract.h"

#define FARTHEST_START 1e6
#define FAR_FIND 1e4 // A shape that is found past this is endless.
#define ROOM 0.15    // Around what is found, as a share of its size.

enum { SCALES = 10, SCALE_RATIO = 8, SCALE_TRIALS = 12, CLOSE_ROUNDS = 5, CLOSE_TRIALS = 64 };
enum { MAX_STEPS = 16, USUAL_COST = 400, USUAL_SECONDS = 60 };

// Follows Newton's method, a little too far, and gives whether it got into the shape.
static bool descend(Evaluator *evaluator, double point[3]) {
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

// An unknown with no end goes far on every other trial, and otherwise stays where it is likely.
static double trial_value(Evaluator *evaluator, const Unknown *unknown, int trial) {
    if (trial == 0) return unknown->present;
    if (unknown->allowed.high < UNKNOWN_LIMIT) return evaluator_random(evaluator, unknown->allowed);
    if (trial % 2) return exp(evaluator_random(evaluator, (Interval){0, log(UNKNOWN_LIMIT)}));
    if (unknown->slot == UNIFORM_TIME)
        return evaluator_random(evaluator, (Interval){0, USUAL_SECONDS});
    return unknown->present +
           (fabs(unknown->present) ?: 1) * evaluator_random(evaluator, (Interval){-0.5, 0.5});
}

// Returns false if a find lies so far away that the shape must be endless.
static bool try_from(Evaluator *evaluator, const Cuboid *starts, int count, Cuboid *found) {
    count = (int)ceil(count / fmin(fmax(evaluator->cost / USUAL_COST, 1), 6));
    for (int i = 0; i < count; i++) {
        double point[3];
        LIST_EACH (unknown, &evaluator->unknowns)
            evaluator_set(evaluator, unknown, trial_value(evaluator, unknown, i));
        evaluator_random_point(evaluator, starts, point);
        if (!descend(evaluator, point)) continue;
        if (fmax(fmax(fabs(point[0]), fabs(point[1])), fabs(point[2])) > FAR_FIND) return false;
        cuboid_include(found, point);
    }
    return true;
}

// A shape that is endless one way may be anywhere along another, too rarely for trials to see. So
// one find far away leaves every side as it is, and so do finds that keep spreading.
static Cuboid search(Evaluator *evaluator, const Cuboid *box) {
    Cuboid found = cuboid_empty();
    for (int scale = 0; scale < SCALES; scale++) {
        double half = FARTHEST_START / pow(SCALE_RATIO, scale);
        Cuboid starts = cuboid_meet((Cuboid){{{-half, half}, {-half, half}, {-half, half}}}, box);
        if (!try_from(evaluator, &starts, SCALE_TRIALS, &found)) return *box;
    }
    for (int round = 0; round < CLOSE_ROUNDS && found.axes[0].high > found.axes[0].low; round++) {
        Cuboid starts = cuboid_meet(cuboid_widened(found, 0.6), box);
        double before = cuboid_size(&found);
        if (!try_from(evaluator, &starts, CLOSE_TRIALS, &found)) return *box;
        if (round > 0 && cuboid_size(&found) < (1 + ROOM / 2) * before)
            return cuboid_meet(cuboid_widened(found, ROOM), box);
    }
    return *box;
}

Cuboid contract_by_descent(Evaluator *evaluator, const Cuboid *box) {
    bool is_open = false;
    for (int i = 0; i < evaluator->width; i++) {
        if (!evaluator->uses_axis[i]) return *box;
        is_open |=
            bounds_side_is_endless(box->axes[i].low) || bounds_side_is_endless(box->axes[i].high);
    }
    Cuboid guess = is_open ? search(evaluator, box) : *box;
    LIST_EACH (unknown, &evaluator->unknowns) evaluator_set(evaluator, unknown, unknown->present);
    return guess;
}
