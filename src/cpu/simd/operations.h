// The value of each primitive operation on vectors.
#pragma once

#include "cpu/simd/simd.h"

Floats sleef_sin(Floats) __asm__(SLEEF_NAME(sin, u35));
Floats sleef_cos(Floats) __asm__(SLEEF_NAME(cos, u35));
Floats sleef_asin(Floats) __asm__(SLEEF_NAME(asin, u35));
Floats sleef_exp2(Floats) __asm__(SLEEF_NAME(exp2, u35));
Floats sleef_log2(Floats) __asm__(SLEEF_NAME(log2, u35));
Floats sleef_atan2(Floats, Floats) __asm__(SLEEF_NAME(atan2, u35));

// Those that are one instruction or so.
ALWAYS_INLINE Floats apply_basic(Op op, Floats a, Floats b) {
    switch (op) {
    case OP_NEG: return -a;
    case OP_ABS: return absolute(a);
    case OP_FLOOR: return whole_below(a);
    case OP_ROUND: return nearest_whole(a);
    case OP_SQUARE: return a * a;
    case OP_SQRT: return root(greater(a, splat(0)));
    case OP_NOT: return (Floats) ~(Mask)a;
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: return a / b;
    case OP_MIN: return lesser(a, b);
    case OP_MAX: return greater(a, b);
    case OP_LESS: return (Floats)(a < b);
    case OP_LESS_EQUAL: return (Floats)(a <= b);
    case OP_EQUAL: return (Floats)(a == b);
    case OP_AND: return (Floats)((Mask)a & (Mask)b);
    case OP_OR: return (Floats)((Mask)a | (Mask)b);
    default: __builtin_trap();
    }
}

typedef void *Context;
typedef Floats Number;
typedef Words Word;

#define NUMBER(constant) splat((float)(constant))
#define APPLY apply_basic
#define NEG_MUL_ADD(a, b, c) mul_add(-(a), b, c)
#define WORD(constant) ((uint32_t)(constant))
#define TO_WORD(a) ((Words) __builtin_convertvector(a, Mask))
#define FROM_WORD(a) __builtin_convertvector((Mask)(a), Floats)
#define WORD_ADD(a, b) ((a) + (b))
#define WORD_MUL(a, b) ((a) * (b))
#define WORD_XOR(a, b) ((a) ^ (b))
#define WORD_SHIFT(a, bits) ((a) >> (bits))
#include "ir/rules/operations.h"

// The codes of a tape that work on bits. `count` is that of a shift.
ALWAYS_INLINE Floats apply_to_bits(int code, Floats a, Floats b, int count) {
    switch (code) {
    case CODE_XOR: return (Floats)((Words)a ^ (Words)b);
    case CODE_SHIFT_LEFT: return (Floats)((Words)a << count);
    case CODE_SHIFT_RIGHT: return (Floats)((Words)a >> count);
    case CODE_FROM_INTEGER: return FROM_WORD(a);
    case CODE_TO_INTEGER: return (Floats)TO_WORD(a);
    case CODE_INTEGER_ADD: return (Floats)((Words)a + (Words)b);
    case CODE_INTEGER_MUL: return (Floats)((Words)a * (Words)b);
    default: __builtin_trap();
    }
}

// A constant or an operand in every lane. It may be any bits, which arithmetic could change.
ALWAYS_INLINE Floats splat_bits(const float *number) {
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    return (Floats)((Words){0} + bits);
}

ALWAYS_INLINE Floats apply(Op op, Floats a, Floats b, Floats c) {
    switch (op) {
    case OP_EXP2: return sleef_exp2(greater(a, splat(-INFINITY)));
    case OP_LOG2: return sleef_log2(greater(a, NUMBER(OP_TINY)));
    case OP_SIN: return sleef_sin(rule_clamp(0, a, -OP_WAVE_LIMIT, OP_WAVE_LIMIT));
    case OP_COS: return sleef_cos(rule_clamp(0, a, -OP_WAVE_LIMIT, OP_WAVE_LIMIT));
    case OP_ASIN: return sleef_asin(rule_clamp(0, a, -1, 1));
    case OP_ATAN2: return sleef_atan2(a + 0, b + 0);
    case OP_HASH: return rule_hash(0, a, b);
    case OP_BLEND: return rule_blend(0, a, b, c, rule_blend_rate(0, c));
    case OP_SELECT: return choose((Mask)a, b, c);
    default: return apply_basic(op, a, b);
    }
}
