// Interval arithmetic in doubles. Ends may be infinite, and never NaN.
#include "ir/op.h"

typedef void *Context;
typedef double Number;
typedef Interval Range;

// An infinite end stands for some large number, so zero times it is zero.
static inline double apply(Op op, double a, double b, double c) {
    return op == OP_MUL && (a == 0 || b == 0) ? 0 : op_table[op].value(a, b, c);
}

#define RULE static inline
#define WIDEST INFINITY
#define NUMBER(constant) (constant)
#define APPLY3 apply
#include "ir/rules/ranges.h"

Interval op_range(Op op, Interval a, Interval b, Interval c) {
    Interval range = range_of_op(0, op, a, b, c, false);
    return (Interval){isnan(range.low) ? -INFINITY : range.low,
                      isnan(range.high) ? INFINITY : range.high};
}
