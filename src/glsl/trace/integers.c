// Exact arithmetic on 32-bit ints and uints, in formulas that have only floats.
//
// A whole number is *narrow* while one float holds it exactly, as counters and indices are. When
// its range shows that a result might not fit, it becomes *wide*: a vec2 of its low and high 16
// bits. No step on those goes above 2^24, so every back end gets the same bits. A constant is
// always one number.
#include <math.h>

#include "glsl/check/check.h"
#include "glsl/trace/tracing.h"

#define HALF 65536.0
#define LARGEST_EXACT 0x1p24
// Up to this a quotient is right although a GPU's division is not.
#define LARGEST_PLAIN_DIVIDEND 0x1p20

static Interval type_range(GlslBase base) {
    return base == GLSL_UINT ? (Interval){0, UINT32_MAX} : (Interval){INT32_MIN, INT32_MAX};
}

static bool is_within(Interval inner, Interval outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

bool integer_is_narrow(GlslLeaf leaf) {
    const Node *node = leaf.node;
    return node->width == 1 &&
           (node->op != OP_CONSTANT || (float)node->values[0] == node->values[0]);
}

Interval integer_range(Tracing *tracing, GlslLeaf leaf) {
    Interval all = type_range(leaf.base);
    Interval range = leaf.node->width == 1 ? tracing_range(tracing, leaf.node) : all;
    return (Interval){fmax(ceil(range.low), all.low), fmin(floor(range.high), all.high)};
}

GlslLeaf integer_constant(Tracing *tracing, GlslBase base, double number) {
    return (GlslLeaf){NUMBER(check_wrap(base, number)), base};
}

static const Node *pair(Tracing *tracing, const Node *a, const Node *b) {
    return ir_vector(tracing->graph, (const Node *[]){a, b}, 2);
}

static const Node *high_bits(Tracing *tracing, const Node *whole, double unit) {
    return OP1(OP_FLOOR, OP2(OP_DIV, whole, NUMBER(unit)));
}

// `mod` is a difference of large numbers, which a driver may regroup with the sums around it.
const Node *integer_low_bits(Tracing *tracing, const Node *whole, double unit) {
    Interval range = tracing_range(tracing, whole);
    if (unit == 1 || is_within(range, (Interval){0, unit - 1}))
        return unit == 1 ? NUMBER(0) : whole;
    const Node *bits = OP2(OP_MUL, OP1(OP_FRACT, OP2(OP_DIV, whole, NUMBER(unit))), NUMBER(unit));
    tracing_know_range(tracing, bits, (Interval){0, unit - 1});
    return bits;
}

const Node *integer_halves(Tracing *tracing, GlslLeaf leaf) {
    const Node *node = leaf.node;
    if (node->width == 2 && node->op != OP_VECTOR)
        tracing_know_range(tracing, node, (Interval){0, HALF - 1});
    if (node->width == 2) return node;
    if (node->op == OP_CONSTANT) {
        double bits = check_wrap(GLSL_UINT, node->values[0]);
        return pair(tracing, NUMBER(fmod(bits, HALF)), NUMBER(floor(bits / HALF)));
    }
    if (is_within(tracing_range(tracing, node), (Interval){0, HALF - 1}))
        return pair(tracing, node, NUMBER(0));
    return integer_low_bits(tracing, pair(tracing, node, high_bits(tracing, node, HALF)), HALF);
}

GlslLeaf integer_of_halves(Tracing *tracing, GlslBase base, const Node *halves) {
    if (halves->op == OP_CONSTANT)
        return integer_constant(tracing, base, halves->values[0] + HALF * halves->values[1]);
    Interval high = tracing_range(tracing, ir_lane(tracing->graph, halves, 1));
    if (high.high >= LARGEST_EXACT / HALF) return (GlslLeaf){halves, base};
    return (GlslLeaf){integer_to_float(tracing, (GlslLeaf){halves, GLSL_UINT}), base};
}

GlslLeaf integer_of_whole(Tracing *tracing, GlslBase base, const Node *whole) {
    if (whole->op == OP_CONSTANT) return integer_constant(tracing, base, whole->values[0]);
    GlslLeaf leaf = {whole, base};
    if (is_within(tracing_range(tracing, whole), type_range(base))) return leaf;
    return (GlslLeaf){integer_halves(tracing, leaf), base};
}

// The halves with the sign in the high one.
static const Node *signed_halves(Tracing *tracing, GlslLeaf leaf) {
    const Node *halves = integer_halves(tracing, leaf), *high = ir_lane(tracing->graph, halves, 1);
    if (leaf.base == GLSL_UINT || tracing_range(tracing, high).high < HALF / 2) return halves;
    high =
        OP3(OP_SELECT, OP2(OP_LESS, high, NUMBER(HALF / 2)), high, OP2(OP_SUB, high, NUMBER(HALF)));
    return pair(tracing, ir_lane(tracing->graph, halves, 0), high);
}

static const Node *joined(Tracing *tracing, const Node *halves) {
    return OP2(OP_ADD, OP2(OP_MUL, ir_lane(tracing->graph, halves, 1), NUMBER(HALF)),
               ir_lane(tracing->graph, halves, 0));
}

const Node *integer_to_float(Tracing *tracing, GlslLeaf leaf) {
    if (leaf.node->op == OP_CONSTANT) return OP2(OP_MUL, leaf.node, NUMBER(1));
    return leaf.node->width == 1 ? leaf.node : joined(tracing, signed_halves(tracing, leaf));
}

#define WORD_NAME(suffix, name, glsl) [WORD_OP_##suffix] = name,

GlslLeaf integer_call(Tracing *tracing, WordOp op, HalvesFunction *function, GlslLeaf a,
                      GlslLeaf b) {
    static const char *const NAMES[] = {WORD_OPS(WORD_NAME)};
    const char *name = NAMES[op];
    Graph *graph = tracing->graph;
    Closure *closure = map_get(&tracing->constants, (uintptr_t)name);
    if (!closure) {
        const Node *inputs[] = {ir_variable(graph, 2, false, "a"),
                                ir_variable(graph, 2, false, "b")};
        const Node *result = function(tracing, inputs[0], inputs[1]);
        closure = ARENA_NEW(tracing->arena, Closure);
        *closure = ir_close(graph, name, CAPTURE_NOTHING, inputs, 2, &result, 1);
        *closure = ir_mark_word_op(graph, *closure, op);
        map_put(tracing->arena, &tracing->constants, (uintptr_t)name, closure);
    }
    const Node *args[] = {integer_halves(tracing, a), integer_halves(tracing, b)};
    tracing->operations++;
    return (GlslLeaf){ir_result(graph, ir_call(graph, *closure, args), 0), a.base};
}

static const Node *carried(Tracing *tracing, const Node *sums) {
    const Node *carry = high_bits(tracing, ir_lane(tracing->graph, sums, 0), HALF);
    return integer_low_bits(tracing, OP2(OP_ADD, sums, pair(tracing, NUMBER(0), carry)), HALF);
}

static const Node *add(Tracing *tracing, const Node *a, const Node *b) {
    return carried(tracing, OP2(OP_ADD, a, b));
}

static const Node *subtract(Tracing *tracing, const Node *a, const Node *b) {
    return carried(tracing, OP2(OP_SUB, a, b));
}

// Long multiplication, with the bytes of one number and the halves of the other.
static const Node *multiply(Tracing *tracing, const Node *a, const Node *b) {
    Graph *graph = tracing->graph;
    const Node *bytes[] = {integer_low_bits(tracing, a, 256), high_bits(tracing, a, 256)},
               *sums = NUMBER(0);
    for (int i = 0; i < 2; i++) {
        const Node *weight = NUMBER(i ? 256 : 1);
        const Node *by_low = OP2(OP_MUL, OP2(OP_MUL, bytes[i], ir_lane(graph, b, 0)), weight);
        const Node *by_high = OP2(OP_MUL, ir_lane(graph, bytes[i], 0), ir_lane(graph, b, 1));
        const Node *high = OP2(OP_ADD, high_bits(tracing, ir_lane(graph, by_low, 0), HALF),
                               integer_low_bits(tracing, OP2(OP_MUL, by_high, weight), HALF));
        const Node *terms =
            OP2(OP_ADD, integer_low_bits(tracing, by_low, HALF), pair(tracing, NUMBER(0), high));
        sums = OP2(OP_ADD, sums, terms);
    }
    return carried(tracing, sums);
}

static GlslLeaf compare(Tracing *tracing, Op op, GlslLeaf a, GlslLeaf b) {
    Interval x = integer_range(tracing, a), y = integer_range(tracing, b);
    Interval answer = op_range(op, x, y, y);
    const Node *node = ir_boolean(tracing->graph, answer.low != 0);
    if (answer.low != answer.high && integer_is_narrow(a) && integer_is_narrow(b)) {
        node = OP2(op, a.node, b.node);
    } else if (answer.low != answer.high) {
        const Node *difference = OP2(OP_SUB, signed_halves(tracing, a), signed_halves(tracing, b));
        node = OP2(op, joined(tracing, difference), NUMBER(0));
    }
    return (GlslLeaf){node, GLSL_BOOL};
}

static GlslLeaf arithmetic(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    static HalvesFunction *const functions[] = {add, subtract, multiply};
    Op plain = OP_ADD + (op - GLSL_ADD);
    Interval y = integer_range(tracing, b);
    Interval range = op_range(plain, integer_range(tracing, a), y, y);
    if (y.low == y.high && y.low == (op == GLSL_MULTIPLY)) return a;
    if (!integer_is_narrow(a) || !integer_is_narrow(b) ||
        !is_within(range, (Interval){-LARGEST_EXACT, LARGEST_EXACT}))
        return integer_call(tracing, WORD_OP_ADD + (op - GLSL_ADD), functions[op - GLSL_ADD], a, b);
    const Node *node = OP2(plain, a.node, b.node);
    if (node->op == plain) tracing_know_range(tracing, node, range);
    return integer_of_whole(tracing, a.base, node);
}

GlslLeaf integer_operate(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    if (op >= GLSL_LESS)
        return compare(tracing, op == GLSL_EQUAL ? OP_EQUAL : OP_LESS + (op - GLSL_LESS), a, b);
    if (a.node->op == OP_CONSTANT && b.node->op == OP_CONSTANT)
        return (GlslLeaf){NUMBER(check_fold(op, a.base, a.node->values[0], b.node->values[0])),
                          a.base};
    if (op >= GLSL_SHIFT_LEFT) return bits_operate(tracing, op, a, b);
    return op >= GLSL_DIVIDE ? integer_divide(tracing, op, a, b) : arithmetic(tracing, op, a, b);
}

// The quotient is estimated in floats, a little too low. A second estimate, on what is left over,
// leaves it short by one at most.
static void divide_wide(Tracing *tracing, GlslLeaf a, GlslLeaf b, GlslLeaf results[2]) {
    const Node *rate = OP2(OP_DIV, NUMBER(1 - 0x1p-20), integer_to_float(tracing, b));
    GlslLeaf quotient = integer_constant(tracing, GLSL_UINT, 0);
    for (int round = 0; round < 3; round++) {
        GlslLeaf more = {OP1(OP_FLOOR, OP2(OP_MUL, integer_to_float(tracing, a), rate)), GLSL_UINT};
        if (round == 2)
            more = leaf_convert(tracing, compare(tracing, OP_LESS_EQUAL, b, a), GLSL_UINT);
        GlslLeaf taken = round == 2 ? leaf_select(tracing, compare(tracing, OP_LESS, a, b).node,
                                                  integer_constant(tracing, GLSL_UINT, 0), b)
                                    : integer_operate(tracing, GLSL_MULTIPLY, more, b);
        a = integer_operate(tracing, GLSL_SUBTRACT, a, taken);
        quotient = integer_operate(tracing, GLSL_ADD, more, quotient);
    }
    results[0] = quotient;
    results[1] = a;
}

static GlslLeaf divide_unsigned(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    Interval divisor = integer_range(tracing, b);
    int exponent;
    if (divisor.low == divisor.high && frexp(divisor.low, &exponent) == 0.5) {
        double operand = op == GLSL_DIVIDE ? exponent - 1 : divisor.low - 1;
        return integer_operate(tracing, op == GLSL_DIVIDE ? GLSL_SHIFT_RIGHT : GLSL_BIT_AND, a,
                               integer_constant(tracing, GLSL_UINT, operand));
    }
    GlslLeaf results[2];
    if (integer_range(tracing, a).high <= LARGEST_PLAIN_DIVIDEND) {
        const Node *by = integer_to_float(tracing, b);
        const Node *quotient = OP1(OP_FLOOR, OP2(OP_DIV, OP2(OP_ADD, a.node, NUMBER(0.5)), by));
        results[0] = (GlslLeaf){quotient, GLSL_UINT};
        results[1] = (GlslLeaf){OP2(OP_SUB, a.node, OP2(OP_MUL, quotient, by)), GLSL_UINT};
    } else {
        divide_wide(tracing, a, b, results);
    }
    if (op == GLSL_DIVIDE || divisor.high > LARGEST_EXACT) return results[op - GLSL_DIVIDE];
    const Node *rest = integer_to_float(tracing, results[1]);
    tracing_know_range(tracing, rest, (Interval){0, fmax(divisor.high - 1, 0)});
    return (GlslLeaf){rest, GLSL_UINT};
}

// An int, negated where the condition holds.
static GlslLeaf negated(Tracing *tracing, const Node *condition, GlslLeaf leaf) {
    if (condition == tracing->no) return leaf;
    GlslLeaf zero = integer_constant(tracing, GLSL_INT, 0);
    GlslLeaf opposite = integer_is_narrow(leaf)
                            ? (GlslLeaf){OP1(OP_NEG, leaf.node), GLSL_INT}
                            : integer_operate(tracing, GLSL_SUBTRACT, zero, leaf);
    return leaf_select(tracing, condition, opposite, leaf);
}

static GlslLeaf magnitude(Tracing *tracing, GlslLeaf leaf, const Node *is_negative) {
    if (is_negative != tracing->no && integer_is_narrow(leaf))
        return (GlslLeaf){OP1(OP_ABS, leaf.node), GLSL_UINT};
    return leaf_convert(tracing, negated(tracing, is_negative, leaf), GLSL_UINT);
}

// GLSL leaves negative operands of `%` undefined. These follow C, as most GPUs do.
GlslLeaf integer_divide(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b) {
    if (a.base == GLSL_UINT) return divide_unsigned(tracing, op, a, b);
    GlslLeaf zero = integer_constant(tracing, GLSL_INT, 0);
    const Node *flips = compare(tracing, OP_LESS, a, zero).node;
    const Node *flips_again = compare(tracing, OP_LESS, b, zero).node;
    GlslLeaf result = divide_unsigned(tracing, op, magnitude(tracing, a, flips),
                                      magnitude(tracing, b, flips_again));
    if (op == GLSL_DIVIDE) flips = OP3(OP_SELECT, flips_again, OP1(OP_NOT, flips), flips);
    return negated(tracing, flips, leaf_convert(tracing, result, GLSL_INT));
}
