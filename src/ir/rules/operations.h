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

#include <stdint.h>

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

// A hash is integer arithmetic, since no GPU promises the precision of one built on a sine.
// Counting x in steps lets two back ends agree although their last bits differ. The mixer is Chris
// Wellons's "lowbias32". It is cut into stages, so that a chain of hashes can stay in words.
enum { HASH_STEPS = 1024, HASH_RANGE = 1 << 24, HASH_LIMIT = 1000000000 };

static inline Word rule_hash_fold(Context context, Word bits) {
    (void)context;
    return WORD_XOR(bits, WORD_SHIFT(bits, 16));
}

static inline Word rule_hash_key(Context context, Number x, bool is_whole) {
    const uint32_t golden = 0x9e3779b1U;
    x = rule_clamp(context, x, -HASH_LIMIT, HASH_LIMIT);
    Number whole = is_whole ? x : APPLY(OP_FLOOR, x, x);
    Word spread = WORD_ADD(WORD_MUL(TO_WORD(whole), WORD(HASH_STEPS * golden)), WORD(golden));
    if (is_whole) return rule_hash_fold(context, spread);
    Number rest = APPLY(OP_MUL, APPLY(OP_SUB, x, whole), NUMBER(HASH_STEPS));
    Word steps = TO_WORD(APPLY(OP_ROUND, rest, rest));
    return rule_hash_fold(context, WORD_ADD(spread, WORD_MUL(steps, WORD(golden))));
}

static inline Word rule_hash_seed(Context context, Number seed) {
    Number scaled = APPLY(OP_MUL, rule_clamp(context, seed, 0, 1), NUMBER(HASH_RANGE));
    return rule_hash_fold(context, TO_WORD(scaled));
}

// The result is also what `rule_hash_seed` makes of the hash's value, since two folds cancel.
static inline Word rule_hash_mix(Context context, Word key, Word seed) {
    (void)context;
    Word bits = WORD_MUL(WORD_XOR(seed, key), WORD(0x7feb352dU));
    return WORD_SHIFT(WORD_MUL(WORD_XOR(bits, WORD_SHIFT(bits, 15)), WORD(0x846ca68bU)), 8);
}

static inline Number rule_hash_value(Context context, Word mixed) {
    return APPLY(OP_MUL, FROM_WORD(rule_hash_fold(context, mixed)), NUMBER(1.0 / HASH_RANGE));
}

static inline Number rule_hash(Context context, Number x, Number seed) {
    Word key = rule_hash_key(context, x, false);
    return rule_hash_value(context, rule_hash_mix(context, key, rule_hash_seed(context, seed)));
}
