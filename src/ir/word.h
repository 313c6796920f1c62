// Arithmetic on words of 32 bits, which imported GLSL uses for its hashes.
//
// Formulas have only floats, so a word is a vec2 of its low and high 16 bits, and each operation is
// a function of two of those. Its body gives the exact answer in floats, which is all that an
// analysis needs. A back end that has integers reads the function's `word_op` instead, and is many
// times faster.
#pragma once

// A row is (the constant's suffix, the function's name, GLSL for the uints x and y).
// clang-format off
#define WORD_OPS(ROW) \
    ROW(ADD, "int_add", "x + y") \
    ROW(SUBTRACT, "int_subtract", "x - y") \
    ROW(MULTIPLY, "int_multiply", "x * y") \
    ROW(AND, "int_and", "x & y") \
    ROW(XOR, "int_xor", "x ^ y") \
    ROW(OR, "int_or", "x | y") \
    ROW(SHIFT_LEFT, "int_shift_left", "x << y") /* From here on y is below 32. */ \
    ROW(SHIFT_RIGHT, "uint_shift_right", "x >> y") \
    ROW(SHIFT_SIGNED, "int_shift_right", "uint(int(x) >> y)")
// clang-format on

#define WORD_ENUMERATOR(suffix, ...) WORD_OP_##suffix,

typedef enum {
    WORD_OP_NONE,
    WORD_OPS(WORD_ENUMERATOR)

    // Only in programs; see program.h.
    WORD_OP_CONSTANT,
    WORD_OP_FROM_HALF,
    WORD_OP_TO_HALF,
} WordOp;
