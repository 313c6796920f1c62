// Scripts treat vectors as lists, so tracing leaves some formulas in a form that no one would type.
#include "shader/print/idiom.h"

// vec4(v.x, v.y, v.z, 1) is vec4(v, 1).
static const Node *join_vector(Graph *graph, const Node *const *parts, int count) {
    const Node *joined[4];
    int kept = 0;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && parts[first]->op == OP_SWIZZLE && parts[end]->op == OP_SWIZZLE &&
               parts[end]->args[0] == parts[first]->args[0])
            end++;
        joined[kept++] = ir_vector(graph, parts + first, end - first);
    }
    return ir_vector(graph, joined, kept);
}

// Which axis a constant is the unit vector of, or -1.
static int axis_of(const Node *node) {
    int axis = -1, zeros = 0;
    for (int i = 0; node->op == OP_CONSTANT && i < node->width; i++) {
        if (node->values[i] == 1) axis = i;
        zeros += node->values[i] == 0;
    }
    return zeros == node->width - 1 ? axis : -1;
}

const Node *idiom_dot(Graph *graph, const Node *a, const Node *b) {
    if (a->width == b->width && axis_of(a) >= 0) return ir_lane(graph, b, axis_of(a));
    if (a->width == b->width && axis_of(b) >= 0) return ir_lane(graph, a, axis_of(b));
    return ir_op(graph, OP_DOT, a, b, NULL);
}

static bool is_falling(const Node *from, const Node *to) {
    return from->op == OP_CONSTANT && to->op == OP_CONSTANT && from->width + to->width == 2 &&
           from->values[0] > to->values[0];
}

// `a ? b : false` is `a && b`, and so on.
static const Node *choose_boolean(Graph *graph, const Node *test, const Node *yes, const Node *no) {
    const Node *fixed = yes->op == OP_CONSTANT ? yes : no, *other = fixed == yes ? no : yes;
    if (fixed->op != OP_CONSTANT) return ir_op(graph, OP_SELECT, test, yes, no);
    bool is_or = fixed->values[0] != 0;
    if (is_or != (fixed == yes)) test = ir_op(graph, OP_NOT, test, NULL, NULL);
    return ir_op(graph, is_or ? OP_OR : OP_AND, test, other, NULL);
}

static bool is_minus_one(const Node *node) {
    for (int i = 0; i < node->width; i++)
        if (node->op != OP_CONSTANT || node->values[i] != -1) return false;
    return true;
}

const Node *idiom_remake(Graph *graph, const Node *node, const Node *const *args) {
    if (node->op == OP_VECTOR) return join_vector(graph, args, node->count);
    if (node->op == OP_DOT) return idiom_dot(graph, args[0], args[1]);
    if (node->op == OP_SELECT && node->is_boolean)
        return choose_boolean(graph, args[0], args[1], args[2]);
    if (node->op == OP_MUL && is_minus_one(args[1]) && args[0]->width == node->width)
        return ir_op(graph, OP_NEG, args[0], NULL, NULL);
    if (node->op == OP_SMOOTHSTEP && is_falling(args[0], args[1]))
        return ir_op(graph, OP_SUB, ir_number(graph, 1),
                     ir_op(graph, OP_SMOOTHSTEP, args[1], args[0], args[2]), NULL);
    return ir_remake(graph, node, args);
}
