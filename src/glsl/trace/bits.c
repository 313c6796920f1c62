// Shifts, masks and the bits of floats, on the whole numbers of integers.c. Scaling by a power of
// two never rounds, so a shift is a product and a mask of low bits is a `fract`.
#include <math.h>

#include "glsl/trace/tracing.h"

#define HALF 65536.0

static const Node *halves_of(Tracing *tracing, const Node *low, const Node *high) {
    return ir_vector(tracing->graph, (const Node *[]){low, high}, 2);
}

// Each half is shifted as a number of its own, and the bits of the two never meet.
static const Node *shifted(Tracing *tracing, WordOp op, const Node *a, const Node *b) {
    bool is_left = op == WORD_OP_SHIFT_LEFT;
    const Node *count = ir_lane(tracing->graph, b, 0), *high = ir_lane(tracing->graph, a, 1);
    const Node *scale = OP1(OP_EXP2, is_left ? count : OP1(OP_NEG, count));
    if (op == WORD_OP_SHIFT_SIGNED)
        high = OP3(OP_SELECT, OP2(OP_LESS, high, NUMBER(HALF / 2)), high,
                   OP2(OP_SUB, high, NUMBER(HALF)));
    const Node *low = OP2(OP_MUL, ir_lane(tracing->graph, a, 0), scale), *results[2];
    high = OP2(OP_MUL, high, scale);
    for (int i = 0; i < 2; i++) {
        const Node *from_low = OP1(OP_FLOOR, OP2(OP_MUL, low, NUMBER(i ? 1 / HALF : 1)));
        const Node *from_high = OP1(OP_FLOOR, OP2(OP_MUL, high, NUMBER(i ? 1 : HALF)));
        if (is_left && i == 0) from_high = NUMBER(0);
        if (!is_left && i == 1) from_low = NUMBER(0);
        results[i] = OP2(OP_ADD, integer_low_bits(tracing, from_low, HALF),
                         integer_low_bits(tracing, from_high, HALF));
    }
    return halves_of(tracing, results[0], results[1]);
}

static const Node *shifted_left(Tracing *tracing, const Node *a, const Node *b) {
    return shifted(tracing, WORD_OP_SHIFT_LEFT, a, b);
}

static const Node *shifted_right(Tracing *tracing, const Node *a, const Node *b) {
    return shifted(tracing, WORD_OP_SHIFT_RIGHT, a, b);
}

static const Node *shifted_signed(Tracing *tracing, const Node *a, const Node *b) {
    return shifted(tracing, WORD_OP_SHIFT_SIGNED, a, b);
}

// The bits that are set in both, from the top down.
static const Node *common_bits(Tracing *tracing, const Node *a, const Node *b) {
    const Node *common = NUMBER(0);
    for (int bit = 15; bit >= 0; bit--) {
        const Node *size = NUMBER(1 << bit);
        const Node *in_a = OP2(OP_MUL, OP2(OP_STEP, size, a), size);
        const Node *in_b = OP2(OP_MUL, OP2(OP_STEP, size, b), size);
        common = OP2(OP_ADD, common, OP2(OP_MIN, in_a, in_b));
        a = OP2(OP_SUB, a, in_a);
        b = OP2(OP_SUB, b, in_b);
    }
    return common;
}

static const Node *either_bits(Tracing *tracing, const Node *a, const Node *b) {
    return OP2(OP_SUB, OP2(OP_ADD, a, b), common_bits(tracing, a, b));
}

static const Node *differing_bits(Tracing *tracing, const Node *a, const Node *b) {
    return OP2(OP_SUB, OP2(OP_ADD, a, b), OP2(OP_MUL, common_bits(tracing, a, b), NUMBER(2)));
}

// One more than a mask of low bits, and 0 for any other number.
static double mask_size(GlslLeaf leaf) {
    int exponent;
    double size = leaf.node->op == OP_CONSTANT ? leaf.node->values[0] + 1 : 0;
    return frexp(size, &exponent) == 0.5 ? size : 0;
}

static GlslLeaf masked(Tracing *tracing, GlslLeaf a, double size) {
    if (integer_is_narrow(a) && size <= 0x1p24)
        return (GlslLeaf){integer_low_bits(tracing, a.node, size), a.base};
    const Node *halves = integer_halves(tracing, a);
    const Node *low =
        integer_low_bits(tracing, ir_lane(tracing->graph, halves, 0), fmin(size, HALF));
    const Node *high =
        integer_low_bits(tracing, ir_lane(tracing->graph, halves, 1), fmax(size / HALF, 1));
    return integer_of_halves(tracing, a.base, halves_of(tracing, low, high));
}

