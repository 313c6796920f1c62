// The operations that are defined by simpler ones, written once for every kind of arithmetic: plain
// numbers, vectors, and the steps of machine code.
//
// Before including this, define the types `Context`, `Number` and `Word` (32 bits), and these
// macros, which may use a variable `context`:
//
//   NUMBER(constant)  APPLY(op, a, b)  NEG_MUL_ADD(a, b, c)
//   WORD(constant)  TO_WORD(a)  FROM_WORD(a)  WORD_ADD(a, b)  WORD_MUL(a, b)  WORD_XOR(a, b)
//   WORD_SHIFT(a, bits to the right)
#pragma once

#include "ir/op.h"

static inline Number rule_clamp(Context context, Number a, double low, double high) {
    (void)context;
    return APPLY(OP_MIN, APPLY(OP_MAX, a, NUMBER(low)), NUMBER(high));
}

static inline Number rule_blend_rate(Context context, Number k) {
    (void)context;
    return APPLY(OP_DIV, NUMBER(0.25), APPLY(OP_MAX, k, NUMBER(OP_TINY)));
}

// The quadratic smooth minimum (Quilez, "Smooth Minimum", 2013). `rate` is `rule_blend_rate(k)`.
static inline Number rule_blend(Context context, Number a, Number b, Number k, Number rate) {
    (void)context;
    Number difference = APPLY(OP_SUB, a, b), gap = APPLY(OP_ABS, difference, difference);
    Number h = APPLY(OP_MAX, APPLY(OP_SUB, k, gap), NUMBER(0)), least = APPLY(OP_MIN, a, b);
    return NEG_MUL_ADD(APPLY(OP_MUL, h, h), rate, least);
}

// Integer arithmetic, since no GPU promises the precision of a hash built on a sine. Counting x in
// steps lets two back ends agree although their last bits differ. The last two multipliers are
// those of Chris Wellons's "lowbias32".
static inline Number rule_hash(Context context, Number x, Number seed) {
    enum { STEPS = 1024, RANGE = 1 << 24, LIMIT = 1000000000 };
    x = rule_clamp(context, x, -LIMIT, LIMIT);
    Number whole = APPLY(OP_FLOOR, x, x);
    Number rest = APPLY(OP_MUL, APPLY(OP_SUB, x, whole), NUMBER(STEPS));
    Word steps = WORD_MUL(TO_WORD(whole), WORD(STEPS));
    steps = WORD_ADD(steps, TO_WORD(APPLY(OP_ADD, APPLY(OP_ROUND, rest, rest), NUMBER(1))));
    Word spread = WORD_MUL(steps, WORD(0x9e3779b1U));
    Word bits = TO_WORD(APPLY(OP_MUL, rule_clamp(context, seed, 0, 1), NUMBER(RANGE)));
    bits = WORD_XOR(bits, spread);
    bits = WORD_MUL(WORD_XOR(bits, WORD_SHIFT(bits, 16)), WORD(0x7feb352dU));
    bits = WORD_MUL(WORD_XOR(bits, WORD_SHIFT(bits, 15)), WORD(0x846ca68bU));
    bits = WORD_SHIFT(WORD_XOR(bits, WORD_SHIFT(bits, 16)), 8);
    return APPLY(OP_MUL, FROM_WORD(bits), NUMBER(1.0 / RANGE));
}
