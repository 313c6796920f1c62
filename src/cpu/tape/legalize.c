// Spells operations out in steps that are one machine instruction each. A call to a maths library
// would make machine code put away every register, so the common functions are short polynomials
// here: least-squares fits at Chebyshev nodes, good to the last bit or two of a float.
#include <float.h>
#include <math.h>

#include "cpu/tape/builder.h"

#define N(value) tape_number(builder, (float)(value))
#define STEP1(code, a) shared_step(builder, code, a, NO_REF, NO_REF, 0)
#define STEP2(code, a, b) shared_step(builder, code, a, b, NO_REF, 0)
#define STEP3(code, a, b, c) shared_step(builder, code, a, b, c, 0)
#define SHIFT_LEFT(a, bits) shared_step(builder, CODE_SHIFT_LEFT, a, NO_REF, NO_REF, bits)
#define SHIFT_RIGHT(a, bits) shared_step(builder, CODE_SHIFT_RIGHT, a, NO_REF, NO_REF, bits)

#define SIGN_BIT 0x80000000U
#define ROOT_OF_HALF_BITS 0x3f3504f3U
enum { MANTISSA_WIDTH = 23, EXPONENT_BIAS = 127 };

// Adding this rounds a float to a whole number, and leaves that number in its lowest bits.
#define ROUNDER (1.5 * (1 << MANTISSA_WIDTH))

typedef struct {
    const TapeBuilder *builder;
    Step step;
} Wanted;

static bool is_wanted(const void *stored, const void *key) {
    const Wanted *wanted = key;
    const Step *step = &wanted->builder->steps.items[(intptr_t)stored - 1];
    return step->code == wanted->step.code && step->index == wanted->step.index &&
           step->span == wanted->step.span &&
           memcmp(step->args, wanted->step.args, sizeof step->args) == 0;
}

static bool is_known(const TapeBuilder *builder, Ref ref) {
    return ref.kind == REF_CONSTANT && builder->tables->sources.items[ref.index] < 0;
}

// NaN unless it is fixed for good.
static float known_number(const TapeBuilder *builder, Ref ref) {
    return is_known(builder, ref) ? builder->tables->constants.items[ref.index] : NAN;
}

static uint32_t known_bits(const TapeBuilder *builder, Ref ref) {
    uint32_t bits;
    memcpy(&bits, &builder->tables->constants.items[ref.index], sizeof bits);
    return bits;
}

// The steps that a hash takes on a constant are done here, once. NO_REF for any other.
static Ref folded(TapeBuilder *builder, int code, Ref a, Ref b, int shift) {
    if (b.kind == REF_NONE) b = a;
    if (!is_known(builder, a) || !is_known(builder, b)) return NO_REF;
    float x = known_number(builder, a), y = known_number(builder, b);
    uint32_t first = known_bits(builder, a), second = known_bits(builder, b);
    switch (code) {
    case OP_MIN: return x < y ? a : b;
    case OP_MAX: return x > y ? a : b;
    case OP_MUL: return N(x * y);
    case CODE_TO_INTEGER: return tape_bits(builder, (uint32_t)(int32_t)x);
    case CODE_INTEGER_ADD: return tape_bits(builder, first + second);
    case CODE_INTEGER_MUL: return tape_bits(builder, first * second);
    case CODE_XOR: return tape_bits(builder, first ^ second);
    case CODE_SHIFT_RIGHT: return tape_bits(builder, first >> shift);
    default: return NO_REF;
    }
}

// The sine and the cosine of one angle share their first steps, and a chain of blends its divisor.
static Ref shared_step(TapeBuilder *builder, int code, Ref a, Ref b, Ref c, int index) {
    Ref constant = folded(builder, code, a, b, index);
    if (constant.kind != REF_NONE) return constant;
    Wanted wanted = {builder,
                     {.code = (uint8_t)code, .out = -1, .args = {a, b, c}, .index = index}};
    wanted.step.span = builder->block;
    uint64_t hash = hash_mix(hash_bytes(wanted.step.args, sizeof wanted.step.args), (uint64_t)code);
    intptr_t place = (intptr_t)map_find(&builder->shared, hash, is_wanted, &wanted);
    if (!place) {
        LIST_PUSH(builder->arena, &builder->steps, wanted.step);
        place = builder->steps.count;
        map_add(builder->arena, &builder->shared, hash, map_number(place));
    }
    return (Ref){REF_SLOT, (unsigned)place - 1};
}

static Ref basic_step(TapeBuilder *builder, Op op, Ref a, Ref b) {
    if (op == OP_ABS) return STEP2(OP_AND, a, tape_bits(builder, ~SIGN_BIT));
    return op_table[op].arity == 1 ? STEP1(op, a) : STEP2(op, a, b);
}

typedef TapeBuilder *Context;
typedef Ref Number, Word;

