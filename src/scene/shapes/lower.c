// From a shape to the formula of its distance. This one lowering serves `distance`, every back end
// and the search for bounds. Leaves and maps stay calls of their functions, so that a shader reads
// like the script.
#include <math.h>

#include "scene/shapes/tree.h"

const Node *closure_apply(SceneBuilder *builder, Closure closure, const Node *const *args) {
    return ir_result(builder->graph, ir_call(builder->graph, closure, args), 0);
}

const Node *shape_inner_point(SceneBuilder *builder, const Shape *shape, const Node *point) {
    if (shape->kind == SHAPE_POSE || shape->kind == SHAPE_STRETCH) {
        Affine to_child = shape_to_child(builder, shape);
        return affine_point(builder, &to_child, point);
    }
    if (shape->kind != SHAPE_MAP || !shape->map->point.function) return point;
    return closure_apply(builder, shape->map->point, &point);
}

static const Node *map_value(SceneBuilder *builder, const ShapeMap *map, const Node *value,
                             const Node *point) {
    if (map->outward.function)
        return node_op(builder, OP_SUB, value, closure_apply(builder, map->outward, &point));
    if (!map->distance.function) return value;
    return closure_apply(builder, map->distance, (const Node *[]){value, point});
}

const Node *shape_outer_value(SceneBuilder *builder, const Shape *shape, const Node *value,
                              const Node *point) {
    Graph *graph = builder->graph;
    switch (shape->kind) {
    case SHAPE_POSE:
    case SHAPE_STRETCH: return node_times(builder, value, shape_factor(shape));
    case SHAPE_MAP: return map_value(builder, shape->map, value, point);
    case SHAPE_GATE:
        return ir_op(graph, OP_SELECT, shape->condition, value, ir_number(graph, SHAPE_FAR));
    default: return value;
    }
}

static const Node *negated(SceneBuilder *builder, const Node *node) {
    return node->op == OP_NEG ? node->args[0] : node_op(builder, OP_NEG, node, NULL);
}

const Node *join_values(SceneBuilder *builder, const Join *join, const Node *a, const Node *b,
                        const Node *point) {
    if (join->joint.function)
        return closure_apply(builder, join->joint, (const Node *[]){a, b, point});
    if (join->kind == JOIN_DIFFERENCE) b = negated(builder, b);
    if (join_is_sharp(join))
        return node_op(builder, join->kind == JOIN_UNION ? OP_MIN : OP_MAX, a, b);
    const Node *blend = operand_node(builder, join->blend);
    if (join->kind == JOIN_UNION) return ir_op(builder->graph, OP_BLEND, a, b, blend);
    return negated(
        builder, ir_op(builder->graph, OP_BLEND, negated(builder, a), negated(builder, b), blend));
}

static const Node *slope_or_one(SceneBuilder *builder, const Node *slope) {
    return slope ? slope : ir_number(builder->graph, 1);
}

static const Node *steeper(SceneBuilder *builder, const Node *a, const Node *b) {
    if (a == b) return a;
    return node_op(builder, OP_MAX, slope_or_one(builder, a), slope_or_one(builder, b));
}

static const Node *steepened(SceneBuilder *builder, const Node *slope, const Node *factor) {
    return slope ? node_op(builder, OP_MUL, slope, factor) : factor;
}

// A factor that is not known is left out: whoever meets one ignores the whole slope.
static const Node *steepened_by(SceneBuilder *builder, const Node *slope, Operand factor) {
    if (operand_is(factor, 0) || operand_is(factor, 1)) return slope;
    return steepened(builder, slope, operand_node(builder, factor));
}

static Lowered lower_combination(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Members members = shape_members(builder, shape);
    Lowered so_far = shape_lower(builder, members.items[0].shape, point);
    for (int i = 1; i < members.count; i++) {
        const Join *join = members.items[i].join;
        Lowered next = shape_lower(builder, members.items[i].shape, point);
        so_far.value = join_values(builder, join, so_far.value, next.value, point);
        ir_name(so_far.value, members.items[i].name);
        so_far.slope = steeper(builder, so_far.slope, next.slope);
        if (join->joint.function)
            so_far.slope = steepened_by(builder, so_far.slope, join->lipschitz);
    }
    return so_far;
}

