// How rays may step through a shape. In order of preference:
//
// 1. Every slope in it is stated, as the library's are. Its step is its value over its slope.
// 2. A Lipschitz constant can be proved for it, or for each of its terms; see prove.c.
// 3. Each ray proves its own way by ranges; see ir/passes/segment.c.
//
// All three are safe. The choice is made for speed, and so that rays do not run out of steps.
#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

// Deformations multiply their worst cases. Past this slope, rays would run out of steps.
#define STEEPEST_SHEAR 10

// A formula that is never negative is drawn where it is zero, so that must count as inside.
#define SINK 1e-20

typedef struct {
    const Node *step, *clearance;
} Stated;

static Stated stated_step(SceneBuilder *builder, const Shape *shape, const Node *point);

static Stated whole_step(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Lowered lowered = shape_lower(builder, shape, point);
    if (!lowered.slope) return (Stated){lowered.value, lowered.value};
    const Node *step = node_op(builder, OP_DIV, lowered.value, lowered.slope);
    return (Stated){step, shape->kind == SHAPE_LEAF ? step : lowered.value};
}

// A sharp join only picks among its members, so one steep member does not slow the others. The fold
// is taken whole up to its last blend, and member by member from there.
static Stated combination_step(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Members members = shape_members(builder, shape), start = members;
    while (start.count > 1 && join_is_sharp(members.items[start.count - 1].join)) start.count--;
    if (start.count == members.count && members.count > 1) return whole_step(builder, shape, point);
    Stated so_far = stated_step(builder, shape_of_members(builder, start, shape->span), point);
    for (const Member *next = members.items + start.count; next < members.items + members.count;
         next++) {
        Stated own = stated_step(builder, next->shape, point);
        so_far = (Stated){join_values(builder, next->join, so_far.step, own.step, point),
                          join_values(builder, next->join, so_far.clearance, own.clearance, point)};
    }
    return so_far;
}

static void trace_copy(SceneBuilder *builder, const Shape *repeat, const Node *point,
                       const Node *cell, const Node **results) {
    Stated copy = stated_step(builder, repeat->child, point);
    results[0] = copy.step, results[1] = copy.clearance;
    tiling_bind(builder, repeat->tiling, cell, results, TILING_RESULTS);
}

static void merge_copies(SceneBuilder *builder, const Node **so_far, const Node *const *next) {
    for (int i = 0; i < TILING_RESULTS; i++)
        so_far[i] = node_op(builder, OP_MIN, so_far[i], next[i]);
}

static Stated repeat_step(SceneBuilder *builder, const Shape *shape, const Node *point) {
    const Node *results[TILING_RESULTS];
    tiling_fold(builder, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
    return (Stated){tiling_limit_step(builder, shape, point, results[0]), results[1]};
}

static Stated wrapper_step(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Stated inner = stated_step(builder, shape->child, shape_inner_point(builder, shape, point));
    const Node *step = shape_outer_value(builder, shape, inner.step, point);
    if (shape->kind == SHAPE_MAP && shape->map->lipschitz.function)
        step =
            node_op(builder, OP_DIV, step, closure_apply(builder, shape->map->lipschitz, &point));
    return (Stated){step, shape_outer_value(builder, shape, inner.clearance, point)};
}

static Stated stated_step(SceneBuilder *builder, const Shape *shape, const Node *point) {
    bool is_whole =
        shape->kind == SHAPE_LEAF || (shape->kind == SHAPE_MAP && map_reads_values(shape->map));
    if (is_whole || !(shape->flags & HAS_OWN_STEP)) return whole_step(builder, shape, point);
    if (shape->kind == SHAPE_COMBINE) return combination_step(builder, shape, point);
    if (shape->kind == SHAPE_REPEAT) return repeat_step(builder, shape, point);
    return wrapper_step(builder, shape, point);
}

// Ranges find where a solid of zeros begins, as they would a change of sign.
unsigned shape_traits(const Shape *shape, bool is_ranged) {
    bool touches = !(shape->flags & HAS_HIDDEN_FACES) ||
                   shape->flags & (is_ranged ? HAS_SHEETS : HAS_UNSIGNED);
    return (touches ? KERNEL_TOUCHES : KERNEL_UNDERSTATES) | (is_ranged ? KERNEL_IS_RANGED : 0) |
           (shape->flags & HAS_SQUASH ? KERNEL_UNDERSTATES : 0) |
           (shape->flags & HAS_FRACTAL ? KERNEL_IS_FRACTAL : 0) |
           (shape->flags & HAS_UNSIGNED ? KERNEL_IS_UNSIGNED : 0);
}

// Whether the shape's value says so little of its surface that only ranges are of use.
static bool needs_ranges(SceneBuilder *builder, const Shape *shape, const Bounds *bounds) {
    if (shape->flags & HAS_SQUASH) return true;
    if (!(shape->flags & HAS_SHEAR) || shape->flags & HAS_UNKNOWN_SLOPE) return false;
    const Node *point = ir_variable(builder->graph, shape_width(shape), false, "p");
    const Node *slope = shape_lower(builder, shape, point).slope;
    if (!slope) return false;
    Evaluator *evaluator = evaluator_new(builder, point, slope);
    double middle[3];
    Cuboid box = cuboid_near(bounds, bounds_size(bounds) ?: 4);
    cuboid_middle(&box, evaluator->uses_axis, middle);
    bool is_steep = evaluator_value(evaluator, middle) > STEEPEST_SHEAR;
    evaluator_free(evaluator);
    return is_steep;
}

// What rays prove their way by. It is scaled to stand in for a distance; see instances/derived.c.
static const Node *ranged_value(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                                const Node *point) {
    const Node *variable = ir_variable(builder->graph, point->width, false, "p");
    Evaluator *evaluator =
        evaluator_new(builder, variable, shape_distance(builder, shape, variable));
    double slope = evaluator_gentle_slope(evaluator, bounds);
    evaluator_free(evaluator);
    const Node *value = node_over(builder, shape_distance_in_groups(builder, shape, point), slope);
    if (!(shape->flags & HAS_UNSIGNED)) return value;
    return node_op(builder, OP_SUB, value, ir_number(builder->graph, SINK));
}

bool shape_distances(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                     const Node *point, const Node *distances[3]) {
    bool is_ranged = needs_ranges(builder, shape, bounds);
    if (!is_ranged && !(shape->flags & HAS_UNKNOWN_SLOPE)) {
        Stated stated = stated_step(builder, shape, point);
        distances[DISTANCE_VALUE] =
            shape->flags & HAS_OWN_STEP ? shape_distance(builder, shape, point) : stated.step;
        distances[DISTANCE_STEP] = stated.step;
        distances[DISTANCE_CLEARANCE] = stated.clearance;
        return true;
    }
    distances[DISTANCE_VALUE] = shape_distance(builder, shape, point);
    const Node *variable = ir_variable(builder->graph, point->width, false, "p");
    const Node *step =
        is_ranged ? NULL
                  : prove_step(builder, variable, shape_distance(builder, shape, variable), bounds);
    if (step) ir_substitute(builder->graph, &variable, &point, 1, &step, 1);
    distances[DISTANCE_STEP] = distances[DISTANCE_CLEARANCE] =
        step ?: ranged_value(builder, shape, bounds, point);
    return step != NULL;
}
