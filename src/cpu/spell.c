// Spells operations out in steps that are one machine instruction each. A call to a maths library
// would make machine code put away every register, so the common functions are short polynomials
// here: least-squares fits at Chebyshev nodes, good to the last bit or two of a float.
#include <math.h>

#include "cpu/draft.h"

#define N(value) draft_number(draft, (float)(value))
#define STEP1(code, a) shared_step(draft, code, a, NO_REF, NO_REF, 0)
#define STEP2(code, a, b) shared_step(draft, code, a, b, NO_REF, 0)
#define STEP3(code, a, b, c) shared_step(draft, code, a, b, c, 0)
#define SHIFT_LEFT(a, bits) shared_step(draft, CODE_SHIFT_LEFT, a, NO_REF, NO_REF, bits)
#define SHIFT_RIGHT(a, bits) shared_step(draft, CODE_SHIFT_RIGHT, a, NO_REF, NO_REF, bits)

#define SIGN_BIT 0x80000000U
#define EXPONENT_BITS 0x7f800000U
enum { MANTISSA_WIDTH = 23, EXPONENT_BIAS = 127 };

// Adding this rounds a float to a whole number, and leaves that number in its lowest bits.
#define ROUNDER (1.5 * (1 << MANTISSA_WIDTH))

typedef struct {
    const Draft *draft;
    Step step;
} Wanted;

static bool is_wanted(const void *stored, const void *key) {
    const Wanted *wanted = key;
    const Step *step = &wanted->draft->steps.items[(intptr_t)stored - 1];
    return step->code == wanted->step.code && step->index == wanted->step.index &&
           step->span == wanted->step.span &&
           memcmp(step->args, wanted->step.args, sizeof step->args) == 0;
}

// The sine and the cosine of one angle share their first steps, and a chain of blends its divisor.
static Ref shared_step(Draft *draft, int code, Ref a, Ref b, Ref c, int index) {
    Wanted wanted = {draft, {.code = (uint8_t)code, .out = -1, .args = {a, b, c}, .index = index}};
    wanted.step.span = draft->stretch;
    uint64_t hash = hash_mix(hash_bytes(wanted.step.args, sizeof wanted.step.args), (uint64_t)code);
    intptr_t place = (intptr_t)map_find(&draft->shared, hash, is_wanted, &wanted);
    if (!place) {
        LIST_PUSH(draft->arena, &draft->steps, wanted.step);
        place = draft->steps.count;
        map_add(draft->arena, &draft->shared, hash, map_number(place));
    }
    return (Ref){REF_SLOT, (unsigned)place - 1};
}

static Ref clamped(Draft *draft, Ref x, double low, double high) {
    return STEP2(OP_MIN, STEP2(OP_MAX, x, N(low)), N(high));
}

static Ref polynomial(Draft *draft, Ref x, const double *coefficients, int count) {
    Ref sum = N(coefficients[count - 1]);
    for (int i = count - 2; i >= 0; i--) sum = STEP3(CODE_MUL_ADD, sum, x, N(coefficients[i]));
    return sum;
}

// An angle is a whole number of half turns, whose lowest bit gives the sign, and a small rest.
static Ref wave(Draft *draft, int code, Ref angle) {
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
        return STEP2(CODE_XOR, polynomial(draft, square, COSINE, COUNT_OF(COSINE)), sign);
    Ref signed_rest = STEP2(CODE_XOR, rest, sign);
    return STEP2(OP_MUL, polynomial(draft, square, SINE, COUNT_OF(SINE)), signed_rest);
}