static GlslLeaf shift(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    GlslLeaf count =
        integer_operate(tracing, GLSL_BIT_AND, b, integer_constant(tracing, b.base, 31));
    if (integer_is_narrow(a) && op == GLSL_SHIFT_LEFT)
        return integer_of_whole(tracing, a.base, OP2(OP_MUL, a.node, OP1(OP_EXP2, count.node)));
    if (integer_is_narrow(a)) {
        const Node *scale = OP1(OP_EXP2, OP1(OP_NEG, count.node));
        return (GlslLeaf){OP1(OP_FLOOR, OP2(OP_MUL, a.node, scale)), a.base};
    }
    if (op == GLSL_SHIFT_LEFT)
        return integer_call(tracing, WORD_OP_SHIFT_LEFT, shifted_left, a, count);
    if (a.base == GLSL_INT)
        return integer_call(tracing, WORD_OP_SHIFT_SIGNED, shifted_signed, a, count);
    GlslLeaf result = integer_call(tracing, WORD_OP_SHIFT_RIGHT, shifted_right, a, count);
    double size = exp2(32 - integer_range(tracing, count).low);
    return size <= HALF ? masked(tracing, result, size) : result;
}

GlslLeaf bits_operate(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    static HalvesFunction *const functions[] = {common_bits, differing_bits, either_bits};
    if (glsl_is_shift(op)) return shift(tracing, op, a, b);
    if (op == GLSL_BIT_AND && (mask_size(a) || mask_size(b)))
        return mask_size(b) ? masked(tracing, a, mask_size(b)) : masked(tracing, b, mask_size(a));
    GlslLeaf result = integer_call(tracing, WORD_OP_AND + (op - GLSL_BIT_AND),
                                   functions[op - GLSL_BIT_AND], a, b);
    Interval x = integer_range(tracing, a), y = integer_range(tracing, b);
    double tops[] = {x.low < 0 ? INFINITY : x.high, y.low < 0 ? INFINITY : y.high};
    double top = op == GLSL_BIT_AND ? fmin(tops[0], tops[1]) : fmax(tops[0], tops[1]);
    return top < 0x1p24 ? masked(tracing, result, exp2(ceil(log2(top + 1)))) : result;
}

// A float is a sign, 8 bits of exponent and 23 of fraction. One that is too small to be normal
// counts as zero, as it does on a GPU, and so does the sign of a zero.
static GlslLeaf bits_of_float(Tracing *tracing, const Node *x, GlslBase base) {
    const Node *size = OP1(OP_ABS, x);
    const Node *guess = OP3(OP_CLAMP, OP1(OP_ROUND, OP1(OP_LOG2, size)), NUMBER(-126), NUMBER(126));
    const Node *scaled = OP2(OP_MUL, size, OP1(OP_EXP2, OP1(OP_NEG, guess)));
    const Node *is_below = OP2(OP_LESS, scaled, NUMBER(1));
    const Node *exponent = OP2(OP_ADD, guess, OP3(OP_SELECT, is_below, NUMBER(126), NUMBER(127)));
    scaled = OP2(OP_MUL, scaled, OP3(OP_SELECT, is_below, NUMBER(0x1p24), NUMBER(0x1p23)));
    const Node *fraction = OP2(OP_SUB, scaled, NUMBER(0x1p23));
    const Node *high = OP2(OP_ADD, OP1(OP_FLOOR, OP2(OP_DIV, fraction, NUMBER(HALF))),
                           OP2(OP_MUL, exponent, NUMBER(128)));
    high =
        OP2(OP_ADD, high, OP3(OP_SELECT, OP2(OP_LESS, x, NUMBER(0)), NUMBER(HALF / 2), NUMBER(0)));
    const Node *halves = halves_of(tracing, integer_low_bits(tracing, fraction, HALF), high);
    return integer_of_halves(
        tracing, base, OP3(OP_SELECT, OP2(OP_LESS, size, NUMBER(OP_TINY)), NUMBER(0), halves));
}

static const Node *float_of_bits(Tracing *tracing, GlslLeaf bits) {
    const Node *halves = integer_halves(tracing, bits), *high = ir_lane(tracing->graph, halves, 1);
    const Node *exponent =
        integer_low_bits(tracing, OP1(OP_FLOOR, OP2(OP_DIV, high, NUMBER(128))), 256);
    const Node *fraction =
        OP2(OP_ADD, OP2(OP_MUL, integer_low_bits(tracing, high, 128), NUMBER(HALF)),
            ir_lane(tracing->graph, halves, 0));
    const Node *size = OP2(OP_MUL, OP2(OP_ADD, OP2(OP_MUL, fraction, NUMBER(0x1p-23)), NUMBER(1)),
                           OP1(OP_EXP2, OP2(OP_SUB, exponent, NUMBER(127))));
    size = OP3(OP_SELECT, OP2(OP_EQUAL, exponent, NUMBER(0)), NUMBER(0), size);
    return OP3(OP_SELECT, OP2(OP_LESS, high, NUMBER(HALF / 2)), size, OP1(OP_NEG, size));
}

GlslLeaf bits_cast(Tracing *tracing, GlslLeaf leaf, GlslBase base) {
    return base == GLSL_FLOAT ? (GlslLeaf){float_of_bits(tracing, leaf), base}
                              : bits_of_float(tracing, leaf.node, base);
}
