// Ranges and boxes of formulas that nothing was stated for. A box must hold for every value of time
// and of the params. Where that would make it loose, it is itself a formula: tight while they have
// their present values, and the wide one otherwise.
#include "scene/bounds/search.h"

#include <math.h>

#include "scene/bounds/contract.h"

// How far an unknown may stray from its present value before the wide box takes over.
#define LEEWAY 1e-4

// A wide box that is at most this much longer than the tight one serves at all times.
#define ACCEPTABLE_GROWTH 1.3

// A formula longer than this is left with the box that it was given, if that has an end.
enum { LONGEST_TO_TIGHTEN = 1000 };

// A shape made of more than this is taken to hold something.
enum { LARGEST_VOID = 16 };

static const Node *new_point(SceneBuilder *builder, int width) {
    return ir_variable(builder->graph, width, false, "p");
}

static Interval range_everywhere(SceneBuilder *builder, const Node *point, const Node *formula) {
    Bounds everywhere = bounds_endless();
    Cuboid cuboid = cuboid_of_bounds(&everywhere);
    Evaluator *evaluator = evaluator_new(builder, point, formula);
    Interval range = evaluator_range(evaluator, &cuboid);
    evaluator_free(evaluator);
    double limit = SHAPE_FAR / 1e3;
    return (Interval){range.low > -limit ? range.low : -SCENE_ENDLESS,
                      range.high < limit ? range.high : SCENE_ENDLESS};
}

double search_greatest(SceneBuilder *builder, Closure function) {
    const Node *point = new_point(builder, function.function->inputs[0]->width);
    return range_everywhere(builder, point, closure_apply(builder, function, &point)).high;
}

Interval search_range(SceneBuilder *builder, Operand operand) {
    if (!operand.live) return (Interval){operand.value, operand.value};
    return range_everywhere(builder, new_point(builder, 2), operand.live);
}

Bounds search_settle(SceneBuilder *builder, const Bounds *bounds, int varies) {
    Bounds settled = *bounds;
    for (int i = 0; i < 3; i++) {
        if (bounds->low[i].live && bounds->low[i].live->varies & varies)
            settled.low[i] = operand_constant(search_range(builder, bounds->low[i]).low);
        if (bounds->high[i].live && bounds->high[i].live->varies & varies)
            settled.high[i] = operand_constant(search_range(builder, bounds->high[i]).high);
    }
    return settled;
}

bool search_agree(SceneBuilder *builder, const Shape *a, const Shape *b, const Bounds *bounds) {
    enum { TRIALS = 256 };
    const Node *point = new_point(builder, shape_width(a));
    Evaluator *evaluator = evaluator_new(builder, point,
                                         node_op(builder, OP_SUB, shape_distance(builder, a, point),
                                                 shape_distance(builder, b, point)));
    double size = bounds_size(bounds), place[3];
    Cuboid near = cuboid_near(bounds, size > 0 ? size : 1);
    bool agree = true;
    for (int i = 0, count = evaluator_effort(evaluator, TRIALS); agree && i < count; i++) {
        evaluator_choose(evaluator, i, false);
        evaluator_random_point(evaluator, &near, place);
        agree = fabs(evaluator_value(evaluator, place)) <= 1e-9 * (size > 0 ? size : 1);
    }
    evaluator_free(evaluator);
    return agree;
}

// Holds the params, or time, to their present values. Gives the condition that they have them.
static const Node *pin(Evaluator *evaluator, bool pins_time, const Node *condition) {
    SceneBuilder *builder = evaluator->builder;
    LIST_EACH (unknown, &evaluator->unknowns) {
        if (unknown->slot < 0 || (unknown->slot == UNIFORM_TIME) != pins_time) continue;
        double leeway = LEEWAY * fmax(fabs(unknown->present), LEEWAY);
        unknown->allowed = (Interval){unknown->present - leeway, unknown->present + leeway};
        const Node *uniform = ir_uniform(builder->graph, unknown->slot, 1, NULL);
        const Node *off =
            node_op(builder, OP_SUB, uniform, ir_number(builder->graph, unknown->present));
        const Node *holds = node_op(builder, OP_LESS_EQUAL, node_op(builder, OP_ABS, off, NULL),
                                    ir_number(builder->graph, leeway));
        condition = condition ? node_op(builder, OP_AND, condition, holds) : holds;
    }
    return condition;
}