#define NUMBER(constant) tape_number(context, (float)(constant))
#define APPLY(op, a, b) basic_step(context, op, a, b)
#define NEG_MUL_ADD(a, b, c) shared_step(context, CODE_NEG_MUL_ADD, a, b, c, 0)
#define WORD(constant) tape_bits(context, constant)
#define TO_WORD(a) shared_step(context, CODE_TO_INTEGER, a, NO_REF, NO_REF, 0)
#define FROM_WORD(a) shared_step(context, CODE_FROM_INTEGER, a, NO_REF, NO_REF, 0)
#define WORD_ADD(a, b) shared_step(context, CODE_INTEGER_ADD, a, b, NO_REF, 0)
#define WORD_MUL(a, b) shared_step(context, CODE_INTEGER_MUL, a, b, NO_REF, 0)
#define WORD_XOR(a, b) shared_step(context, CODE_XOR, a, b, NO_REF, 0)
#define WORD_SHIFT(a, bits) shared_step(context, CODE_SHIFT_RIGHT, a, NO_REF, NO_REF, bits)
#include "ir/rules/operations.h"

static Ref polynomial(TapeBuilder *builder, Ref x, const double *coefficients, int count) {
    Ref sum = N(coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--) sum = STEP3(CODE_MUL_ADD, sum, x, N(coefficients[i]));
    return sum;
}

// An angle is a whole number of half turns, whose lowest bit gives the sign, and a small rest.
static Ref wave(TapeBuilder *builder, int code, Ref angle) {
    static const double SINE[] = {1, -0.1666665669, 0.008333009375, -0.0001980613346,
                                  2.599126606e-6};
    static const double COSINE[] = {1, -0.4999993006, 0.04166393961, -0.001385559437,
                                    2.318750307e-5};
    angle = rule_clamp(builder, angle, -OP_WAVE_LIMIT, OP_WAVE_LIMIT);
    Ref rounded = STEP3(CODE_MUL_ADD, angle, N(M_1_PI), N(ROUNDER));
    Ref half_turns = STEP2(OP_SUB, rounded, N(ROUNDER));
    Ref rest = STEP3(CODE_NEG_MUL_ADD, half_turns, N(M_PI), angle);
    rest = STEP3(CODE_NEG_MUL_ADD, half_turns, N(M_PI - (float)M_PI), rest);
    Ref square = STEP2(OP_MUL, rest, rest), sign = SHIFT_LEFT(rounded, 31);
    if (code == OP_COS)
        return STEP2(CODE_XOR, polynomial(builder, square, COSINE, COUNT_OF(COSINE)), sign);
    Ref signed_rest = STEP2(CODE_XOR, rest, sign);
    return STEP2(OP_MUL, polynomial(builder, square, SINE, COUNT_OF(SINE)), signed_rest);
}

// Twice the power of the rest, times half that of the whole part, reaches the largest floats.
static Ref power_of_two(TapeBuilder *builder, Ref x) {
    static const double TWICE_POWER[] = {
        2, 1.3862937118, 0.48044476, 0.11101785904, 0.019343395876, 0.002643734496};
    x = rule_clamp(builder, x, 1 - EXPONENT_BIAS, EXPONENT_BIAS + 2);
    Ref rounder = N(ROUNDER + EXPONENT_BIAS - 1), rounded = STEP2(OP_ADD, x, rounder);
    Ref rest = STEP2(OP_SUB, x, STEP2(OP_SUB, rounded, rounder));
    Ref scale = SHIFT_LEFT(rounded, MANTISSA_WIDTH);
    return STEP2(OP_MUL, polynomial(builder, rest, TWICE_POWER, COUNT_OF(TWICE_POWER)), scale);
}

// With x as a power of two times an m near 1, log(m) is an odd series in (m - 1) / (m + 1).
static Ref logarithm(TapeBuilder *builder, Ref x) {
    static const double SERIES[] = {2.885391286, 0.9614712823, 0.5989624452};
    x = STEP2(OP_MAX, x, N(OP_TINY));
    uint32_t offset = ((uint32_t)EXPONENT_BIAS << MANTISSA_WIDTH) - ROOT_OF_HALF_BITS;
    Ref bits = STEP2(CODE_INTEGER_ADD, x, tape_bits(builder, offset));
    Ref m = STEP2(OP_AND, bits, tape_bits(builder, (1U << MANTISSA_WIDTH) - 1));
    m = STEP2(CODE_INTEGER_ADD, m, tape_bits(builder, ROOT_OF_HALF_BITS));
    Ref below = STEP2(OP_SUB, m, N(1)), ratio = STEP2(OP_DIV, below, STEP2(OP_ADD, m, N(1)));
    Ref series = polynomial(builder, STEP2(OP_MUL, ratio, ratio), SERIES, COUNT_OF(SERIES));
    Ref exponent = STEP1(CODE_FROM_INTEGER, SHIFT_RIGHT(bits, MANTISSA_WIDTH));
    Ref finite = STEP3(CODE_MUL_ADD, series, ratio, STEP2(OP_SUB, exponent, N(EXPONENT_BIAS)));
    // Only infinity is greater than the largest float.
    return STEP2(OP_MAX, finite, STEP2(OP_SUB, x, N(FLT_MAX)));
}

