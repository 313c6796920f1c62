// Boxes of operands. A side with no end is a large number and not an infinity, so that arithmetic
// in the library and in shaders needs no special cases; `settled` keeps such a side in its place.
#include <math.h>

#include "scene/operands/operand.h"

bool bounds_side_is_endless(double side) {
    return !(fabs(side) < SCENE_ENDLESS / 1000);
}

static Operand settled(Operand side, double outward) {
    if (!bounds_side_is_endless(side.value)) return side;
    side.value = copysign(SCENE_ENDLESS, isnan(side.value) ? outward : side.value);
    return side;
}

static Bounds settled_bounds(Bounds bounds) {
    for (int i = 0; i < 3; i++) {
        bounds.low[i] = settled(bounds.low[i], -1);
        bounds.high[i] = settled(bounds.high[i], 1);
    }
    return bounds;
}

static Bounds cube(double half) {
    Operand low = operand_constant(-half), high = operand_constant(half);
    return (Bounds){{low, low, low}, {high, high, high}};
}

Bounds bounds_empty(void) {
    return cube(-SCENE_ENDLESS);
}

Bounds bounds_endless(void) {
    return cube(SCENE_ENDLESS);
}

bool bounds_is_empty(const Bounds *bounds) {
    for (int i = 0; i < 3; i++)
        if (!bounds->low[i].live && !bounds->high[i].live &&
            bounds->low[i].value > bounds->high[i].value)
            return true;
    return false;
}

bool bounds_axis_is_endless(const Bounds *bounds, int axis) {
    return bounds_side_is_endless(bounds->low[axis].value) ||
           bounds_side_is_endless(bounds->high[axis].value);
}

bool bounds_is_endless(const Bounds *bounds) {
    if (bounds_is_empty(bounds)) return false;
    for (int i = 0; i < 3; i++)
        if (bounds_axis_is_endless(bounds, i)) return true;
    return false;
}

bool bounds_is_live(const Bounds *bounds) {
    for (int i = 0; i < 3; i++)
        if (bounds->low[i].live || bounds->high[i].live) return true;
    return false;
}

double bounds_size(const Bounds *bounds) {
    double size = 0;
    for (int i = 0; i < 3; i++)
        if (!bounds_axis_is_endless(bounds, i))
            size = fmax(size, bounds->high[i].value - bounds->low[i].value);
    return size;
}

// The lesser or greater of two sides. One with no end settles it without a formula.
static Operand pick(SceneBuilder *builder, Op op, Operand a, Operand b) {
    double winner = op == OP_MIN ? -SCENE_ENDLESS : SCENE_ENDLESS;
    if (operand_is(a, winner) || operand_is(b, -winner)) return a;
    if (operand_is(b, winner) || operand_is(a, -winner)) return b;
    return operand_binary(builder, op, a, b);
}

static Bounds merge(SceneBuilder *builder, const Bounds *a, const Bounds *b, Op low, Op high) {
    Bounds result;
    for (int i = 0; i < 3; i++) {
        result.low[i] = pick(builder, low, a->low[i], b->low[i]);
        result.high[i] = pick(builder, high, a->high[i], b->high[i]);
    }
    return result;
}

Bounds bounds_join(SceneBuilder *builder, const Bounds *a, const Bounds *b) {
    if (bounds_is_empty(a)) return *b;
    return bounds_is_empty(b) ? *a : merge(builder, a, b, OP_MIN, OP_MAX);
}

Bounds bounds_meet(SceneBuilder *builder, const Bounds *a, const Bounds *b) {
    return merge(builder, a, b, OP_MAX, OP_MIN);
}

static bool never_ends(Operand side) {
    return !side.live && bounds_side_is_endless(side.value);
}

static Operand shifted(SceneBuilder *builder, Operand side, Operand by) {
    if (never_ends(side) || never_ends(by)) return never_ends(side) ? side : by;
    return operand_add(builder, side, by);
}

void bounds_grow_axis(SceneBuilder *builder, Bounds *bounds, int axis, Operand amount) {
    Operand back = operand_sub(builder, operand_constant(0), amount);
    bounds->low[axis] = settled(shifted(builder, bounds->low[axis], back), -1);
    bounds->high[axis] = settled(shifted(builder, bounds->high[axis], amount), 1);
}

Bounds bounds_grow(SceneBuilder *builder, const Bounds *bounds, Operand amount) {
    Bounds result = *bounds;
    if (operand_is(amount, 0)) return result;
    for (int i = 0; i < 3; i++) bounds_grow_axis(builder, &result, i, amount);
    return result;
}

// The least (for a direction of -1) or greatest product of a factor with one axis of a box.
static Operand extreme_product(SceneBuilder *builder, const Bounds *bounds, int axis,
                               Operand factor, double direction) {
    Operand low = bounds->low[axis], high = bounds->high[axis];
    Operand endless = operand_constant(direction * SCENE_ENDLESS);
    if (operand_is(factor, 0)) return factor;
    if (!factor.live) {
        Operand side = factor.value * direction > 0 ? high : low;
        return never_ends(side) ? endless : operand_mul(builder, side, factor);
    }
    if (never_ends(low) || never_ends(high)) return endless;
    return operand_binary(builder, direction > 0 ? OP_MAX : OP_MIN,
                          operand_mul(builder, low, factor), operand_mul(builder, high, factor));
}

Bounds bounds_transform(SceneBuilder *builder, const Bounds *bounds, const Affine *affine) {
    if (bounds_is_empty(bounds)) return *bounds;
    Bounds result;
    for (int i = 0; i < 3; i++) {
        const Operand *row = affine->rows[i];
        Operand low = row[3], high = row[3];
        for (int j = 0; j < 3; j++) {
            low = shifted(builder, low, extreme_product(builder, bounds, j, row[j], -1));
            high = shifted(builder, high, extreme_product(builder, bounds, j, row[j], 1));
        }
        result.low[i] = low, result.high[i] = high;
    }
    return settled_bounds(result);
}

Bounds bounds_from_operands(const Operand *low, const Operand *high, int width) {
    Bounds bounds = cube(0);
    for (int i = 0; i < width; i++) bounds.low[i] = low[i], bounds.high[i] = high[i];
    return settled_bounds(bounds);
}

Bounds bounds_centred(SceneBuilder *builder, const Operand half[3], int width) {
    Operand low[3];
    for (int i = 0; i < 3; i++) low[i] = operand_sub(builder, operand_constant(0), half[i]);
    return bounds_from_operands(low, half, width);
}

Bounds bounds_at_present(const Bounds *bounds) {
    Bounds present = *bounds;
    for (int i = 0; i < 3; i++) present.low[i].live = present.high[i].live = NULL;
    return present;
}

const Node *bounds_distance(SceneBuilder *builder, const Bounds *bounds, const Node *point) {
    Graph *graph = builder->graph;
    const Node *low = operands_node(builder, bounds->low, point->width);
    const Node *high = operands_node(builder, bounds->high, point->width);
    const Node *beyond = node_op(builder, OP_MAX, node_op(builder, OP_SUB, low, point),
                                 node_op(builder, OP_SUB, point, high));
    const Node *zero = ir_number(graph, 0), *most = ir_lane(graph, beyond, 0);
    for (int i = 1; i < point->width; i++)
        most = node_op(builder, OP_MAX, most, ir_lane(graph, beyond, i));
    const Node *outside = node_op(builder, OP_LENGTH, node_op(builder, OP_MAX, beyond, zero), NULL);
    return node_op(builder, OP_ADD, outside, node_op(builder, OP_MIN, most, zero));
}
