// The constructors of nodes. Each folds what it can before it shares the result, so a graph never
// holds arithmetic on constants, a sum with zero, or a choice that is already made.
#include <assert.h>
#include <math.h>

#include "ir/node.h"

const Node *ir_constant(Graph *graph, const double *values, int width, bool is_literal,
                        const char *name) {
    Node model = {.op = OP_CONSTANT, .width = (uint8_t)width, .is_literal = is_literal};
    model.name = name;
    // Adding zero takes the sign off a zero.
    for (int i = 0; i < 4; i++) model.values[i] = values[i < width ? i : 0] + 0.0;
    return node_share(graph, &model, NULL, 0);
}

const Node *ir_number(Graph *graph, double value) {
    return ir_constant(graph, &value, 1, true, NULL);
}

const Node *ir_boolean(Graph *graph, bool value) {
    Node model = {.op = OP_CONSTANT, .width = 1, .is_boolean = true, .is_literal = true};
    for (int i = 0; i < 4; i++) model.values[i] = value;
    return node_share(graph, &model, NULL, 0);
}

const Node *ir_uniform(Graph *graph, int slot, int width, const char *name) {
    Node model = {.op = OP_UNIFORM, .width = (uint8_t)width, .index = slot, .name = name};
    model.varies = slot >= UNIFORM_PARAMS ? VARIES_PARAM : VARIES_TIME;
    return node_share(graph, &model, NULL, 0);
}

void ir_name(const Node *node, const char *name) {
    // The name is no part of such a node's identity, so it may be set late.
    if (node->count > 0 && !node->name) ((Node *)node)->name = name;
}

static bool all_constant(const Node *const *nodes, int count) {
    for (int i = 0; i < count; i++)
        if (nodes[i]->op != OP_CONSTANT) return false;
    return true;
}

static bool all_literal(const Node *const *nodes, int count) {
    for (int i = 0; i < count; i++)
        if (!nodes[i]->is_literal) return false;
    return true;
}

static double dot(const Node *a, const Node *b, int width) {
    double sum = 0;
    for (int i = 0; i < width; i++) sum += a->values[i] * b->values[i];
    return sum;
}

static double fold_element(Op op, const Node *const *args, int i) {
    const Node *a = args[0], *b = args[1] ? args[1] : a, *c = args[2] ? args[2] : a;
    int next = (i + 1) % 3, last = (i + 2) % 3;
    switch (op) {
    case OP_DOT: return dot(a, b, a->width > b->width ? a->width : b->width);
    case OP_LENGTH: return sqrt(dot(a, a, a->width));
    case OP_NORMALIZE: return a->values[i] == 0 ? 0 : a->values[i] / sqrt(dot(a, a, a->width));
    case OP_CROSS: return a->values[next] * b->values[last] - a->values[last] * b->values[next];
    default: return op_table[op].value(a->values[i], b->values[i], c->values[i]);
    }
}

static const Node *fold(Graph *graph, const Node *model, const Node *const *args, int count) {
    double values[4] = {0};
    for (int i = 0; i < model->width; i++) values[i] = fold_element(model->op, args, i);
    if (model->is_boolean) return ir_boolean(graph, values[0] != 0);
    return ir_constant(graph, values, model->width, all_literal(args, count), NULL);
}

// The number that every element of a constant is, or NaN.
static double known_value(const Node *node) {
    if (!node || node->op != OP_CONSTANT) return NAN;
    for (int i = 1; i < node->width; i++)
        if (node->values[i] != node->values[0]) return NAN;
    return node->values[0];
}

static const Node *spread(Graph *graph, const Node *node, int width) {
    if (node->width == width) return node;
    return ir_vector(graph, (const Node *[]){node, node, node, node}, width);
}

// A simpler node with the same value, perhaps not yet spread to full width, or NULL.
static const Node *simplify(Graph *graph, Op op, const Node *const *args) {
    const Node *a = args[0], *b = args[1], *c = args[2];
    double known[3] = {known_value(a), known_value(b), known_value(c)};
    int kept = op_shortcut(op, known);
    if (kept >= 0) return args[kept];
    switch (op) {
    case OP_NEG:
    case OP_NOT: return a->op == op ? a->args[0] : NULL;
    case OP_MIN:
    case OP_MAX:
    case OP_AND:
    case OP_OR:
    case OP_MIX: return a == b ? a : NULL;
    case OP_SUB: return known[0] == 0 ? ir_op(graph, OP_NEG, b, NULL, NULL) : NULL;
    case OP_MUL: return a == b ? ir_op(graph, OP_SQUARE, a, NULL, NULL) : NULL;
    case OP_POW: return known[1] == 2 ? ir_op(graph, OP_SQUARE, a, NULL, NULL) : NULL;
    case OP_BLEND: return known[2] <= 0 ? ir_op(graph, OP_MIN, a, b, NULL) : NULL;
    case OP_SELECT:
        if (b->is_boolean && known[1] == 1) return ir_op(graph, OP_OR, a, c, NULL);
        if (b->is_boolean && known[2] == 0) return ir_op(graph, OP_AND, a, b, NULL);
        if (a->op == OP_NOT) return ir_op(graph, OP_SELECT, a->args[0], c, b);
        return b == c || (known[1] == known[2]) ? b : NULL;
    default: return NULL;
    }
}

