// The operations that formulas are made of. A row of the table gives one its name, its GLSL and its
// value, and every consumer reads that row. Where GLSL leaves a case undefined, the row's value is
// the definition that holds everywhere.
#pragma once

#include <stdbool.h>

// A row is (the constant's suffix, name, arity, GLSL, value of the doubles a, b and c). The GLSL is
// an operator, or a function that GLSL has or templates/operations.glsl adds. True is 1.
//
// Primitive operations work on each element, and are all the arithmetic that a program holds.
// clang-format off
#define PRIMITIVE_OPS(ROW) \
    ROW(NEG, neg, 1, "-", -a) \
    ROW(ABS, abs, 1, "abs", fabs(a)) \
    ROW(FLOOR, floor, 1, "floor", floor(a)) \
    ROW(ROUND, round, 1, "roundEven", rint(a)) \
    ROW(SQUARE, square, 1, "sdf_square", a * a) \
    ROW(SQRT, sqrt, 1, "sdf_sqrt", sqrt(fmax(a, 0))) \
    ROW(EXP2, exp2, 1, "exp2", exp2(a)) \
    ROW(LOG2, log2, 1, "sdf_log2", log2(fmax(a, OP_TINY))) \
    ROW(SIN, sin, 1, "sin", sin(clamp(a, -OP_WAVE_LIMIT, OP_WAVE_LIMIT))) \
    ROW(COS, cos, 1, "cos", cos(clamp(a, -OP_WAVE_LIMIT, OP_WAVE_LIMIT))) \
    ROW(ASIN, asin, 1, "sdf_asin", asin(clamp(a, -1, 1))) \
    ROW(ADD, add, 2, "+", a + b) \
    ROW(SUB, sub, 2, "-", a - b) \
    ROW(MUL, mul, 2, "*", a * b) \
    ROW(DIV, div, 2, "/", a / b) \
    ROW(MIN, min, 2, "min", fmin(a, b)) \
    ROW(MAX, max, 2, "max", fmax(a, b)) \
    ROW(ATAN2, atan2, 2, "sdf_atan2", atan2(a + 0.0, b + 0.0)) /* A zero loses its sign. */ \
    ROW(HASH, hash, 2, "sdf_hash", rule_hash(0, (float)a, (float)b)) /* b is 0 or a hash. */ \
    ROW(BLEND, blend, 3, "sdf_blend", rule_blend(0, a, b, c, rule_blend_rate(0, c))) \
    ROW(LESS, less, 2, "<", a < b) /* From here to OR they take single values. */ \
    ROW(LESS_EQUAL, less_equal, 2, "<=", a <= b) \
    ROW(EQUAL, equal, 2, "==", a == b) \
    ROW(NOT, not, 1, "!", a == 0) \
    ROW(AND, and, 2, "&&", a != 0 && b != 0) \
    ROW(OR, or, 2, "||", a != 0 || b != 0) \
    ROW(SELECT, select, 3, "?", a != 0 ? b : c) /* The other side is discarded, NaN or not. */

// Compound operations work on each element too. They keep shaders readable, and
// program/compound.c spells them out in primitive ones.
#define COMPOUND_OPS(ROW) \
    ROW(SIGN, sign, 1, "sign", (a > 0) - (a < 0)) \
    ROW(CEIL, ceil, 1, "ceil", ceil(a)) \
    ROW(TRUNC, trunc, 1, "trunc", trunc(a)) \
    ROW(FRACT, fract, 1, "fract", a - floor(a)) \
    ROW(EXP, exp, 1, "exp", exp(a)) \
    ROW(LOG, log, 1, "sdf_log", log(fmax(a, OP_TINY))) \
    ROW(TAN, tan, 1, "tan", tan(clamp(a, -OP_WAVE_LIMIT, OP_WAVE_LIMIT))) \
    ROW(ACOS, acos, 1, "sdf_acos", acos(clamp(a, -1, 1))) \
    ROW(ATAN, atan, 1, "atan", atan(a)) \
    ROW(TANH, tanh, 1, "sdf_tanh", tanh(a)) \
    ROW(MOD, mod, 2, "mod", a - b * floor(a / b)) \
    ROW(POW, pow, 2, "sdf_pow", power(a, b)) \
    ROW(STEP, step, 2, "step", b >= a) \
    ROW(CLAMP, clamp, 3, "clamp", clamp(a, b, c)) \
    ROW(MIX, mix, 3, "mix", a * (1 - c) + b * c) \
    ROW(SMOOTHSTEP, smoothstep, 3, "sdf_smoothstep", smoothstep(a, b, c))
// clang-format on

#define OP_ENUMERATOR(suffix, ...) OP_##suffix,

typedef enum {
    PRIMITIVE_OPS(OP_ENUMERATOR) COMPOUND_OPS(OP_ENUMERATOR)

    // Operations on whole vectors.
    OP_DOT,
    OP_LENGTH,
    OP_NORMALIZE, // Of the zero vector: itself.
    OP_CROSS,
    OP_VECTOR, // Joins its arguments.
    OP_SWIZZLE,
    OP_TEXTURE, // Linear RGBA at uv in [0, 1], v up: bilinear, and clamped at the edges.

    // Leaves and structure; see graph.h and function.h.
    OP_CONSTANT,
    OP_UNIFORM,
    OP_VARIABLE,
    OP_ALIAS,
    OP_INPUT,
    OP_CALL,
    OP_LOOP,
    OP_QUERY,
    OP_RESULT,

    // Only in programs; see program.h.
    OP_CARRY,
    OP_ASSIGN,
    OP_END,
    OP_PASS,
    OP_WORD,

    OP_COUNT
} Op;

#define OP_TINY 1e-37

// Past this angle a float is too coarse to give a phase.
#define OP_WAVE_LIMIT 8e6

typedef struct {
    double low, high;
} Interval;

typedef struct {
    const char *name;
    int arity;                                     // 0 where it varies.
    double (*value)(double a, double b, double c); // Elementwise ones. True is 1.
    const char *glsl; // An operator, or the name of a function that GLSL has or the emitter adds.
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

// The range of a primitive operation. A boolean's is [0, 0], [1, 1] or [0, 1].
Interval op_range(Op op, Interval a, Interval b, Interval c);

static inline bool op_is_primitive(Op op) {
    return op <= OP_SELECT;
}

static inline bool op_is_elementwise(Op op) {
    return op < OP_DOT;
}

static inline bool op_gives_boolean(Op op) {
    return op >= OP_LESS && op <= OP_OR;
}

// The index of the argument that the result is sure to equal, or -1. `known` holds the arguments
// that are constant and NaN for the others.
int op_shortcut(Op op, const double known[3]);