static Bounds contracted(Evaluator *evaluator, const Bounds *within) {
    Cuboid box = cuboid_of_bounds(within);
    contract_by_intervals(evaluator, &box);
    contract_by_trials(evaluator, &box);
    Operand low[3], high[3];
    for (int i = 0; i < 3; i++)
        low[i] = operand_constant(box.axes[i].low), high[i] = operand_constant(box.axes[i].high);
    return bounds_from_operands(low, high, evaluator->width);
}

static Operand either(SceneBuilder *builder, const Node *condition, Operand now,
                      Operand otherwise) {
    if (now.value == otherwise.value) return now;
    now.live = ir_op(builder->graph, OP_SELECT, condition, operand_node(builder, now),
                     operand_node(builder, otherwise));
    return now;
}

static Bounds live_bounds(Evaluator *evaluator, const Bounds *within) {
    Bounds wide = contracted(evaluator, within);
    const Node *condition = pin(evaluator, false, NULL);
    Bounds tight = condition ? contracted(evaluator, &wide) : wide;
    if (bounds_is_endless(&tight)) {
        const Node *also_now = pin(evaluator, true, condition);
        if (also_now != condition) tight = contracted(evaluator, &tight);
        condition = also_now;
    }
    bool will_do =
        !bounds_is_endless(&wide) && bounds_size(&wide) <= ACCEPTABLE_GROWTH * bounds_size(&tight);
    if (!condition || will_do) return wide;
    for (int i = 0; i < 3; i++) {
        tight.low[i] = either(evaluator->builder, condition, tight.low[i], wide.low[i]);
        tight.high[i] = either(evaluator->builder, condition, tight.high[i], wide.high[i]);
    }
    return tight;
}

Bounds search_bounds(SceneBuilder *builder, const Shape *shape, Operand level,
                     const Bounds *within) {
    bool has_end = !bounds_is_endless(within);
    if (has_end && bounds_is_live(within)) return *within;
    Bounds fixed = search_settle(builder, within, VARIES_PARAM | VARIES_TIME | VARIES_POINT);
    const Node *point = new_point(builder, shape_width(shape));
    Evaluator *evaluator =
        evaluator_new(builder, point,
                      node_op(builder, OP_SUB, shape_distance(builder, shape, point),
                              operand_node(builder, level)));
    uint64_t key = hash_mix(evaluator->key, hash_bytes(&fixed, sizeof fixed));
    const Bounds *found = map_get(&builder->found_bounds, key);
    if (!found) {
        bool is_too_long = has_end && evaluator->cost > LONGEST_TO_TIGHTEN;
        Bounds bounds = is_too_long ? fixed : live_bounds(evaluator, &fixed);
        found = arena_copy(builder->arena, &bounds, sizeof bounds);
        map_put(builder->arena, &builder->found_bounds, key, found);
    }
    evaluator_free(evaluator);
    return bounds_meet(builder, found, within);
}

bool shape_is_void(SceneBuilder *builder, const Shape *shape) {
    const Shape *first = shape->kind == SHAPE_COMBINE ? shape->members[0] : shape;
    if (shape->flags & HAS_UNKNOWN_BOUNDS || (first->kind == SHAPE_LEAF && !first->leaf->is_exact))
        return false;
    Bounds bounds = shape_bounds(builder, shape);
    if (bounds_is_live(&bounds)) return false;
    if (bounds_is_empty(&bounds) || (!bounds_is_endless(&bounds) && bounds_size(&bounds) < OP_TINY))
        return true;
    if (shape->size > LARGEST_VOID || shape->kind == SHAPE_LEAF) return false;
    const Node *point = new_point(builder, shape_width(shape));
    Evaluator *evaluator = evaluator_new(builder, point, shape_distance(builder, shape, point));
    Cuboid box = cuboid_of_bounds(&bounds);
    bool is_void = contract_leaves_nothing(evaluator, &box);
    evaluator_free(evaluator);
    return is_void;
}
