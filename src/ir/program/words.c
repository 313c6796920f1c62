// Operations on words, as integer instructions. A word that one operation splits into halves and
// the next joins again stays whole, so a hash is converted only on its way in and out.
#include <math.h>

#include "ir/program/builder.h"

enum { HALF_BITS = 16, HALF_MASK = 0xffff };

#define SIGN_BIT 0x80000000U

static int word(ProgramBuilder *builder, WordOp op, int a, int b, double value) {
    return builder_share(
        builder, (Instruction){.op = OP_WORD, .args = {a, b, -1}, .index = op, .value = value});
}

static int constant(ProgramBuilder *builder, uint32_t bits) {
    return word(builder, WORD_OP_CONSTANT, -1, -1, bits);
}

static void split(ProgramBuilder *builder, int whole, int halves[2]) {
    int low = word(builder, WORD_OP_AND, whole, constant(builder, HALF_MASK), 0);
    int high = word(builder, WORD_OP_SHIFT_RIGHT, whole, -1, HALF_BITS);
    halves[0] = word(builder, WORD_OP_TO_HALF, low, -1, 0);
    halves[1] = word(builder, WORD_OP_TO_HALF, high, -1, 0);
}

// The word that `split` took a half from, or -1. `op` is how it takes that half.
static int source_of(const ProgramBuilder *builder, int half, WordOp op) {
    const Instruction *in = &builder->entries.items[half].instruction;
    if (in->op != OP_WORD) return -1;
    in = &builder->entries.items[in->args[0]].instruction;
    return in->index == (int)op ? in->args[0] : -1;
}

static int from_half(ProgramBuilder *builder, int half) {
    const Instruction *in = &builder->entries.items[half].instruction;
    return in->op == OP_WORD ? in->args[0] : word(builder, WORD_OP_FROM_HALF, half, -1, 0);
}

static double known_word(const ProgramBuilder *builder, const int halves[2]) {
    return builder_known(builder, halves[0]) + ldexp(builder_known(builder, halves[1]), HALF_BITS);
}

static int join(ProgramBuilder *builder, const int halves[2]) {
    double known = known_word(builder, halves);
    if (!isnan(known)) return constant(builder, (uint32_t)known);
    int whole = source_of(builder, halves[0], WORD_OP_AND);
    if (whole >= 0 && whole == source_of(builder, halves[1], WORD_OP_SHIFT_RIGHT)) return whole;
    int low = from_half(builder, halves[0]);
    if (builder_known(builder, halves[1]) == 0) return low;
    int high = from_half(builder, halves[1]);
    return word(builder, WORD_OP_OR, low, word(builder, WORD_OP_SHIFT_LEFT, high, -1, HALF_BITS),
                0);
}

static int subtract(ProgramBuilder *builder, int a, int b) {
    int ones = constant(builder, UINT32_MAX);
    int sum = word(builder, WORD_OP_ADD, word(builder, WORD_OP_XOR, a, ones, 0), b, 0);
    return word(builder, WORD_OP_XOR, sum, ones, 0);
}

// Adding 2^31 makes an int a uint, and what is left of that afterwards is taken off again.
static int shift_signed(ProgramBuilder *builder, int a, int count) {
    int raised = word(builder, WORD_OP_XOR, a, constant(builder, SIGN_BIT), 0);
    return word(builder, WORD_OP_ADD, word(builder, WORD_OP_SHIFT_RIGHT, raised, -1, count),
                constant(builder, -(SIGN_BIT >> count)), 0);
}

bool builder_word_op(ProgramBuilder *builder, WordOp op, const int a[2], const int b[2],
                     int halves[2]) {
    double second = known_word(builder, b);
    bool is_shift = op >= WORD_OP_SHIFT_LEFT;
    if (isnan(second) ? is_shift : !isnan(known_word(builder, a))) return false;
    int x = join(builder, a);
    split(builder,
          op == WORD_OP_SHIFT_SIGNED ? shift_signed(builder, x, (int)second)
          : is_shift                 ? word(builder, op, x, -1, second)
          : op == WORD_OP_SUBTRACT   ? subtract(builder, x, join(builder, b))
                                     : word(builder, op, x, join(builder, b), 0),
          halves);
    return true;
}
