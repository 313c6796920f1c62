// Ranges and boxes of formulas that nothing was stated for. A box must hold for every value of time
// and of the params. Where that would make it loose, it is itself a formula: tight while they have
// their present values, and the wide one otherwise.
#include "scene/search.h"

#include <math.h>

#include "scene/shave.h"

// How far an unknown may stray from its present value before the wide box takes over.
#define LEEWAY 1e-4

// A wide box that is at most this much longer than the tight one serves at all times.
#define ACCEPTABLE_GROWTH 1.3

// A formula longer than this is left with the box that it was given, if that has an end.
enum { LONGEST_TO_TIGHTEN = 1000 };

// A shape made of more than this is taken to hold something.
enum { LARGEST_VOID = 16 };

static const Node *new_point(Modeller *modeller, int width) {
    return formula_variable(modeller->graph, width, false, "p");
}

static Interval range_everywhere(Modeller *modeller, const Node *point, const Node *formula) {
    Bounds everywhere = bounds_endless();
    Cuboid cuboid = cuboid_of_bounds(&everywhere);
    Sampler *sampler = sampler_new(modeller, point, formula);
    Interval range = sampler_range(sampler, &cuboid);
    sampler_free(sampler);
    double limit = SHAPE_FAR / 1e3;
    return (Interval){range.low > -limit ? range.low : -SCENE_ENDLESS,
                      range.high < limit ? range.high : SCENE_ENDLESS};
}

double search_greatest(Modeller *modeller, Closure function) {
    const Node *point = new_point(modeller, function.function->inputs[0]->width);
    return range_everywhere(modeller, point, closure_apply(modeller, function, &point)).high;
}

Interval search_range(Modeller *modeller, Operand operand) {
    if (!operand.live) return (Interval){operand.value, operand.value};
    return range_everywhere(modeller, new_point(modeller, 2), operand.live);
}

Bounds search_settle(Modeller *modeller, const Bounds *bounds, int varies) {
    Bounds settled = *bounds;
    for (int i = 0; i < 3; i++) {
        if (bounds->low[i].live && bounds->low[i].live->varies & varies)
            settled.low[i] = operand_constant(search_range(modeller, bounds->low[i]).low);
        if (bounds->high[i].live && bounds->high[i].live->varies & varies)
            settled.high[i] = operand_constant(search_range(modeller, bounds->high[i]).high);
    }
    return settled;
}

bool search_agree(Modeller *modeller, const Shape *a, const Shape *b, const Bounds *bounds) {
    enum { TRIALS = 256 };
    const Node *point = new_point(modeller, shape_width(a));
    Sampler *sampler = sampler_new(modeller, point,
                                   node_op(modeller, OP_SUB, shape_distance(modeller, a, point),
                                           shape_distance(modeller, b, point)));
    double size = bounds_size(bounds), place[3];
    Cuboid near = cuboid_near(bounds, size > 0 ? size : 1);
    bool agree = true;
    for (int i = 0, count = sampler_effort(sampler, TRIALS); agree && i < count; i++) {
        sampler_choose(sampler, i, false);
        sampler_random_point(sampler, &near, place);
        agree = fabs(sampler_value(sampler, place)) <= 1e-9 * (size > 0 ? size : 1);
    }
    sampler_free(sampler);
    return agree;
}

// Holds the params, or time, to their present values. Gives the condition that they have them.
static const Node *pin(Sampler *sampler, bool pins_time, const Node *condition) {
    Modeller *modeller = sampler->modeller;
    LIST_EACH (unknown, &sampler->unknowns) {
        if (unknown->slot < 0 || (unknown->slot == UNIFORM_TIME) != pins_time) continue;
        double leeway = LEEWAY * fmax(fabs(unknown->present), LEEWAY);
        unknown->allowed = (Interval){unknown->present - leeway, unknown->present + leeway};
        const Node *uniform = formula_uniform(modeller->graph, unknown->slot, 1, NULL);
        const Node *off =
            node_op(modeller, OP_SUB, uniform, formula_number(modeller->graph, unknown->present));
        const Node *holds = node_op(modeller, OP_LESS_EQUAL, node_op(modeller, OP_ABS, off, NULL),
                                    formula_number(modeller->graph, leeway));
        condition = condition ? node_op(modeller, OP_AND, condition, holds) : holds;
    }
    return condition;
}