static void trace_copy(SceneBuilder *builder, const Shape *repeat, const Node *point,
                       const Node *cell, const Node **results) {
    Lowered copy = shape_lower(builder, repeat->child, point);
    results[0] = copy.value;
    results[1] = slope_or_one(builder, copy.slope);
    tiling_bind(builder, repeat->tiling, cell, results, 2);
}

static void merge_copies(SceneBuilder *builder, const Node **so_far, const Node *const *next) {
    so_far[0] = node_op(builder, OP_MIN, so_far[0], next[0]);
    so_far[1] = steeper(builder, so_far[1], next[1]);
}

static Lowered lower_repeat(SceneBuilder *builder, const Shape *shape, const Node *point) {
    const Node *results[TILING_RESULTS];
    tiling_fold(builder, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
    return (Lowered){results[0], shape->flags & HAS_SLOPE ? results[1] : NULL};
}

static Lowered lower_wrapper(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Lowered lowered = shape_lower(builder, shape->child, shape_inner_point(builder, shape, point));
    lowered.value = shape_outer_value(builder, shape, lowered.value, point);
    if (shape->kind == SHAPE_MAP && shape->map->lipschitz.function) {
        const Node *factor;
        ir_inline(builder->graph, shape->map->lipschitz, &point, &factor);
        lowered.slope = steepened(builder, lowered.slope, factor);
    }
    return lowered;
}

// Ranges then cost one run of the whole piece, which pruning can shorten, and none of its inside.
static const Node *lower_as_group(SceneBuilder *builder, const Shape *shape, const Node *point) {
    const Node *inner = ir_variable(builder->graph, point->width, false, "p");
    builder->groups_distances = false;
    const Node *value = shape_distance(builder, shape, inner);
    builder->groups_distances = true;
    Closure group =
        ir_close(builder->graph, shape->name ?: "group", CAPTURE_OPERANDS, &inner, 1, &value, 1);
    group = ir_bound_slope(builder->graph, group, (SlopeBound){1, 0, {-INFINITY, INFINITY}});
    return closure_apply(builder, group, &point);
}

static Lowered lower_any(SceneBuilder *builder, const Shape *shape, const Node *point) {
    if (shape->extent == EXTENT_NONE) return (Lowered){ir_number(builder->graph, SHAPE_FAR), NULL};
    if (builder->groups_distances && shape->size > 1 && !(shape->flags & HAS_OWN_STEP))
        return (Lowered){lower_as_group(builder, shape, point), NULL};
    switch (shape->kind) {
    case SHAPE_LEAF:
        return (Lowered){closure_apply(builder, shape->leaf->distance, &point),
                         steepened_by(builder, NULL, shape->leaf->lipschitz)};
    case SHAPE_COMBINE: return lower_combination(builder, shape, point);
    case SHAPE_REPEAT: return lower_repeat(builder, shape, point);
    default: return lower_wrapper(builder, shape, point);
    }
}

Lowered shape_lower(SceneBuilder *builder, const Shape *shape, const Node *point) {
    Lowered lowered = lower_any(builder, shape, point);
    ir_name(lowered.value, shape->name);
    return lowered;
}

const Node *shape_distance(SceneBuilder *builder, const Shape *shape, const Node *point) {
    return shape_lower(builder, shape, point).value;
}

const Node *shape_distance_in_groups(SceneBuilder *builder, const Shape *shape, const Node *point) {
    builder->groups_distances = true;
    const Node *value = shape_distance(builder, shape, point);
    builder->groups_distances = false;
    return value;
}

const Node *shape_point(SceneBuilder *builder, const Shape *shape, const Node *point) {
    return ir_swizzle(builder->graph, point, (const uint8_t[]){0, 1, 2}, shape_width(shape));
}
