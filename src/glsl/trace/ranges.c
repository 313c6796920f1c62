// Bounds on nodes, which show that a whole number fits in one float, that a loop ends, or which
// items an index can reach. They only need to be sure, so a deep formula is simply unbounded.
#include <math.h>

#include "glsl/trace/tracing.h"

enum { DEEPEST_LOOK = 24 };

static const Interval EVERYTHING = {-INFINITY, INFINITY};

static Interval hull(Interval a, Interval b) {
    return (Interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static Interval primitive(Op op, Interval a, Interval b) {
    return op_range(op, a, b, b);
}

static Interval of_operation(const Node *node, const Interval *args) {
    Interval a = args[0], b = args[1];
    switch (node->op) {
    case OP_SELECT: return hull(b, args[2]);
    case OP_SIGN:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_TANH:
        return (Interval){op_table[node->op].value(a.low, 0, 0),
                          op_table[node->op].value(a.high, 0, 0)};
    case OP_FRACT:
    case OP_STEP:
    case OP_SMOOTHSTEP: return (Interval){0, 1};
    case OP_MOD: return b.low > 0 ? (Interval){0, b.high} : EVERYTHING;
    case OP_CLAMP: return primitive(OP_MIN, primitive(OP_MAX, a, b), args[2]);
    case OP_MIX: return args[2].low >= 0 && args[2].high <= 1 ? hull(a, b) : EVERYTHING;
    case OP_LENGTH: return (Interval){0, INFINITY};
    case OP_ALIAS:
    case OP_SWIZZLE: return a;
    case OP_VECTOR:
        for (int i = 1; i < node->count; i++) a = hull(a, args[i]);
        return a;
    default: return op_is_primitive(node->op) ? op_range(node->op, a, b, args[2]) : EVERYTHING;
    }
}

static Interval range_of(Tracing *tracing, const Node *node, int depth) {
    if (node->op == OP_CONSTANT) {
        Interval range = {node->values[0], node->values[0]};
        for (int i = 1; i < node->width; i++)
            range = hull(range, (Interval){node->values[i], node->values[i]});
        return range;
    }
    const Interval *known = map_get(&tracing->ranges, node->id);
    if (known) return *known;
    const Node *equal = map_get(&tracing->equals, node->id);
    if (depth == DEEPEST_LOOK) return EVERYTHING;
    if (equal) return range_of(tracing, equal, depth + 1);
    if (node->op == OP_RESULT || node->count == 0) return EVERYTHING;
    Interval args[4] = {0};
    for (int i = 0; i < node->count; i++) args[i] = range_of(tracing, node->args[i], depth + 1);
    // Rounding to a float never reverses an order, so the rounded ends hold the rounded result.
    Interval range = of_operation(node, args);
    range = (Interval){fmin(range.low, (float)range.low), fmax(range.high, (float)range.high)};
    tracing_know_range(tracing, node, range);
    return range;
}

Interval tracing_range(Tracing *tracing, const Node *node) {
    return range_of(tracing, node, 0);
}

void tracing_know_range(Tracing *tracing, const Node *node, Interval range) {
    map_put(tracing->arena, &tracing->ranges, node->id,
            arena_copy(tracing->arena, &range, sizeof range));
}
