// Boxes around shapes. An offset or a blend needs to know how far its members reach at distances
// other than zero, so the question that goes down the tree is "where is the distance at most this
// level?". Where nothing is stated, the formula is searched.
#include <math.h>

#include "scene/bounds/search.h"

static Bounds searched(SceneBuilder *builder, const Shape *shape, Operand level) {
    Bounds everywhere = bounds_endless();
    return search_bounds(builder, shape, level, &everywhere);
}

static Bounds apply_rule(SceneBuilder *builder, const Shape *shape, const Bounds *inner,
                         Operand level) {
    int width = shape_width(shape->child);
    const Node *args[] = {operands_node(builder, inner->low, width),
                          operands_node(builder, inner->high, width), operand_node(builder, level)};
    const Node *corners[2];
    ir_inline(builder->graph, shape->map->bounds, args, corners);
    Operand low[4], high[4];
    operands_from_node(builder, corners[0], low);
    operands_from_node(builder, corners[1], high);
    return bounds_from_operands(low, high, shape_width(shape));
}

static Bounds map_bounds(SceneBuilder *builder, const Shape *shape, Operand level) {
    const ShapeMap *map = shape->map;
    Operand reach = map->reach;
    if (map->outward.function) reach.value = search_greatest(builder, map->outward);
    bool knows_reach =
        map->distance.function ? map->has_reach : !bounds_side_is_endless(reach.value);
    if (!knows_reach) return searched(builder, shape, level);
    Bounds inner = shape_bounds_at(builder, shape->child, operand_add(builder, level, reach));
    if (bounds_is_empty(&inner)) return inner;
    if (map->bounds.function) return apply_rule(builder, shape, &inner, level);
    if (!map->point.function) return inner;
    // Intervals may lose a child whose box is known, such as a twist.
    Bounds within =
        bounds_is_endless(&inner) ? bounds_endless() : search_preimage(builder, shape, &inner);
    return search_bounds(builder, shape, level, &within);
}

static Bounds repeat_bounds(SceneBuilder *builder, const Shape *shape, Operand level) {
    const Repeat *repeat = &shape->tiling->repeat;
    Bounds bounds = shape_bounds_at(builder, shape->child, level);
    if (bounds_is_empty(&bounds)) return bounds;
    if (repeat->cell) bounds = search_over_cells(builder, &bounds, repeat->cell);
    for (int i = 0; i < shape_width(shape); i++) {
        if (operand_is(repeat->spacing[i], 0)) continue;
        Operand gaps = operand_sub(builder, repeat->count[i], operand_constant(1));
        Operand span = operand_mul(builder, gaps, repeat->spacing[i]);
        Operand half =
            operand_mul(builder, operand_unary(builder, OP_ABS, span), operand_constant(0.5));
        bool is_endless = operand_is(repeat->count[i], 0);
        bounds_grow_axis(builder, &bounds, i, is_endless ? operand_constant(SCENE_ENDLESS) : half);
    }
    return bounds;
}

// How far below the least of its members a fold can have sunk after one more step. The worst case
// is that they are all equal, and it tends to the blend's size, not to a multiple of it.
static Operand swell_after(SceneBuilder *builder, Operand swell, const Join *join) {
    if (join->joint.function) return operand_add(builder, swell, join->reach);
    if (join->kind != JOIN_UNION || join_is_sharp(join)) return swell;
    Operand zero = operand_constant(0), sunk = operand_sub(builder, zero, swell);
    return operand_sub(builder, zero, operand_op(builder, OP_BLEND, sunk, zero, join->blend));
}

// Outside its box, a member's distance grows at least as fast as the distance from any one side.
// So the sides can be blended just as the distances are, which is far tighter than the worst case.
static Bounds blend_sides(SceneBuilder *builder, const Bounds *a, const Bounds *b, Operand blend) {
    Bounds result = *a;
    Operand zero = operand_constant(0);
    for (int i = 0; i < 3; i++) {
        result.low[i] = operand_op(builder, OP_BLEND, a->low[i], b->low[i], blend);
        Operand back = operand_op(builder, OP_BLEND, operand_sub(builder, zero, a->high[i]),
                                  operand_sub(builder, zero, b->high[i]), blend);
        result.high[i] = operand_sub(builder, zero, back);
    }
    return result;
}

static bool is_plain_union(const Shape *shape, Members members) {
    for (int i = 1; i < members.count; i++)
        if (members.items[i].join->kind != JOIN_UNION || members.items[i].join->joint.function)
            return false;
    return !(shape->flags & HAS_OWN_STEP);
}