static Bounds shaved(Sampler *sampler, const Bounds *within) {
    Cuboid box = cuboid_of_bounds(within);
    shave_by_intervals(sampler, &box);
    shave_by_trials(sampler, &box);
    Operand low[3], high[3];
    for (int i = 0; i < 3; i++)
        low[i] = operand_constant(box.axes[i].low), high[i] = operand_constant(box.axes[i].high);
    return bounds_from_operands(low, high, sampler->width);
}

static Operand either(Modeller *modeller, const Node *condition, Operand now, Operand otherwise) {
    if (now.value == otherwise.value) return now;
    now.live = formula_op(modeller->graph, OP_SELECT, condition, operand_node(modeller, now),
                          operand_node(modeller, otherwise));
    return now;
}

static Bounds live_bounds(Sampler *sampler, const Bounds *within) {
    Bounds wide = shaved(sampler, within);
    const Node *condition = pin(sampler, false, NULL);
    Bounds tight = condition ? shaved(sampler, &wide) : wide;
    if (bounds_is_endless(&tight)) {
        const Node *also_now = pin(sampler, true, condition);
        if (also_now != condition) tight = shaved(sampler, &tight);
        condition = also_now;
    }
    bool will_do =
        !bounds_is_endless(&wide) && bounds_size(&wide) <= ACCEPTABLE_GROWTH * bounds_size(&tight);
    if (!condition || will_do) return wide;
    for (int i = 0; i < 3; i++) {
        tight.low[i] = either(sampler->modeller, condition, tight.low[i], wide.low[i]);
        tight.high[i] = either(sampler->modeller, condition, tight.high[i], wide.high[i]);
    }
    return tight;
}

Bounds search_bounds(Modeller *modeller, const Shape *shape, Operand level, const Bounds *within) {
    bool has_end = !bounds_is_endless(within);
    if (has_end && bounds_is_live(within)) return *within;
    Bounds fixed = search_settle(modeller, within, VARIES_PARAM | VARIES_TIME | VARIES_POINT);
    const Node *point = new_point(modeller, shape_width(shape));
    Sampler *sampler = sampler_new(modeller, point,
                                   node_op(modeller, OP_SUB, shape_distance(modeller, shape, point),
                                           operand_node(modeller, level)));
    uint64_t key = hash_mix(sampler->key, hash_bytes(&fixed, sizeof fixed));
    const Bounds *found = map_get(&modeller->found_bounds, key);
    if (!found) {
        bool is_too_long = has_end && sampler->cost > LONGEST_TO_TIGHTEN;
        Bounds bounds = is_too_long ? fixed : live_bounds(sampler, &fixed);
        found = arena_copy(modeller->arena, &bounds, sizeof bounds);
        map_put(modeller->arena, &modeller->found_bounds, key, found);
    }
    sampler_free(sampler);
    return bounds_meet(modeller, found, within);
}

bool shape_is_void(Modeller *modeller, const Shape *shape) {
    const Shape *first = shape->kind == SHAPE_COMBINE ? shape->members[0] : shape;
    if (shape->flags & HAS_UNKNOWN_BOUNDS || (first->kind == SHAPE_LEAF && !first->leaf->is_exact))
        return false;
    Bounds bounds = shape_bounds(modeller, shape);
    if (bounds_is_live(&bounds)) return false;
    if (bounds_is_empty(&bounds) || (!bounds_is_endless(&bounds) && bounds_size(&bounds) < OP_TINY))
        return true;
    if (shape->size > LARGEST_VOID || shape->kind == SHAPE_LEAF) return false;
    const Node *point = new_point(modeller, shape_width(shape));
    Sampler *sampler = sampler_new(modeller, point, shape_distance(modeller, shape, point));
    Cuboid box = cuboid_of_bounds(&bounds);
    bool is_void = shave_leaves_nothing(sampler, &box);
    sampler_free(sampler);
    return is_void;
}
