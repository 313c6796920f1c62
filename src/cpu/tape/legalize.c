// Spells operations out in steps that are one machine instruction each. A call to a maths library
// would make machine code put away every register, so the common functions are short polynomials
// here: least-squares fits at Chebyshev nodes, good to the last bit or two of a float.
#include <math.h>

#include "cpu/tape/builder.h"

#define N(value) tape_number(builder, (float)(value))
#define STEP1(code, a) shared_step(builder, code, a, NO_REF, NO_REF, 0)
#define STEP2(code, a, b) shared_step(builder, code, a, b, NO_REF, 0)
#define STEP3(code, a, b, c) shared_step(builder, code, a, b, c, 0)
#define SHIFT_LEFT(a, bits) shared_step(builder, CODE_SHIFT_LEFT, a, NO_REF, NO_REF, bits)
#define SHIFT_RIGHT(a, bits) shared_step(builder, CODE_SHIFT_RIGHT, a, NO_REF, NO_REF, bits)

#define SIGN_BIT 0x80000000U
#define EXPONENT_BITS 0x7f800000U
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

// The sine and the cosine of one angle share their first steps, and a chain of blends its divisor.
static Ref shared_step(TapeBuilder *builder, int code, Ref a, Ref b, Ref c, int index) {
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

static Ref clamped(TapeBuilder *builder, Ref x, double low, double high) {
    return STEP2(OP_MIN, STEP2(OP_MAX, x, N(low)), N(high));
}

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

static Ref power_of_two(TapeBuilder *builder, Ref x) {
    static const double POWER[] = {
        1, 0.6931468559, 0.24022238, 0.05550892952, 0.009671697938, 0.001321867248};
    x = clamped(builder, x, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
    Ref rounded = STEP2(OP_ADD, x, N(ROUNDER + EXPONENT_BIAS));
    Ref rest = STEP2(OP_SUB, x, STEP2(OP_SUB, rounded, N(ROUNDER + EXPONENT_BIAS)));
    Ref scale = SHIFT_LEFT(rounded, MANTISSA_WIDTH);
    return STEP2(OP_MUL, polynomial(builder, rest, POWER, COUNT_OF(POWER)), scale);
}

// With p the nearest power of two, log(x / p) is an odd series in (x - p) / (x + p).
static Ref logarithm(TapeBuilder *builder, Ref x) {
    static const double SERIES[] = {2.885391286, 0.9614712823, 0.5989624452};
    x = STEP2(OP_MAX, x, N(OP_TINY));
    Ref power = STEP2(OP_AND, STEP2(OP_MUL, x, N(M_SQRT2)), tape_bits(builder, EXPONENT_BITS));
    Ref below = STEP2(OP_SUB, x, power);
    Ref ratio = STEP2(OP_DIV, below, STEP2(OP_ADD, x, power));
    Ref series = polynomial(builder, STEP2(OP_MUL, ratio, ratio), SERIES, COUNT_OF(SERIES));
    Ref exponent = STEP3(CODE_MUL_SUB, STEP1(CODE_FROM_INTEGER, power),
                         N(1.0 / (1 << MANTISSA_WIDTH)), N(EXPONENT_BIAS));
    return STEP3(CODE_MUL_ADD, series, ratio, exponent);
}

static Ref blend(TapeBuilder *builder, Ref a, Ref b, Ref k) {
    const Tables *tables = builder->tables;
    bool is_known = k.kind == REF_CONSTANT && tables->sources.items[k.index] < 0;
    Ref rate = is_known ? N(0.25 / fmax(tables->constants.items[k.index], OP_TINY))
                        : STEP2(OP_DIV, N(0.25), STEP2(OP_MAX, k, N(OP_TINY)));
    Ref gap = legalize(builder, OP_ABS, STEP2(OP_SUB, a, b), NO_REF, NO_REF);
    Ref h = STEP2(OP_MAX, STEP2(OP_SUB, k, gap), N(0));
    Ref least = STEP2(OP_MIN, a, b);
    return STEP3(CODE_NEG_MUL_ADD, STEP2(OP_MUL, h, h), rate, least);
}

static Ref stirred(TapeBuilder *builder, Ref bits, int shift) {
    return STEP2(CODE_XOR, bits, SHIFT_RIGHT(bits, shift));
}

// The corners of a cell of noise share all that depends on `x` alone.
static Ref hash(TapeBuilder *builder, Ref x, Ref seed) {
    x = clamped(builder, x, -OP_HASH_LIMIT, OP_HASH_LIMIT);
    Ref whole = STEP1(OP_FLOOR, x);
    Ref rest = STEP1(OP_ROUND, STEP2(OP_MUL, STEP2(OP_SUB, x, whole), N(OP_HASH_STEPS)));
    Ref steps =
        STEP2(CODE_INTEGER_MUL, STEP1(CODE_TO_INTEGER, whole), tape_bits(builder, OP_HASH_STEPS));
    steps = STEP2(CODE_INTEGER_ADD, steps, STEP1(CODE_TO_INTEGER, STEP2(OP_ADD, rest, N(1))));
    Ref spread = STEP2(CODE_INTEGER_MUL, steps, tape_bits(builder, OP_HASH_SPREAD));
    Ref bits =
        STEP1(CODE_TO_INTEGER, STEP2(OP_MUL, clamped(builder, seed, 0, 1), N(OP_HASH_RANGE)));
    bits = STEP2(CODE_XOR, bits, spread);
    bits = STEP2(CODE_INTEGER_MUL, stirred(builder, bits, 16), tape_bits(builder, OP_HASH_FIRST));
    bits = STEP2(CODE_INTEGER_MUL, stirred(builder, bits, 15), tape_bits(builder, OP_HASH_SECOND));
    bits = SHIFT_RIGHT(stirred(builder, bits, 16), 8);
    return STEP2(OP_MUL, STEP1(CODE_FROM_INTEGER, bits), N(1.0 / OP_HASH_RANGE));
}

Ref legalize(TapeBuilder *builder, int code, Ref a, Ref b, Ref c) {
    switch (code) {
    case OP_NEG: return STEP2(CODE_XOR, a, tape_bits(builder, SIGN_BIT));
    case OP_ABS: return STEP2(OP_AND, a, tape_bits(builder, ~SIGN_BIT));
    case OP_NOT: return STEP2(CODE_XOR, a, tape_bits(builder, ~0U));
    case OP_SQUARE: return STEP2(OP_MUL, a, a);
    case OP_SIN:
    case OP_COS: return wave(builder, code, a);
    case OP_EXP2: return power_of_two(builder, a);
    case OP_LOG2: return logarithm(builder, a);
    case OP_HASH: return hash(builder, a, b);
    case OP_BLEND: return blend(builder, a, b, c);
    default: return NO_REF;
    }
}
