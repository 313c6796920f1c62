// Finds where a shape really ends along an axis, since the box of a turned, cut or deformed shape
// is too large to stand it on a floor by.
//
// Points on one face of the box are dropped onto the surface by Newton's method, and the furthest
// few then climb along it. A point dropped from far away lands on the very end of any exact shape,
// however thin it is there; the others serve for distances that are only right near the surface.
#include <math.h>
#include <stdlib.h>

#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

enum {
    START_COUNT = 40,
    MIN_STARTS = 6,
    CLIMBER_COUNT = 4,
    MAX_DROP_STEPS = 16,
    MAX_CLIMB_STEPS = 40
};

typedef struct {
    double at[3];
    double reach; // Towards the end that is sought; -INFINITY if it is not on the surface.
} Spot;

typedef struct {
    Evaluator *evaluator;
    Cuboid box;
    double size;
    int axis, sign;
    int64_t last_work; // Past this count of instructions, the search makes do with what it has.
    bool is_distance;  // The formula does not overstate.
} EndSearch;

static int64_t work_left(const EndSearch *search) {
    return search->last_work - search->evaluator->builder->sampled;
}

// Lifts a spot towards the end, and lets it fall onto the surface.
static Spot drop(EndSearch *search, Spot spot, double lift) {
    Evaluator *evaluator = search->evaluator;
    spot.at[search->axis] += search->sign * lift;
    spot.reach = -INFINITY;
    for (int i = 0; i < MAX_DROP_STEPS; i++) {
        double distance = evaluator_value(evaluator, spot.at), gradient[3];
        if (!isfinite(distance)) break;
        if (distance < 1e-7 * search->size) {
            spot.reach = search->sign * spot.at[search->axis];
            break;
        }
        double slope = evaluator_gradient(evaluator, spot.at, distance,
                                          1e-8 * (search->size + distance), gradient);
        for (int j = 0; j < 3; j++) spot.at[j] -= gradient[j] * distance / (slope * slope);
    }
    return spot;
}

static double climb(EndSearch *search, Spot spot) {
    double lift = search->size / 8;
    for (int i = 0; i < MAX_CLIMB_STEPS && lift > 1e-4 * search->size && work_left(search) > 0;
         i++) {
        Spot next = drop(search, spot, lift);
        if (!(next.reach > spot.reach + 1e-7 * search->size)) lift /= 3;
        if (next.reach > spot.reach) spot = next;
    }
    return spot.reach;
}

// A point on the face, spread by the plastic number so that no symmetry repeats one.
static Spot start(const EndSearch *search, int index) {
    static const double strides[] = {0.7548776662, 0.5698402910};
    Spot spot = {0};
    for (int i = 0; i < search->evaluator->width; i++) {
        double share = search->sign > 0;
        if (i != search->axis) share = fmod(0.49 + index * strides[(i + 1) % 3 == search->axis], 1);
        spot.at[i] =
            search->box.axes[i].low + share * (search->box.axes[i].high - search->box.axes[i].low);
    }
    return spot;
}

static int furthest_first(const void *a, const void *b) {
    double first = ((const Spot *)a)->reach;
    double second = ((const Spot *)b)->reach;
    return (first < second) - (first > second);
}

// The furthest reach that is found, or `limit` if that is no better.
static double find_reach(EndSearch *search, double limit) {
    double enough = limit - 1e-4 * search->size;
    Spot far = start(search, 0);
    far.at[search->axis] += search->sign * 1e4 * search->size;
    double promised =
        search->sign * far.at[search->axis] - evaluator_value(search->evaluator, far.at);
    Spot spots[START_COUNT] = {drop(search, far, 0)};
    if (search->is_distance && fabs(spots[0].reach - promised) < 1e-4 * search->size)
        return spots[0].reach > enough ? limit : spots[0].reach;
    int count = 1;
    for (int64_t kept = work_left(search) / 3; count < START_COUNT && work_left(search) > kept;
         count++) {
        spots[count] = drop(search, start(search, count), 0);
        if (spots[count].reach > enough) return limit;
    }
    if (count < MIN_STARTS) return limit;
    qsort(spots, (size_t)count, sizeof *spots, furthest_first);
    double reach = -INFINITY;
    for (int i = 0; i < CLIMBER_COUNT && isfinite(spots[i].reach); i++)
        reach = fmax(reach, climb(search, spots[i]));
    return isfinite(reach) && reach <= enough ? reach : limit;
}

double shape_search_end(SceneBuilder *builder, const Shape *shape, const Bounds *bounds, int axis,
                        int sign, int64_t work) {
    const Node *point = ir_variable(builder->graph, shape_width(shape), false, "p");
    EndSearch search = {evaluator_new(builder, point, shape_distance(builder, shape, point)),
                        cuboid_of_bounds(bounds),
                        bounds_size(bounds),
                        axis,
                        sign,
                        builder->sampled + work,
                        !(shape->flags & (HAS_SLOPE | HAS_UNKNOWN_SLOPE))};
    double side = (sign > 0 ? bounds->high : bounds->low)[axis].value;
    double reach = find_reach(&search, sign * side);
    evaluator_free(search.evaluator);
    return sign * reach;
}
