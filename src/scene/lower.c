// From a shape to the formula of its distance. This one lowering serves `distance`, every back end
// and the search for bounds. Leaves and maps stay calls of their functions, so that a shader reads
// like the script.
#include "scene/tree.h"

const Node *closure_apply(Modeller *modeller, Closure closure, const Node *const *args) {
    return formula_result(modeller->graph, formula_call(modeller->graph, closure, args), 0);
}

const Node *shape_inner_point(Modeller *modeller, const Shape *shape, const Node *point) {
    if (shape->kind == SHAPE_POSE || shape->kind == SHAPE_STRETCH) {
        Affine to_child = shape_to_child(modeller, shape);
        return affine_point(modeller, &to_child, point);
    }
    if (shape->kind != SHAPE_MAP || !shape->map->point.function) return point;
    return closure_apply(modeller, shape->map->point, &point);
}

static const Node *map_value(Modeller *modeller, const ShapeMap *map, const Node *value,
                             const Node *point) {
    if (map->outward.function)
        return node_op(modeller, OP_SUB, value, closure_apply(modeller, map->outward, &point));
    if (!map->distance.function) return value;
    return closure_apply(modeller, map->distance, (const Node *[]){value, point});
}

const Node *shape_outer_value(Modeller *modeller, const Shape *shape, const Node *value,
                              const Node *point) {
    Graph *graph = modeller->graph;
    switch (shape->kind) {
    case SHAPE_POSE:
    case SHAPE_STRETCH: return node_times(modeller, value, shape_factor(shape));
    case SHAPE_MAP: return map_value(modeller, shape->map, value, point);
    case SHAPE_GATE:
        return formula_op(graph, OP_SELECT, shape->condition, value,
                          formula_number(graph, SHAPE_FAR));
    default: return value;
    }
}

static const Node *negated(Modeller *modeller, const Node *node) {
    return node->op == OP_NEG ? node->args[0] : node_op(modeller, OP_NEG, node, NULL);
}

const Node *join_values(Modeller *modeller, const Join *join, const Node *a, const Node *b,
                        const Node *point) {
    if (join->joint.function)
        return closure_apply(modeller, join->joint, (const Node *[]){a, b, point});
    if (join->kind == JOIN_DIFFERENCE) b = negated(modeller, b);
    if (join_is_sharp(join))
        return node_op(modeller, join->kind == JOIN_UNION ? OP_MIN : OP_MAX, a, b);
    const Node *blend = operand_node(modeller, join->blend);
    if (join->kind == JOIN_UNION) return formula_op(modeller->graph, OP_BLEND, a, b, blend);
    return negated(modeller, formula_op(modeller->graph, OP_BLEND, negated(modeller, a),
                                        negated(modeller, b), blend));
}

static const Node *slope_or_one(Modeller *modeller, const Node *slope) {
    return slope ? slope : formula_number(modeller->graph, 1);
}

static const Node *steeper(Modeller *modeller, const Node *a, const Node *b) {
    if (a == b) return a;
    return node_op(modeller, OP_MAX, slope_or_one(modeller, a), slope_or_one(modeller, b));
}

static const Node *steepened(Modeller *modeller, const Node *slope, const Node *factor) {
    return slope ? node_op(modeller, OP_MUL, slope, factor) : factor;
}

// A factor that is to be measured is left out: whoever meets one ignores the whole slope.
static const Node *steepened_by(Modeller *modeller, const Node *slope, Operand factor) {
    if (operand_is(factor, 0) || operand_is(factor, 1)) return slope;
    return steepened(modeller, slope, operand_node(modeller, factor));
}

static Lowered lower_combination(Modeller *modeller, const Shape *shape, const Node *point) {
    Members members = shape_members(modeller, shape);
    Lowered so_far = shape_lower(modeller, members.items[0].shape, point);
    for (int i = 1; i < members.count; i++) {
        const Join *join = members.items[i].join;
        Lowered next = shape_lower(modeller, members.items[i].shape, point);
        so_far.value = join_values(modeller, join, so_far.value, next.value, point);
        formula_name(so_far.value, members.items[i].name);
        so_far.slope = steeper(modeller, so_far.slope, next.slope);
        if (join->joint.function)
            so_far.slope = steepened_by(modeller, so_far.slope, join->lipschitz);
    }
    return so_far;
}

static void trace_copy(Modeller *modeller, const Shape *repeat, const Node *point, const Node *cell,
                       const Node **results) {
    Lowered copy = shape_lower(modeller, repeat->child, point);
    results[0] = copy.value;
    results[1] = slope_or_one(modeller, copy.slope);
    tiling_bind(modeller, repeat->tiling, cell, results, 2);
}

static void merge_copies(Modeller *modeller, const Node **so_far, const Node *const *next) {
    so_far[0] = node_op(modeller, OP_MIN, so_far[0], next[0]);
    so_far[1] = steeper(modeller, so_far[1], next[1]);
}

static Lowered lower_repeat(Modeller *modeller, const Shape *shape, const Node *point) {
    const Node *results[TILING_RESULTS];
    tiling_fold(modeller, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
    return (Lowered){results[0], shape->flags & HAS_SLOPE ? results[1] : NULL};
}

static Lowered lower_wrapper(Modeller *modeller, const Shape *shape, const Node *point) {
    Lowered lowered =
        shape_lower(modeller, shape->child, shape_inner_point(modeller, shape, point));
    lowered.value = shape_outer_value(modeller, shape, lowered.value, point);
    if (shape->kind == SHAPE_MAP && shape->map->lipschitz.function) {
        const Node *factor;
        formula_inline(modeller->graph, shape->map->lipschitz, &point, &factor);
        lowered.slope = steepened(modeller, lowered.slope, factor);
    }
    return lowered;
}

static Lowered lower_any(Modeller *modeller, const Shape *shape, const Node *point) {
    if (shape->extent == EXTENT_NONE)
        return (Lowered){formula_number(modeller->graph, SHAPE_FAR), NULL};
    switch (shape->kind) {
    case SHAPE_LEAF:
        return (Lowered){closure_apply(modeller, shape->leaf->distance, &point),
                         steepened_by(modeller, NULL, shape->leaf->lipschitz)};
    case SHAPE_COMBINE: return lower_combination(modeller, shape, point);
    case SHAPE_REPEAT: return lower_repeat(modeller, shape, point);
    default: return lower_wrapper(modeller, shape, point);
    }
}

Lowered shape_lower(Modeller *modeller, const Shape *shape, const Node *point) {
    Lowered lowered = lower_any(modeller, shape, point);
    formula_name(lowered.value, shape->name);
    return lowered;
}

const Node *shape_distance(Modeller *modeller, const Shape *shape, const Node *point) {
    return shape_lower(modeller, shape, point).value;
}

const Node *shape_point(Modeller *modeller, const Shape *shape, const Node *point) {
    return formula_swizzle(modeller->graph, point, (const uint8_t[]){0, 1, 2}, shape_width(shape));
}
