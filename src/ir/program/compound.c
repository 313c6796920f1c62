// The compound operations, spelled out in primitive ones.
#include <float.h>
#include <math.h>

#include "ir/program/builder.h"

// Up to this, a whole power is a chain of products, which is quicker and more exact.
enum { LARGEST_CHAINED_POWER = 64 };

#define N(value) builder_number(builder, value)
#define OP1(op, a) builder_op(builder, op, a, -1, -1)
#define OP2(op, a, b) builder_op(builder, op, a, b, -1)
#define OP3(op, a, b, c) builder_op(builder, op, a, b, c)

static int whole_power(ProgramBuilder *builder, int x, int exponent) {
    if (exponent < 0) return OP2(OP_DIV, N(1), whole_power(builder, x, -exponent));
    if (exponent == 0) return N(1);
    int even = OP1(OP_SQUARE, whole_power(builder, x, exponent / 2));
    return exponent % 2 ? OP2(OP_MUL, even, x) : even;
}

static int power(ProgramBuilder *builder, int x, int y) {
    double exponent = builder_known(builder, y);
    if (exponent == floor(exponent) && fabs(exponent) <= LARGEST_CHAINED_POWER)
        return whole_power(builder, x, (int)exponent);
    if (exponent == 0.5) return OP1(OP_SQRT, OP1(OP_ABS, x));
    // The logarithm of infinity is kept finite, or its product with a y of 0 would be NaN.
    int logarithm = OP1(OP_LOG2, OP1(OP_ABS, x));
    if (isnan(exponent)) logarithm = OP2(OP_MIN, logarithm, N(FLT_MAX));
    int size = OP1(OP_EXP2, OP2(OP_MUL, y, logarithm));
    // The logarithm stops at OP_TINY, which a small exponent would leave well above zero.
    if (!(exponent >= 0.25))
        size =
            OP3(OP_SELECT, OP2(OP_AND, OP2(OP_EQUAL, x, N(0)), OP2(OP_LESS, N(0), y)), N(0), size);
    int is_odd = OP2(OP_EQUAL, OP2(OP_MOD, y, N(2)), N(1));
    return OP3(OP_SELECT, OP2(OP_AND, is_odd, OP2(OP_LESS, x, N(0))), OP1(OP_NEG, size), size);
}

static int smoothstep(ProgramBuilder *builder, int low, int high, int x) {
    int rate = OP2(OP_DIV, N(1), OP2(OP_SUB, high, low));
    int t = OP3(OP_CLAMP, OP2(OP_MUL, OP2(OP_SUB, x, low), rate), N(0), N(1));
    int curve = OP2(OP_MUL, OP1(OP_SQUARE, t), OP2(OP_ADD, N(3), OP2(OP_MUL, N(-2), t)));
    return OP3(OP_SELECT, OP2(OP_EQUAL, low, high), OP2(OP_STEP, low, x), curve);
}

static int hyperbolic_tangent(ProgramBuilder *builder, int x) {
    int grown = OP1(OP_EXP2, OP2(OP_MUL, x, N(2 * M_LOG2E)));
    return OP2(OP_SUB, N(1), OP2(OP_DIV, N(2), OP2(OP_ADD, grown, N(1))));
}

int builder_op(ProgramBuilder *builder, Op op, int a, int b, int c) {
    switch (op) {
    case OP_SIGN:
        return OP3(OP_SELECT, OP2(OP_LESS, N(0), a), N(1),
                   OP3(OP_SELECT, OP2(OP_LESS, a, N(0)), N(-1), N(0)));
    case OP_CEIL: return OP1(OP_NEG, OP1(OP_FLOOR, OP1(OP_NEG, a)));
    case OP_TRUNC: return OP3(OP_SELECT, OP2(OP_LESS, a, N(0)), OP1(OP_CEIL, a), OP1(OP_FLOOR, a));
    case OP_FRACT: return OP2(OP_SUB, a, OP1(OP_FLOOR, a));
    case OP_EXP: return OP1(OP_EXP2, OP2(OP_MUL, a, N(M_LOG2E)));
    case OP_LOG: return OP2(OP_MUL, OP1(OP_LOG2, a), N(M_LN2));
    case OP_TAN: return OP2(OP_DIV, OP1(OP_SIN, a), OP1(OP_COS, a));
    case OP_ACOS: return OP2(OP_SUB, N(M_PI_2), OP1(OP_ASIN, a));
    case OP_ATAN: return OP2(OP_ATAN2, a, N(1));
    case OP_TANH: return hyperbolic_tangent(builder, a);
    case OP_MOD:
        // This form is as exact, and its two products can join their neighbours.
        if (builder_is_power_of_two(builder, b))
            return OP2(OP_MUL, OP1(OP_FRACT, OP2(OP_DIV, a, b)), b);
        return OP2(OP_SUB, a, OP2(OP_MUL, b, OP1(OP_FLOOR, OP2(OP_DIV, a, b))));
    case OP_POW: return power(builder, a, b);
    case OP_STEP: return OP3(OP_SELECT, OP2(OP_LESS, b, a), N(0), N(1));
    case OP_CLAMP: return OP2(OP_MIN, OP2(OP_MAX, a, b), c);
    case OP_MIX:
        if (builder_known(builder, c) == 1) return b;
        return a == b ? a : OP2(OP_ADD, a, OP2(OP_MUL, OP2(OP_SUB, b, a), c));
    case OP_SMOOTHSTEP: return smoothstep(builder, a, b, c);
    default: return builder_primitive(builder, op, a, b, c);
    }
}
