// The table of operations, and the value of each in plain double arithmetic. These values fold
// constants, and are the reference that every other evaluator is tested against.
#include "ir/op.h"

#include <math.h>
#include <stdint.h>

#include "ir/interval.h"

#define VALUE(name, expression)                                                                    \
    static double value_##name(double a, double b, double c) {                                     \
        (void)b, (void)c;                                                                          \
        return expression;                                                                         \
    }

static double clamp(double x, double low, double high) {
    return fmin(fmax(x, low), high);
}

// Integer arithmetic, since no GPU promises the precision of a hash built on a sine. Counting x in
// steps lets two back ends agree although their last bits differ.
static double hash(float x, float seed) {
    x = (float)clamp(x, -OP_HASH_LIMIT, OP_HASH_LIMIT);
    float whole = floorf(x);
    uint32_t steps =
        (uint32_t)(int32_t)whole * OP_HASH_STEPS + (uint32_t)rintf((x - whole) * OP_HASH_STEPS);
    uint32_t bits = (uint32_t)(clamp(seed, 0, 1) * OP_HASH_RANGE);
    OP_HASH_SCRAMBLE(bits, steps);
    return (double)bits / OP_HASH_RANGE;
}

static double blend(double a, double b, double k) {
    double h = fmax(k - fabs(a - b), 0);
    return fmin(a, b) - (h > 0 ? h * h / (4 * k) : 0);
}

static double power(double x, double y) {
    return x < 0 && fabs(fmod(y, 2)) == 1 ? -pow(-x, y) : pow(fabs(x), y);
}

