// Interval arithmetic whose ends are nodes. Not for use outside this folder.
#pragma once

#include "ir/passes/lift.h"

typedef Graph *Context;
typedef const Node *Number;

typedef struct {
    Number low, high;
} Range;

static inline Number node_apply(Graph *graph, Op op, Number a, Number b, Number c) {
    int arity = op_table[op].arity;
    return ir_op(graph, op, a, arity > 1 ? b : NULL, arity > 2 ? c : NULL);
}

#define RULE static inline
#define WIDEST VAST
#define NUMBER(constant) ir_number(context, constant)
#define APPLY3(op, a, b, c) node_apply(context, op, a, b, c)
#include "ir/rules/ranges.h"

static inline Range range_times(Graph *graph, Range a, Number factor) {
    Number first = OP2(MUL, a.low, factor), second = OP2(MUL, a.high, factor);
    if (factor->op != OP_CONSTANT) return range_between(graph, first, second);
    return factor->values[0] < 0 ? (Range){second, first} : (Range){first, second};
}

// The same as `range_of_op` for an instruction, but as short as what is known of it allows.
Range range_of_instruction(const Lifter *lifter, int position, const Range args[3]);
