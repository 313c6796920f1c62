// Values as rows of leaves: their parts, their conversions, and GLSL's constructors.
#include <float.h>
#include <math.h>

#include "glsl/trace/tracing.h"

// Beyond this a float keeps so little of its fraction that machines differ on it.
#define LARGEST_SURE_FRACTION 1000

// A formula's constants must be finite.
static const Node *single_precision(Tracing *tracing, const Node *node) {
    if (node->op != OP_CONSTANT || node->is_boolean) return node;
    double values[4];
    for (int i = 0; i < node->width; i++)
        values[i] =
            isnan(node->values[i]) ? 0 : (float)fmin(fmax(node->values[i], -FLT_MAX), FLT_MAX);
    return ir_constant(tracing->graph, values, node->width, node->is_literal, node->name);
}

// Each product and each sum is rounded, in the order that a program takes them.
static const Node *constant_dot(Tracing *tracing, const Node *a, const Node *b) {
    const Node *products = OP2(OP_MUL, a, b), *sum = NUMBER(0);
    for (int i = products->width - 1; i >= 0; i--)
        sum = OP2(OP_ADD, sum, ir_lane(tracing->graph, products, i));
    return sum;
}

const Node *tracing_op(Tracing *tracing, Op op, const Node *a, const Node *b, const Node *c) {
    if (op == OP_DOT && a->op == OP_CONSTANT && b->op == OP_CONSTANT)
        return constant_dot(tracing, a, b);
    const Node *node = ir_op(tracing->graph, op, a, b, c);
    tracing->operations += node->op != OP_CONSTANT;
    if (node->op == OP_CONSTANT && (op == OP_FRACT || op == OP_MOD))
        for (int i = 0; i < a->width; i++)
            tracing->close_calls += fabs(a->values[i]) > LARGEST_SURE_FRACTION;
    return single_precision(tracing, node);
}

const Node *tracing_settle(Tracing *tracing, const Node *node) {
    while (!node->varies && node->op == OP_ALIAS) node = node->args[0];
    if (node->varies || node->op == OP_CONSTANT) return node;
    double values[4];
    glsl_spend(tracing->unit, 500 + 20 * (int64_t)node->height);
    ir_evaluate(node, NULL, values);
    if (node->is_boolean) return ir_boolean(tracing->graph, values[0] != 0);
    return single_precision(tracing, ir_constant(tracing->graph, values, node->width, true, NULL));
}

GlslLeaf *leaves_new(Tracing *tracing, int count) {
    glsl_spend(tracing->unit, count);
    return ARENA_ARRAY(tracing->arena, GlslLeaf, count);
}

GlslValue tracing_leaf(Tracing *tracing, const GlslType *type, GlslLeaf leaf) {
    return (GlslValue){type, arena_copy(tracing->arena, &leaf, sizeof leaf)};
}

GlslLeaf leaf_select(Tracing *tracing, const Node *condition, GlslLeaf a, GlslLeaf b) {
    if (a.node == b.node || condition == tracing->yes) return a;
    if (condition == tracing->no) return b;
    if (a.base == GLSL_BOOL || a.base == GLSL_FLOAT ||
        (integer_is_narrow(a) && integer_is_narrow(b)))
        return (GlslLeaf){OP3(OP_SELECT, condition, a.node, b.node), a.base};
    return integer_of_halves(
        tracing, a.base,
        OP3(OP_SELECT, condition, integer_halves(tracing, a), integer_halves(tracing, b)));
}

const GlslLeaf *leaves_select(Tracing *tracing, const Node *condition, const GlslLeaf *a,
                              const GlslLeaf *b, int count) {
    if (a == b || !a || !b) return a == b ? a : NULL;
    GlslLeaf *leaves = leaves_new(tracing, count);
    for (int i = 0; i < count; i++) leaves[i] = leaf_select(tracing, condition, a[i], b[i]);
    return leaves;
}

