// The table of operations, and the value of each in plain double arithmetic. These values fold
// constants, and are the reference that every other evaluator is tested against.
#include "ir/op.h"

#include <math.h>
#include <stdint.h>

typedef void *Context;
typedef double Number;
typedef uint32_t Word;

#define NUMBER(constant) (constant)
#define APPLY(op, a, b) op_table[op].value(a, b, 0)
#define NEG_MUL_ADD(a, b, c) ((c) - (a) * (b))
#define WORD(constant) ((Word)(constant))
#define TO_WORD(a) ((Word)(int32_t)(a))
#define FROM_WORD(a) ((double)(a))
#define WORD_ADD(a, b) ((a) + (b))
#define WORD_MUL(a, b) ((a) * (b))
#define WORD_XOR(a, b) ((a) ^ (b))
#define WORD_SHIFT(a, bits) ((a) >> (bits))
#include "ir/rules/operations.h"

static double clamp(double x, double low, double high) {
    return fmin(fmax(x, low), high);
}

// |x| to the y, negated for a negative x and an odd whole y.
static double power(double x, double y) {
    return x < 0 && fabs(fmod(y, 2)) == 1 ? -pow(-x, y) : pow(fabs(x), y);
}

static double smoothstep(double low, double high, double x) {
    if (low == high) return x >= low;
    double t = clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

#define VALUE(suffix, name, arity, glsl, value)                                                    \
    static double value_##name(double a, double b, double c) {                                     \
        (void)b, (void)c;                                                                          \
        return value;                                                                              \
    }
PRIMITIVE_OPS(VALUE)
COMPOUND_OPS(VALUE)

#define INFO(suffix, name, arity, glsl, value) [OP_##suffix] = {#name, arity, value_##name, glsl},

// clang-format off
const OpInfo op_table[OP_COUNT] = {
    PRIMITIVE_OPS(INFO)
    COMPOUND_OPS(INFO)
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
    [OP_WORD] = {.name = "word"},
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