// Each member's box is taken at the deepest level that matters, and drawn back by the same amount.
static Bounds blended_bounds(SceneBuilder *builder, Members members, Operand level, Operand swell) {
    Operand deep = operand_add(builder, level, swell);
    Operand back = operand_sub(builder, operand_constant(0), swell);
    Bounds result = bounds_empty(), worst = result;
    LIST_EACH (member, &members) {
        Bounds bounds = shape_bounds_at(builder, member->shape, deep);
        if (bounds_is_empty(&bounds)) continue;
        bool is_first = bounds_is_empty(&worst);
        worst = bounds_join(builder, &worst, &bounds);
        bounds = bounds_grow(builder, &bounds, back);
        result = is_first ? bounds : blend_sides(builder, &result, &bounds, member->join->blend);
    }
    return bounds_meet(builder, &result, &worst);
}

// A formula in an intersection is not searched by itself, but within what the rest leave.
static Bounds folded_bounds(SceneBuilder *builder, Members members, Operand level, bool *is_loose) {
    Bounds result = bounds_empty();
    for (int i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        JoinKind kind = member->join ? member->join->kind : JOIN_UNION;
        if (kind == JOIN_DIFFERENCE) continue;
        bool is_met = kind == JOIN_INTERSECTION ||
                      (i + 1 < members.count && member[1].join->kind == JOIN_INTERSECTION);
        bool is_skipped =
            is_met && member->shape->kind == SHAPE_LEAF && !member->shape->leaf->bounds;
        Bounds bounds =
            is_skipped ? bounds_endless() : shape_bounds_at(builder, member->shape, level);
        result = (kind == JOIN_UNION ? bounds_join : bounds_meet)(builder, &result, &bounds);
        *is_loose |=
            is_met && member->shape->flags & HAS_UNKNOWN_BOUNDS && bounds_is_endless(&bounds);
        *is_loose |= kind == JOIN_INTERSECTION && bounds_is_endless(&result);
    }
    return result;
}

static Bounds combination_bounds(SceneBuilder *builder, const Shape *shape, Operand level) {
    Members members = shape_members(builder, shape);
    Operand swell = operand_constant(0);
    for (int i = 1; i < members.count; i++)
        swell = swell_after(builder, swell, members.items[i].join);
    if (!operand_is(swell, 0) && is_plain_union(shape, members))
        return blended_bounds(builder, members, level, swell);
    bool is_loose = false;
    Bounds bounds = folded_bounds(builder, members, operand_add(builder, level, swell), &is_loose);
    if (!is_loose || bounds_is_empty(&bounds)) return bounds;
    return search_bounds(builder, shape, level, &bounds);
}

static Bounds transformed_bounds(SceneBuilder *builder, const Shape *shape, Operand level) {
    if (!operand_is(level, 0)) level = operand_binary(builder, OP_DIV, level, shape_factor(shape));
    Bounds inner = shape_bounds_at(builder, shape->child, level);
    Affine from_child = shape_from_child(builder, shape);
    return bounds_transform(builder, &inner, &from_child);
}

static Bounds raw_bounds(SceneBuilder *builder, const Shape *shape, Operand level) {
    switch (shape->kind) {
    case SHAPE_LEAF:
        if (!shape->leaf->bounds) return searched(builder, shape, level);
        return bounds_grow(builder, shape->leaf->bounds, level);
    case SHAPE_COMBINE: return combination_bounds(builder, shape, level);
    case SHAPE_POSE:
    case SHAPE_STRETCH: return transformed_bounds(builder, shape, level);
    case SHAPE_MAP: return map_bounds(builder, shape, level);
    case SHAPE_REPEAT: return repeat_bounds(builder, shape, level);
    default: return shape_bounds_at(builder, shape->child, level);
    }
}

Bounds shape_bounds_at(SceneBuilder *builder, const Shape *shape, Operand level) {
    if (shape->extent == EXTENT_NONE) return bounds_empty();
    Bounds bounds = raw_bounds(builder, shape, level);
    if (shape->extent == EXTENT_FLAT) bounds.low[2] = bounds.high[2] = operand_constant(0);
    return bounds_is_empty(&bounds) ? bounds_empty() : bounds;
}

static Operand resolved(SceneBuilder *builder, Operand side, bool is_drawn) {
    if (!side.live || !(side.live->varies & VARIES_POINT)) return side;
    const Node *choice = ir_boolean(builder->graph, is_drawn);
    ir_substitute(builder->graph, &builder->is_drawn, &choice, 1, &side.live, 1);
    return is_drawn ? side : operand_from_node(builder, side.live);
}

Bounds bounds_resolved(SceneBuilder *builder, Bounds bounds, bool is_drawn) {
    for (int i = 0; i < 3; i++) {
        bounds.low[i] = resolved(builder, bounds.low[i], is_drawn);
        bounds.high[i] = resolved(builder, bounds.high[i], is_drawn);
    }
    return bounds;
}

Bounds shape_bounds(SceneBuilder *builder, const Shape *shape) {
    return bounds_resolved(builder, shape_bounds_at(builder, shape, operand_constant(0)), false);
}