GlslLeaf leaf_convert(Tracing *tracing, GlslLeaf leaf, GlslBase base) {
    if (leaf.base == base) return leaf;
    if (leaf.base == GLSL_BOOL)
        return (GlslLeaf){OP3(OP_SELECT, leaf.node, NUMBER(1), NUMBER(0)), base};
    const Node *number = leaf.node;
    if (leaf.base != GLSL_FLOAT && base != GLSL_FLOAT && base != GLSL_BOOL)
        return number->width == 1 ? integer_of_whole(tracing, base, number)
                                  : integer_of_halves(tracing, base, number);
    if (leaf.base != GLSL_FLOAT) number = integer_to_float(tracing, leaf);
    if (base == GLSL_FLOAT) return (GlslLeaf){number, base};
    if (base == GLSL_BOOL) return (GlslLeaf){OP1(OP_NOT, OP2(OP_EQUAL, number, NUMBER(0))), base};
    number = tracing_settle(tracing, number);
    Interval range = tracing_range(tracing, number);
    if (number->op != OP_FLOOR) number = OP1(range.low >= 0 ? OP_FLOOR : OP_TRUNC, number);
    // GLSL does not say what becomes of a float beyond the range of an int.
    if (base == GLSL_INT && number->op != OP_CONSTANT) return (GlslLeaf){number, base};
    return integer_of_whole(tracing, base, number);
}

static bool is_one_leaf(const GlslType *type) {
    return glsl_is_scalar(type) || (type->base == GLSL_FLOAT && glsl_is_vector(type));
}

static int offset_of(const GlslType *type, int index) {
    if (type->base != GLSL_STRUCT) return index * type->element->leaf_count;
    int offset = 0;
    for (int i = 0; i < index; i++) offset += glsl_part(type, i)->leaf_count;
    return offset;
}

GlslValue tracing_part(Tracing *tracing, GlslValue whole, int index) {
    const GlslType *type = glsl_part(whole.type, index);
    if (is_one_leaf(whole.type))
        return tracing_leaf(tracing, type, tracing_lane(tracing, whole, index));
    return (GlslValue){type, whole.leaves + offset_of(whole.type, index)};
}

GlslValue tracing_compose(Tracing *tracing, const GlslType *type, const GlslValue *parts) {
    GlslLeaf *leaves = leaves_new(tracing, type->leaf_count + type->length), *next = leaves;
    for (int i = 0; i < type->length; i++)
        next = mempcpy(next, parts[i].leaves, (size_t)parts[i].type->leaf_count * sizeof *next);
    return is_one_leaf(type) ? tracing_gather(tracing, type, leaves) : (GlslValue){type, leaves};
}

GlslValue tracing_with_part(Tracing *tracing, GlslValue whole, int index, GlslValue part) {
    const GlslType *type = whole.type;
    if (is_one_leaf(type)) {
        GlslLeaf lanes[4] = {0};
        for (int i = 0; i < type->length; i++) lanes[i] = tracing_lane(tracing, whole, i);
        lanes[index] = part.leaves[0];
        return tracing_gather(tracing, type, lanes);
    }
    GlslLeaf *leaves = leaves_new(tracing, type->leaf_count);
    memcpy(leaves, whole.leaves, (size_t)type->leaf_count * sizeof *leaves);
    memcpy(leaves + offset_of(type, index), part.leaves,
           (size_t)part.type->leaf_count * sizeof *leaves);
    return (GlslValue){type, leaves};
}

GlslLeaf tracing_lane(Tracing *tracing, GlslValue value, int index) {
    if (!value.type->length) return value.leaves[0];
    if (value.type->base != GLSL_FLOAT) return value.leaves[index];
    int width = value.leaves[0].node->width;
    return (GlslLeaf){ir_lane(tracing->graph, value.leaves[index / width].node, index % width),
                      GLSL_FLOAT};
}