static Ref power_of_two(Draft *draft, Ref x) {
    static const double POWER[] = {
        1, 0.6931468559, 0.24022238, 0.05550892952, 0.009671697938, 0.001321867248};
    x = clamped(draft, x, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
    Ref rounded = STEP2(OP_ADD, x, N(ROUNDER + EXPONENT_BIAS));
    Ref rest = STEP2(OP_SUB, x, STEP2(OP_SUB, rounded, N(ROUNDER + EXPONENT_BIAS)));
    Ref scale = SHIFT_LEFT(rounded, MANTISSA_WIDTH);
    return STEP2(OP_MUL, polynomial(draft, rest, POWER, COUNT_OF(POWER)), scale);
}

// With p the nearest power of two, log(x / p) is an odd series in (x - p) / (x + p).
static Ref logarithm(Draft *draft, Ref x) {
    static const double SERIES[] = {2.885391286, 0.9614712823, 0.5989624452};
    x = STEP2(OP_MAX, x, N(OP_TINY));
    Ref power = STEP2(OP_AND, STEP2(OP_MUL, x, N(M_SQRT2)), draft_bits(draft, EXPONENT_BITS));
    Ref below = STEP2(OP_SUB, x, power);
    Ref ratio = STEP2(OP_DIV, below, STEP2(OP_ADD, x, power));
    Ref series = polynomial(draft, STEP2(OP_MUL, ratio, ratio), SERIES, COUNT_OF(SERIES));
    Ref exponent = STEP3(CODE_MUL_SUB, STEP1(CODE_FROM_INTEGER, power),
                         N(1.0 / (1 << MANTISSA_WIDTH)), N(EXPONENT_BIAS));
    return STEP3(CODE_MUL_ADD, series, ratio, exponent);
}

static Ref blend(Draft *draft, Ref a, Ref b, Ref k) {
    const Tables *tables = draft->tables;
    bool is_known = k.kind == REF_CONSTANT && tables->sources.items[k.index] < 0;
    Ref rate = is_known ? N(0.25 / fmax(tables->constants.items[k.index], OP_TINY))
                        : STEP2(OP_DIV, N(0.25), STEP2(OP_MAX, k, N(OP_TINY)));
    Ref gap = draft_spell_out(draft, OP_ABS, STEP2(OP_SUB, a, b), NO_REF, NO_REF);
    Ref h = STEP2(OP_MAX, STEP2(OP_SUB, k, gap), N(0));
    Ref least = STEP2(OP_MIN, a, b);
    return STEP3(CODE_NEG_MUL_ADD, STEP2(OP_MUL, h, h), rate, least);
}

static Ref stirred(Draft *draft, Ref bits, int shift) {
    return STEP2(CODE_XOR, bits, SHIFT_RIGHT(bits, shift));
}

// The corners of a cell of noise share all that depends on `x` alone.
static Ref hash(Draft *draft, Ref x, Ref seed) {
    x = clamped(draft, x, -OP_HASH_LIMIT, OP_HASH_LIMIT);
    Ref whole = STEP1(OP_FLOOR, x);
    Ref rest = STEP1(OP_ROUND, STEP2(OP_MUL, STEP2(OP_SUB, x, whole), N(OP_HASH_STEPS)));
    Ref steps =
        STEP2(CODE_INTEGER_MUL, STEP1(CODE_TO_INTEGER, whole), draft_bits(draft, OP_HASH_STEPS));
    steps = STEP2(CODE_INTEGER_ADD, steps, STEP1(CODE_TO_INTEGER, STEP2(OP_ADD, rest, N(1))));
    Ref spread = STEP2(CODE_INTEGER_MUL, steps, draft_bits(draft, OP_HASH_SPREAD));
    Ref bits = STEP1(CODE_TO_INTEGER, STEP2(OP_MUL, clamped(draft, seed, 0, 1), N(OP_HASH_RANGE)));
    bits = STEP2(CODE_XOR, bits, spread);
    bits = STEP2(CODE_INTEGER_MUL, stirred(draft, bits, 16), draft_bits(draft, OP_HASH_FIRST));
    bits = STEP2(CODE_INTEGER_MUL, stirred(draft, bits, 15), draft_bits(draft, OP_HASH_SECOND));
    bits = SHIFT_RIGHT(stirred(draft, bits, 16), 8);
    return STEP2(OP_MUL, STEP1(CODE_FROM_INTEGER, bits), N(1.0 / OP_HASH_RANGE));
}

Ref draft_spell_out(Draft *draft, int code, Ref a, Ref b, Ref c) {
    switch (code) {
    case OP_NEG: return STEP2(CODE_XOR, a, draft_bits(draft, SIGN_BIT));
    case OP_ABS: return STEP2(OP_AND, a, draft_bits(draft, ~SIGN_BIT));
    case OP_NOT: return STEP2(CODE_XOR, a, draft_bits(draft, ~0U));
    case OP_SQUARE: return STEP2(OP_MUL, a, a);
    case OP_SIN:
    case OP_COS: return wave(draft, code, a);
    case OP_EXP2: return power_of_two(draft, a);
    case OP_LOG2: return logarithm(draft, a);
    case OP_HASH: return hash(draft, a, b);
    case OP_BLEND: return blend(draft, a, b, c);
    default: return NO_REF;
    }
}
