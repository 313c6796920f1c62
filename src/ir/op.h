// The operations that formulas are made of. One table gives each its name, its value, its range
// over intervals and its GLSL, and every consumer reads that table.
//
// Where GLSL leaves a case undefined, the comment gives the definition that holds everywhere.
#pragma once

#include <stdbool.h>

typedef enum {
    // Primitive operations work on each element, and are all the arithmetic that a program holds.
    OP_NEG,
    OP_ABS,
    OP_FLOOR,
    OP_ROUND, // Ties go to the even number.
    OP_SQUARE,
    OP_SQRT, // Of a negative number: 0.
    OP_EXP2,
    OP_LOG2, // Of less than OP_TINY: the logarithm of OP_TINY.
    OP_SIN,
    OP_COS,
    OP_ASIN, // The argument is clamped to [-1, 1].
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_MIN,
    OP_MAX,
    OP_ATAN2, // (y, x), and 0 at the origin.
    OP_HASH,  // (x, seed) gives [0, 1). x counts in steps of 1/1024; the seed is 0 or another hash.
    OP_BLEND, // (a, b, k): min(a, b) - h * h / (4 * k), h = max(k - |a - b|, 0); min if k <= 0.
    OP_LESS,  // Comparisons and logic take single values, and give booleans.
    OP_LESS_EQUAL,
    OP_EQUAL,
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_SELECT, // (boolean, a, b). The other side is discarded, NaN or not.

    // Compound operations work on each element too. They keep shaders readable, and programs spell
    // them out in primitive ones.
    OP_SIGN,
    OP_CEIL,
    OP_TRUNC,
    OP_FRACT,
    OP_EXP,
    OP_LOG,
    OP_TAN,
    OP_ACOS,
    OP_ATAN,
    OP_TANH,
    OP_MOD,
    OP_POW, // |x| to the y, negated for a negative x and an odd whole y. To the 0 gives 1.
    OP_STEP,
    OP_CLAMP, // min(max(x, low), high).
    OP_MIX,
    OP_SMOOTHSTEP, // The usual formula, for edges in either order; a step for equal ones.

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

    OP_COUNT
} Op;

#define OP_TINY 1e-37

// OP_HASH stirs the steps of x into the bits of the seed, and leaves a number below OP_HASH_RANGE.
// The last two multipliers are those of Chris Wellons's "lowbias32".
enum { OP_HASH_STEPS = 1024, OP_HASH_RANGE = 1 << 24, OP_HASH_LIMIT = 1000000000 };
#define OP_HASH_SPREAD 0x9e3779b1U
#define OP_HASH_FIRST 0x7feb352dU
#define OP_HASH_SECOND 0x846ca68bU
#define OP_HASH_SCRAMBLE(bits, steps)                                                              \
    ((bits) ^= ((steps) + 1U) * OP_HASH_SPREAD, (bits) = ((bits) ^ (bits) >> 16) * OP_HASH_FIRST,  \
     (bits) = ((bits) ^ (bits) >> 15) * OP_HASH_SECOND, (bits) = ((bits) ^ (bits) >> 16) >> 8)

typedef struct {
    double low, high;
} Interval;

typedef struct {
    const char *name;
    int arity;                                                // 0 where it varies.
    double (*value)(double a, double b, double c);            // Elementwise ones. True is 1.
    Interval (*interval)(Interval a, Interval b, Interval c); // Primitive ones.
    const char *glsl; // An operator, or the name of a function that GLSL has or the emitter adds.
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

static inline bool op_is_primitive(Op op) {
    return op <= OP_SELECT;
}

static inline bool op_is_elementwise(Op op) {
    return op <= OP_SMOOTHSTEP;
}

static inline bool op_gives_boolean(Op op) {
    return op >= OP_LESS && op <= OP_OR;
}

// The index of the argument that the result is sure to equal, or -1. `known` holds the arguments
// that are constant and NaN for the others.
int op_shortcut(Op op, const double known[3]);
