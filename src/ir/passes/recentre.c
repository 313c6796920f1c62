// A float cannot tell a point on a planet from one a metre above it. Here each number is split into
// its value at a nearby origin, which is a constant in double precision, and its change from there,
// as in the perturbation method for deep zooms. A jet is the whole value, that constant, and the
// change. The large parts then cancel before anything is rounded to a float.
#include <math.h>

#include "ir/passes/lift.h"

enum { VALUE, BASE, CHANGE, JET_SIZE };

static Jet split(Graph *graph, const Node *base, const Node *change) {
    return (Jet){{OP2(ADD, base, change), base, change}};
}

static Jet fixed(const Lifter *lifter, const Node *value) {
    return (Jet){{value, value, ir_number(lifter->graph, 0)}};
}

// Each side is counted from the result's own base.
static const Node *change_of_extreme(Graph *graph, Op op, const Node *base, const Jet *a,
                                     const Jet *b) {
    return ir_op(graph, op, OP2(ADD, OP2(SUB, a->at[BASE], base), a->at[CHANGE]),
                 OP2(ADD, OP2(SUB, b->at[BASE], base), b->at[CHANGE]), NULL);
}

static const Node *change_of(Graph *graph, Op op, const Node *base, const Jet *a, const Jet *b) {
    const Node *x = a->at[CHANGE], *y = b->at[CHANGE];
    switch (op) {
    case OP_NEG: return OP1(NEG, x);
    case OP_ADD:
    case OP_SUB: return ir_op(graph, op, x, y, NULL);
    case OP_SQUARE:
    case OP_MUL: return OP2(ADD, OP2(MUL, a->at[BASE], y), OP2(MUL, x, b->at[VALUE]));
    case OP_DIV: return OP2(DIV, OP2(SUB, x, OP2(MUL, base, y)), b->at[VALUE]);
    case OP_SQRT:
        return base->values[0] > 0 ? OP2(DIV, x, OP2(ADD, OP1(SQRT, a->at[VALUE]), base)) : NULL;
    case OP_ABS: {
        Jet opposite = split(graph, OP1(NEG, a->at[BASE]), OP1(NEG, x));
        return change_of_extreme(graph, OP_MAX, base, a, &opposite);
    }
    case OP_MIN:
    case OP_MAX: return change_of_extreme(graph, op, base, a, b);
    default: return NULL;
    }
}

// What has no rule, or no constant base, is worked out whole.
static Jet rule(Lifter *lifter, int position) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    const Jet *a = lifted_argument(lifter, position, 0);
    const Jet *b = lifted_argument(lifter, position, in->args[1] >= 0);
    if (op_table[in->op].arity && in->args[2] < 0 && !in->is_boolean &&
        a->at[BASE]->op == OP_CONSTANT && b->at[BASE]->op == OP_CONSTANT) {
        double base = op_table[in->op].value(a->at[BASE]->values[0], b->at[BASE]->values[0], 0);
        const Node *change = isfinite(base) ? change_of(graph, in->op, NUM(base), a, b) : NULL;
        if (change) return split(graph, NUM(base), change);
    }
    const Node *value = lifted_value(lifter, position);
    return in->is_boolean ? fixed(lifter, value) : (Jet){{value, NUM(0), value}};
}

const Node *pass_recentre(Graph *graph, PassInput input, const double origin[3]) {
    static const Pass pass = {JET_SIZE, VALUE, false, fixed, rule};
    Jet point[3];
    for (int i = 0; i < input.args[0]->width; i++)
        point[i] = split(graph, NUM(origin[i]), ir_lane(graph, input.args[0], i));
    return lift(graph, &pass, input, point, NULL).at[VALUE];
}
