// Looks for a face that two shapes share. Such a face mostly lies on a side of the second one's
// box, so points on each side are dropped onto that shape, and the first is asked about where they
// land.
#include <math.h>

#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

// As shares of the size of the box.
#define ON_FACE 1e-7
#define BESIDE_FACE 1e-4

enum { TRIES = 48, MAX_DROP_STEPS = 6 };

typedef struct {
    Evaluator *first, *second;
    double size;
} Pair;

// Gives whether it landed. `normal` is that of the last step.
static bool drop(const Pair *pair, double point[3], double normal[3]) {
    for (int step = 0; step < MAX_DROP_STEPS; step++) {
        double value = evaluator_value(pair->second, point);
        if (step > 0 && fabs(value) < ON_FACE * pair->size) return true;
        double slope = evaluator_gradient(pair->second, point, value, ON_FACE * pair->size, normal);
        if (!(slope > 0 && isfinite(slope))) return false;
        for (int i = 0; i < 3; i++) {
            normal[i] /= slope;
            point[i] -= normal[i] * value / slope;
        }
    }
    return false;
}

static double ratio_beside(const Pair *pair, const double point[3], const double normal[3],
                           double side) {
    double beside[3];
    for (int i = 0; i < 3; i++) beside[i] = point[i] + side * BESIDE_FACE * pair->size * normal[i];
    return evaluator_value(pair->first, beside) / evaluator_value(pair->second, beside);
}

// On an edge, the ratios before and behind it differ.
static double ratio_at(const Pair *pair, const double point[3], const double normal[3]) {
    if (!(fabs(evaluator_value(pair->first, point)) < 10 * ON_FACE * pair->size)) return 0;
    double before = ratio_beside(pair, point, normal, 1);
    double behind = ratio_beside(pair, point, normal, -1);
    return fabs(before - behind) < 1e-4 * fabs(before) ? (before + behind) / 2 : 0;
}

double shape_shared_face(SceneBuilder *builder, const Shape *first, const Shape *second,
                         const Bounds *bounds, double sign) {
    int width = shape_width(second);
    const Node *point = ir_variable(builder->graph, width, false, "p");
    Pair pair = {evaluator_new(builder, point, shape_distance(builder, first, point)),
                 evaluator_new(builder, point, shape_distance(builder, second, point)),
                 bounds_size(bounds)};
    Cuboid box = cuboid_near(bounds, pair.size);
    double ratio = 0;
    for (int i = 0, count = evaluator_effort(pair.second, TRIES); i < count && ratio <= 0; i++) {
        double place[3], normal[3], room = 0.01 * pair.size;
        int axis = i / 2 % width;
        evaluator_random_point(pair.second, &box, place);
        place[axis] = i % 2 ? box.axes[axis].high + room : box.axes[axis].low - room;
        if (drop(&pair, place, normal)) ratio = sign * ratio_at(&pair, place, normal);
    }
    evaluator_free(pair.first);
    evaluator_free(pair.second);
    return fmax(ratio, 0);
}
