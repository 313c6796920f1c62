// Ranges and boxes of formulas that nothing was stated for. A box must hold for every value of time
// and of the params. Where that would make it loose, it is itself a formula: tight while they have
// their present values, and the wide one otherwise.
#include "scene/bounds/search.h"

#include <math.h>

#include "ir/passes/passes.h"
#include "scene/bounds/contract.h"

// How far an unknown may stray from its present value before the wide box takes over.
#define LEEWAY 1e-4

// A wide box that is at most this much longer than the tight one serves at all times.
#define ACCEPTABLE_GROWTH 1.3

// A formula longer than this is left with the box that it was given, if that has an end.
enum { LONGEST_TO_TIGHTEN = 1000 };

// A shape made of more shapes or operations than this is taken to hold something.
enum { LARGEST_VOID = 16, LONGEST_VOID = 20000 };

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

// A box with each live side fixed at its furthest.
static Bounds settled(SceneBuilder *builder, Bounds bounds) {
    for (int i = 0; i < 3; i++) {
        bounds.low[i] = operand_constant(search_range(builder, bounds.low[i]).low);
        bounds.high[i] = operand_constant(search_range(builder, bounds.high[i]).high);
    }
    return bounds;
}

static Operand side_over_cells(SceneBuilder *builder, Operand side, const Node *cell,
                               bool is_high) {
    if (!side.live || !(side.live->varies & VARIES_POINT)) return side;
    Graph *graph = builder->graph;
    Closure closure = ir_close(graph, NULL, CAPTURE_OPERANDS, &cell, 1, &side.live, 1);
    const Node **args = ARENA_ARRAY(builder->arena, const Node *, 1 + closure.captured_count);
    bool is_live = closure.function->varies;
    for (int i = 0; i < closure.captured_count; i++)
        is_live |= (args[i + 1] = closure.captured[i])->varies != 0;
    Interval ever = search_range(builder, side);
    Operand furthest = operand_constant(is_high ? ever.high : ever.low);
    if (!is_live) return furthest;
    const Interval *cells = map_get(&builder->cells, cell->id);
    const Node *range[2];
    args[0] =
        ir_constant(graph, (double[]){cells[0].low, cells[1].low, cells[2].low}, 3, true, NULL);
    pass_range(
        graph, (PassInput){closure.function, 0, args},
        ir_constant(graph, (double[]){cells[0].high, cells[1].high, cells[2].high}, 3, true, NULL),
        range);
    Operand now = operand_from_node(builder, range[is_high]);
    if (bounds_side_is_endless(furthest.value)) return now;
    return operand_binary(builder, is_high ? OP_MIN : OP_MAX, now, furthest);
}

Bounds search_over_cells(SceneBuilder *builder, const Bounds *bounds, const Node *cell) {
    Bounds over;
    for (int i = 0; i < 3; i++) {
        over.low[i] = side_over_cells(builder, bounds->low[i], cell, false);
        over.high[i] = side_over_cells(builder, bounds->high[i], cell, true);
    }
    return over;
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

static Operand either(SceneBuilder *builder, const Node *condition, Operand now,
                      Operand otherwise) {
    if (!now.live && !otherwise.live && now.value == otherwise.value) return now;
    now.live = ir_op(builder->graph, OP_SELECT, condition, operand_node(builder, now),
                     operand_node(builder, otherwise));
    return now;
}

// The first box where the condition holds, as it does at present, and otherwise the second.
static Bounds either_box(SceneBuilder *builder, const Node *condition, Bounds now,
                         const Bounds *otherwise) {
    for (int i = 0; i < 3; i++) {
        now.low[i] = either(builder, condition, now.low[i], otherwise->low[i]);
        now.high[i] = either(builder, condition, now.high[i], otherwise->high[i]);
    }
    return now;
}

static Bounds bounds_of_cuboid(const Cuboid *box, int width) {
    Operand low[3], high[3];
    for (int i = 0; i < 3; i++)
        low[i] = operand_constant(box->axes[i].low), high[i] = operand_constant(box->axes[i].high);
    return bounds_from_operands(low, high, width);
}

static Bounds contracted(Evaluator *evaluator, const Bounds *within) {
    Cuboid box = cuboid_of_bounds(within);
    contract_by_intervals(evaluator, &box);
    return bounds_of_cuboid(&box, evaluator->width);
}

static Bounds guessed(Evaluator *evaluator, const Bounds *proved) {
    Cuboid box = cuboid_of_bounds(proved);
    box = contract_by_descent(evaluator, &box);
    return bounds_of_cuboid(&box, evaluator->width);
}

static Bounds live_bounds(Evaluator *evaluator, const Bounds *within) {
    SceneBuilder *builder = evaluator->builder;
    Bounds wide = contracted(evaluator, within), guess = guessed(evaluator, &wide);
    const Node *condition = pin(evaluator, false, NULL);
    Bounds tight = condition ? contracted(evaluator, &wide) : wide;
    if (bounds_is_endless(&tight)) {
        const Node *also_now = pin(evaluator, true, condition);
        if (also_now != condition) tight = contracted(evaluator, &tight);
        condition = also_now;
    }
    bool will_do =
        !bounds_is_endless(&wide) && bounds_size(&wide) <= ACCEPTABLE_GROWTH * bounds_size(&tight);
    if (will_do) return wide;
    Bounds proved = condition ? either_box(builder, condition, tight, &wide) : wide;
    if (bounds_is_endless(&guess) && bounds_is_endless(&tight) && condition)
        guess = guessed(evaluator, &tight);
    bool has_guess =
        !bounds_is_endless(&guess) && (bounds_is_endless(&tight) || bounds_is_endless(&wide));
    if (!has_guess) return proved;
    return either_box(builder, node_op(builder, OP_NOT, builder->is_drawn, NULL), guess, &proved);
}

static Bounds search_formula(SceneBuilder *builder, const Node *point, const Node *formula,
                             const Bounds *within) {
    bool has_end = !bounds_is_endless(within);
    Bounds fixed = settled(builder, *within);
    Evaluator *evaluator = evaluator_new(builder, point, formula);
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

Bounds search_bounds(SceneBuilder *builder, const Shape *shape, Operand level,
                     const Bounds *within) {
    if (!bounds_is_endless(within) && bounds_is_live(within)) return *within;
    const Node *point = new_point(builder, shape_width(shape));
    const Node *distance = shape_distance(builder, shape, point);
    return search_formula(builder, point,
                          node_op(builder, OP_SUB, distance, operand_node(builder, level)), within);
}

Bounds search_preimage(SceneBuilder *builder, const Shape *map, const Bounds *inner) {
    const Node *point = new_point(builder, shape_width(map));
    const Node *gap = bounds_distance(builder, inner, shape_inner_point(builder, map, point));
    Bounds everywhere = bounds_endless();
    return search_formula(builder, point, gap, &everywhere);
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
    bool is_void = evaluator->cost <= LONGEST_VOID && contract_leaves_nothing(evaluator, &box);
    evaluator_free(evaluator);
    return is_void;
}