// The angle within the first octant is an odd series, which is then mirrored into the right one.
static Ref angle_of(TapeBuilder *builder, Ref y, Ref x) {
    static const double SERIES[] = {1,
                                    -0.3333317197,
                                    0.199942011,
                                    -0.1421441808,
                                    0.1067882852,
                                    -0.07578777266,
                                    0.04351748999,
                                    -0.01655159026,
                                    0.002965654788};
    Ref across = basic_step(builder, OP_ABS, x, x), up = basic_step(builder, OP_ABS, y, y);
    Ref least = STEP2(OP_MIN, across, up), most = STEP2(OP_MAX, across, up);
    // Two zeros give 0, and two infinities 1.
    Ref ratio = STEP2(OP_MIN, STEP2(OP_DIV, least, STEP2(OP_MAX, most, N(FLT_MIN))), N(1));
    Ref series = polynomial(builder, STEP2(OP_MUL, ratio, ratio), SERIES, COUNT_OF(SERIES));
    Ref angle = STEP2(OP_MUL, series, ratio);
    angle = STEP3(OP_SELECT, STEP2(OP_LESS, across, up), STEP2(OP_SUB, N(M_PI_2), angle), angle);
    angle = STEP3(OP_SELECT, STEP2(OP_LESS, x, N(0)), STEP2(OP_SUB, N(M_PI), angle), angle);
    return STEP2(CODE_XOR, angle,
                 STEP2(OP_AND, STEP2(OP_LESS, y, N(0)), tape_bits(builder, SIGN_BIT)));
}

// This form of 1 - x * x loses nothing near the ends.
static Ref arcsine(TapeBuilder *builder, Ref x) {
    x = rule_clamp(builder, x, -1, 1);
    Ref square = STEP2(OP_MUL, STEP2(OP_SUB, N(1), x), STEP2(OP_ADD, x, N(1)));
    return angle_of(builder, x, STEP1(OP_SQRT, square));
}

static const Step *step_with(const TapeBuilder *builder, Ref ref, int code) {
    const Step *step = ref.kind == REF_SLOT ? &builder->steps.items[ref.index] : NULL;
    return step && step->code == code ? step : NULL;
}

// Whether a value is plainly a whole number, as a corner of a cell is.
static bool is_whole(const TapeBuilder *builder, Ref x) {
    const Step *sum = step_with(builder, x, OP_ADD) ?: step_with(builder, x, OP_SUB);
    if (sum && is_known(builder, sum->args[0]) != is_known(builder, sum->args[1]))
        return is_whole(builder, sum->args[0]) && is_whole(builder, sum->args[1]);
    return step_with(builder, x, OP_FLOOR) || step_with(builder, x, OP_ROUND) ||
           floorf(known_number(builder, x)) == known_number(builder, x);
}

// A seed that is another hash is taken as a word, from before it became a number.
static Ref hash_of(TapeBuilder *builder, Ref x, Ref seed) {
    intptr_t step = seed.kind == REF_SLOT ? (intptr_t)map_get(&builder->hashes, seed.index) : 0;
    Ref word = step ? (Ref){REF_SLOT, (unsigned)step - 1} : rule_hash_seed(builder, seed);
    Ref mixed = rule_hash_mix(builder, rule_hash_key(builder, x, is_whole(builder, x)), word);
    Ref value = rule_hash_value(builder, mixed);
    if (mixed.kind == REF_SLOT)
        map_put(builder->arena, &builder->hashes, value.index, map_number(mixed.index + 1));
    return value;
}

static Ref blend(TapeBuilder *builder, Ref a, Ref b, Ref k) {
    float known = known_number(builder, k);
    Ref rate = isnan(known) ? rule_blend_rate(builder, k) : N(0.25 / fmax(known, OP_TINY));
    return rule_blend(builder, a, b, k, rate);
}

// A mask is quicker to apply than to choose by.
static Ref selection(TapeBuilder *builder, Ref mask, Ref yes, Ref no) {
    bool is_zero = no.kind == REF_CONSTANT && no.index == tape_bits(builder, 0).index;
    return is_zero ? STEP2(OP_AND, mask, yes) : NO_REF;
}

Ref legalize(TapeBuilder *builder, int code, Ref a, Ref b, Ref c) {
    switch (code) {
    case OP_NEG: return STEP2(CODE_XOR, a, tape_bits(builder, SIGN_BIT));
    case OP_ABS: return basic_step(builder, OP_ABS, a, a);
    case OP_NOT: return STEP2(CODE_XOR, a, tape_bits(builder, ~0U));
    case OP_SQUARE: return STEP2(OP_MUL, a, a);
    case OP_SIN:
    case OP_COS: return wave(builder, code, a);
    case OP_EXP2: return power_of_two(builder, a);
    case OP_LOG2: return logarithm(builder, a);
    case OP_ASIN: return arcsine(builder, a);
    case OP_ATAN2: return angle_of(builder, a, b);
    case OP_HASH: return hash_of(builder, a, b);
    case OP_BLEND: return blend(builder, a, b, c);
    case OP_SELECT: return selection(builder, a, b, c);
    default: return NO_REF;
    }
}