static double smoothstep(double low, double high, double x) {
    if (low == high) return x >= low;
    double t = clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

// clang-format off
VALUE(neg, -a)
VALUE(abs, fabs(a))
VALUE(floor, floor(a))
VALUE(round, rint(a))
VALUE(square, a * a)
VALUE(sqrt, sqrt(fmax(a, 0)))
VALUE(exp2, exp2(a))
VALUE(log2, log2(fmax(a, OP_TINY)))
VALUE(sin, sin(a))
VALUE(cos, cos(a))
VALUE(asin, asin(clamp(a, -1, 1)))
VALUE(add, a + b)
VALUE(sub, a - b)
VALUE(mul, a * b)
VALUE(div, a / b)
VALUE(min, fmin(a, b))
VALUE(max, fmax(a, b))
VALUE(atan2, atan2(a + 0.0, b + 0.0)) // Adding zero takes the sign off a zero.
VALUE(hash, hash((float)a, (float)b))
VALUE(blend, blend(a, b, c))
VALUE(less, a < b)
VALUE(less_equal, a <= b)
VALUE(equal, a == b)
VALUE(not, a == 0)
VALUE(and, a != 0 && b != 0)
VALUE(or, a != 0 || b != 0)
VALUE(select, a != 0 ? b : c)
VALUE(sign, (a > 0) - (a < 0))
VALUE(ceil, ceil(a))
VALUE(trunc, trunc(a))
VALUE(fract, a - floor(a))
VALUE(exp, exp(a))
VALUE(log, log(fmax(a, OP_TINY)))
VALUE(tan, tan(a))
VALUE(acos, acos(clamp(a, -1, 1)))
VALUE(atan, atan(a))
VALUE(tanh, tanh(a))
VALUE(mod, a - b * floor(a / b))
VALUE(pow, power(a, b))
VALUE(step, b >= a)
VALUE(clamp, clamp(a, b, c))
VALUE(mix, a * (1 - c) + b * c)
VALUE(smoothstep, smoothstep(a, b, c))

#define PRIMITIVE(name, arity, glsl) {#name, arity, value_##name, interval_##name, glsl}
#define COMPOUND(name, arity, glsl) {#name, arity, value_##name, 0, glsl}

const OpInfo op_table[OP_COUNT] = {
    [OP_NEG] = PRIMITIVE(neg, 1, "-"),
    [OP_ABS] = PRIMITIVE(abs, 1, "abs"),
    [OP_FLOOR] = PRIMITIVE(floor, 1, "floor"),
    [OP_ROUND] = PRIMITIVE(round, 1, "roundEven"),
    [OP_SQUARE] = PRIMITIVE(square, 1, "sdf_square"),
    [OP_SQRT] = PRIMITIVE(sqrt, 1, "sdf_sqrt"),
    [OP_EXP2] = PRIMITIVE(exp2, 1, "exp2"),
    [OP_LOG2] = PRIMITIVE(log2, 1, "sdf_log2"),
    [OP_SIN] = PRIMITIVE(sin, 1, "sin"),
    [OP_COS] = PRIMITIVE(cos, 1, "cos"),
    [OP_ASIN] = PRIMITIVE(asin, 1, "sdf_asin"),
    [OP_ADD] = PRIMITIVE(add, 2, "+"),
    [OP_SUB] = PRIMITIVE(sub, 2, "-"),
    [OP_MUL] = PRIMITIVE(mul, 2, "*"),
    [OP_DIV] = PRIMITIVE(div, 2, "/"),
    [OP_MIN] = PRIMITIVE(min, 2, "min"),
    [OP_MAX] = PRIMITIVE(max, 2, "max"),
    [OP_ATAN2] = PRIMITIVE(atan2, 2, "sdf_atan2"),
    [OP_HASH] = PRIMITIVE(hash, 2, "sdf_hash"),
    [OP_BLEND] = PRIMITIVE(blend, 3, "sdf_blend"),
    [OP_LESS] = PRIMITIVE(less, 2, "<"),
    [OP_LESS_EQUAL] = PRIMITIVE(less_equal, 2, "<="),
    [OP_EQUAL] = PRIMITIVE(equal, 2, "=="),
    [OP_NOT] = PRIMITIVE(not, 1, "!"),
    [OP_AND] = PRIMITIVE(and, 2, "&&"),
    [OP_OR] = PRIMITIVE(or, 2, "||"),
    [OP_SELECT] = PRIMITIVE(select, 3, "?"),

    [OP_SIGN] = COMPOUND(sign, 1, "sign"),
    [OP_CEIL] = COMPOUND(ceil, 1, "ceil"),
    [OP_TRUNC] = COMPOUND(trunc, 1, "trunc"),
    [OP_FRACT] = COMPOUND(fract, 1, "fract"),
    [OP_EXP] = COMPOUND(exp, 1, "exp"),
    [OP_LOG] = COMPOUND(log, 1, "sdf_log"),
    [OP_TAN] = COMPOUND(tan, 1, "tan"),
    [OP_ACOS] = COMPOUND(acos, 1, "sdf_acos"),
    [OP_ATAN] = COMPOUND(atan, 1, "atan"),
    [OP_TANH] = COMPOUND(tanh, 1, "sdf_tanh"),
    [OP_MOD] = COMPOUND(mod, 2, "mod"),
    [OP_POW] = COMPOUND(pow, 2, "sdf_pow"),
    [OP_STEP] = COMPOUND(step, 2, "step"),
    [OP_CLAMP] = COMPOUND(clamp, 3, "clamp"),
    [OP_MIX] = COMPOUND(mix, 3, "mix"),
    [OP_SMOOTHSTEP] = COMPOUND(smoothstep, 3, "sdf_smoothstep"),

    [OP_DOT] = {.name = "dot", .arity = 2, .glsl = "dot"},
    [OP_LENGTH] = {.name = "length", .arity = 1, .glsl = "length"},
    [OP_NORMALIZE] = {.name = "normalize", .arity = 1, .glsl = "sdf_normalize"},
    [OP_CROSS] = {.name = "cross", .arity = 2, .glsl = "cross"},
    [OP_VECTOR] = {.name = "vector"},
    [OP_SWIZZLE] = {.name = "swizzle", .arity = 1},
    [OP_TEXTURE] = {.name = "texture"},

    [OP_CONSTANT] = {.name = "constant"},
    [OP_UNIFORM] = {.name = "uniform"},
    [OP_VARIABLE] = {.name = "variable"},
    [OP_ALIAS] = {.name = "alias"},
    [OP_INPUT] = {.name = "input"},
    [OP_CALL] = {.name = "call"},
    [OP_LOOP] = {.name = "loop"},
    [OP_QUERY] = {.name = "query"},
    [OP_RESULT] = {.name = "result"},
    [OP_CARRY] = {.name = "carry"},
    [OP_ASSIGN] = {.name = "assign"},
    [OP_END] = {.name = "end"},
    [OP_PASS] = {.name = "pass"},
};
// clang-format on

// For an operation whose two arguments may swap places: one that is `neutral` leaves the other, and
// one that is `absorbing` is the result.
static int symmetric_shortcut(const double known[3], double neutral, double absorbing) {
    for (int i = 0; i < 2; i++) {
        if (known[i] == absorbing) return i;
        if (known[i] == neutral) return 1 - i;
    }
    return -1;
}

int op_shortcut(Op op, const double known[3]) {
    switch (op) {
    case OP_ADD: return symmetric_shortcut(known, 0, NAN);
    case OP_MUL:
    case OP_AND: return symmetric_shortcut(known, 1, 0);
    case OP_OR: return symmetric_shortcut(known, 0, 1);
    case OP_MIN: return symmetric_shortcut(known, INFINITY, -INFINITY);
    case OP_MAX: return symmetric_shortcut(known, -INFINITY, INFINITY);
    case OP_SUB: return known[1] == 0 ? 0 : -1;
    case OP_DIV:
    case OP_POW: return known[1] == 1 ? 0 : -1;
    case OP_SELECT: return known[0] == 1 ? 1 : known[0] == 0 ? 2 : -1;
    case OP_MIX: return known[2] == 0 ? 0 : known[2] == 1 ? 1 : -1;
    default: return -1;
    }
}