const Node *ir_op(Graph *graph, Op op, const Node *a, const Node *b, const Node *c) {
    const Node *args[] = {a, b, c};
    int count = op_table[op].arity;
    assert(op <= OP_CROSS && count == 1 + (b != NULL) + (c != NULL));
    Node model = {.op = op, .width = 1};
    model.is_boolean = op_gives_boolean(op) || (op == OP_SELECT && b && b->is_boolean);
    for (int i = 0; i < count && op != OP_DOT && op != OP_LENGTH; i++) {
        assert(args[i]->width == 1 || model.width == 1 || args[i]->width == model.width);
        if (args[i]->width > model.width) model.width = args[i]->width;
    }
    if (all_constant(args, count)) return fold(graph, &model, args, count);
    const Node *simpler = simplify(graph, op, args);
    return simpler ? spread(graph, simpler, model.width) : node_share(graph, &model, args, count);
}

// Elements that all come from one vector are a swizzle of it.
static const Node *regather(Graph *graph, const Node *const *parts, int count) {
    uint8_t lanes[4];
    int width = 0;
    for (int i = 0; i < count; i++) {
        if (parts[i]->op != OP_SWIZZLE || parts[i]->args[0] != parts[0]->args[0]) return NULL;
        for (int k = 0; k < parts[i]->width; k++) lanes[width++] = parts[i]->lanes[k];
    }
    return ir_swizzle(graph, parts[0]->args[0], lanes, width);
}

const Node *ir_vector(Graph *graph, const Node *const *parts, int count) {
    if (count == 1) return parts[0];
    double values[4] = {0};
    int width = 0;
    for (int i = 0; i < count; i++) {
        assert(width + parts[i]->width <= 4);
        for (int k = 0; k < parts[i]->width; k++) values[width++] = parts[i]->values[k];
    }
    if (all_constant(parts, count))
        return ir_constant(graph, values, width, all_literal(parts, count), NULL);
    const Node *swizzle = regather(graph, parts, count);
    if (swizzle) return swizzle;
    return node_share(graph, &(Node){.op = OP_VECTOR, .width = (uint8_t)width}, parts, count);
}

static const Node *lane_of_parts(Graph *graph, const Node *vector, int lane) {
    const Node *const *part = vector->args;
    for (; lane >= (*part)->width; part++) lane -= (*part)->width;
    return ir_lane(graph, *part, lane);
}

const Node *ir_swizzle(Graph *graph, const Node *vector, const uint8_t *lanes, int width) {
    if (vector->width == 1) return spread(graph, vector, width);
    Node model = {.op = OP_SWIZZLE, .width = (uint8_t)width};
    double values[4] = {0};
    const Node *parts[4] = {0};
    bool is_whole = width == vector->width;
    for (int i = 0; i < width; i++) {
        assert(lanes[i] < vector->width);
        is_whole &= lanes[i] == i;
        model.lanes[i] = lanes[i];
    }
    if (is_whole) return vector;
    switch (vector->op) {
    case OP_CONSTANT:
        for (int i = 0; i < width; i++) values[i] = vector->values[lanes[i]];
        return ir_constant(graph, values, width, vector->is_literal, NULL);
    case OP_VECTOR:
        for (int i = 0; i < width; i++) parts[i] = lane_of_parts(graph, vector, lanes[i]);
        return ir_vector(graph, parts, width);
    case OP_SWIZZLE:
        for (int i = 0; i < width; i++) model.lanes[i] = vector->lanes[lanes[i]];
        return ir_swizzle(graph, vector->args[0], model.lanes, width);
    default: return node_share(graph, &model, &vector, 1);
    }
}

const Node *ir_lane(Graph *graph, const Node *vector, int lane) {
    return ir_swizzle(graph, vector, &(uint8_t){(uint8_t)lane}, 1);
}

const Node *ir_texture(Graph *graph, const Texture *texture, const Node *uv) {
    assert(uv->width == (texture->polyhedron ? 3 : 2));
    return node_share(graph, &(Node){.op = OP_TEXTURE, .width = 4, .texture = texture}, &uv, 1);
}