// Neighbours from one vector stay together, as in `vec3(q.xy, z)`.
static const Node *join_lanes(Tracing *tracing, const GlslLeaf *lanes, int width) {
    const Node *parts[4];
    int count = 0;
    for (int i = 0; i < width; i++) {
        const Node *lane = lanes[i].node, *last = i ? lanes[i - 1].node : NULL;
        if (last && last != lane && last->op == OP_SWIZZLE && lane->op == OP_SWIZZLE &&
            last->args[0] == lane->args[0])
            lane = ir_vector(tracing->graph, (const Node *[]){parts[--count], lane}, 2);
        parts[count++] = lane;
    }
    return ir_vector(tracing->graph, parts, count);
}

GlslValue tracing_gather(Tracing *tracing, const GlslType *type, const GlslLeaf *lanes) {
    GlslLeaf *leaves = leaves_new(tracing, type->leaf_count);
    int width = glsl_width(type) / type->leaf_count;
    for (int i = 0; i < type->leaf_count; i++)
        leaves[i] = (GlslLeaf){join_lanes(tracing, lanes + i * width, width), type->base};
    return (GlslValue){type, leaves};
}

GlslValue tracing_zero(Tracing *tracing, const GlslType *type) {
    GlslValue zero = {type, map_get(&tracing->zeros, (uintptr_t)type)};
    if (zero.leaves) return zero;
    if (type->length && type->leaf_count) {
        GlslValue *parts = ARENA_ARRAY(tracing->arena, GlslValue, type->length);
        for (int i = 0; i < type->length; i++) parts[i] = tracing_zero(tracing, glsl_part(type, i));
        zero = tracing_compose(tracing, type, parts);
    } else {
        const Node *node = type->base == GLSL_BOOL ? tracing->no : NUMBER(0);
        zero = tracing_leaf(tracing, type, (GlslLeaf){node, type->base});
    }
    map_put(tracing->arena, &tracing->zeros, (uintptr_t)type, zero.leaves);
    return zero;
}

// One number gives a diagonal, and one matrix is cut down or filled out from the identity.
static GlslLeaf matrix_lane(Tracing *tracing, GlslValue only, int column, int row) {
    if (!only.type->length && column == row) return only.leaves[0];
    if (only.type->length && column < only.type->length && row < only.type->element->length)
        return tracing_lane(tracing, only, column * only.type->element->length + row);
    return (GlslLeaf){NUMBER(column == row), GLSL_FLOAT};
}

GlslValue tracing_construct(Tracing *tracing, const GlslType *type, const GlslValue *args,
                            int count) {
    if (!glsl_is_basic(type)) return tracing_compose(tracing, type, args);
    bool fills_matrix = glsl_is_matrix(type) && count == 1 && !glsl_is_vector(args->type);
    GlslLeaf lanes[16] = {0};
    for (int i = 0, next = 0; i < glsl_width(type); i++) {
        if (count > 1 && next == glsl_width(args->type)) args++, next = 0;
        int rows = fills_matrix ? type->element->length : 1;
        lanes[i] = leaf_convert(tracing,
                                fills_matrix ? matrix_lane(tracing, *args, i / rows, i % rows)
                                             : tracing_lane(tracing, *args, next++),
                                type->base);
    }
    return tracing_gather(tracing, type, lanes);
}

GlslValue tracing_import(Tracing *tracing, const GlslType *type, const Node *node) {
    GlslLeaf leaf = {node, node->is_boolean ? GLSL_BOOL : GLSL_FLOAT};
    if (glsl_is_integer(type) && node->op == OP_CONSTANT)
        return tracing_leaf(tracing, type, integer_constant(tracing, type->base, node->values[0]));
    leaf.node = single_precision(tracing, node);
    return tracing_leaf(tracing, type, leaf_convert(tracing, leaf, type->base));
}

const Node *tracing_export(Tracing *tracing, GlslValue value) {
    GlslLeaf leaf = value.leaves[0];
    bool is_plain = !glsl_is_integer(value.type) || leaf.node->width == 1;
    return is_plain ? leaf.node : integer_to_float(tracing, leaf);
}
