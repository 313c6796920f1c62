// What the compiler of basic blocks knows of an instruction set: a few facts, and how to encode the
// two dozen vector instructions that tapes need.
#pragma once

#include "cpu/tape/tape.h"

// Where a value is: in a vector register, or in memory at `offset` bytes from a base.
typedef enum {
    PLACE_NONE,
    PLACE_REGISTER,
    PLACE_LANES, // In the slots, from the vector that the loop has reached.
    PLACE_SPILL, // In the slots, at a fixed place.
    PLACE_CONSTANT,
    PLACE_OPERAND, // One number.
} PlaceKind;

typedef struct {
    PlaceKind kind;
    int offset; // Or the register's number.
} Place;

static inline Place register_place(int number) {
    return (Place){PLACE_REGISTER, number};
}

typedef struct Target Target;

typedef struct {
    const Target *target;
    Arena *arena;
    LIST(uint8_t) bytes;
} Code;

static inline void code_append(Code *code, const uint8_t *bytes, int count) {
    for (int i = 0; i < count; i++) LIST_PUSH(code->arena, &code->bytes, bytes[i]);
}

static inline void code_append_word(Code *code, uint32_t word) {
    code_append(code, (uint8_t[]){word, word >> 8, word >> 16, word >> 24}, 4);
}

enum { MAX_REGISTERS = 32 };

struct Target {
    int lanes, registers;
    int unroll;             // How many vectors one trip of a loop does.
    int constant_copies;    // How many times over each constant is stored.
    unsigned readable;      // A bit for each kind of place that arithmetic can take a value from.
    bool overwrites_factor; // A fused product may replace a factor, and not only what is added.

    // The two ends of a Native. `loop_start` is the size that the code had before the loop's first
    // instruction, and `stride` the bytes of a slot that one trip does.
    void (*begin)(Code *code);
    void (*end)(Code *code, int loop_start, int stride);

    void (*load)(Code *code, int out, Place from);
    void (*store)(Code *code, Place to, int from);
    // out = a operation b. One of a single argument takes it as `b`, and a shift has its bits in
    // `a`.
    void (*arithmetic)(Code *code, int operation, int out, int a, Place b);
    // out = a * b + c, or its like. Either `c` or `a` is `out`, and `b` or `c` is a register.
    void (*fused)(Code *code, int operation, int out, int a, Place b, Place c);
    // out = mask ? yes : no
    void (*select)(Code *code, int out, int mask, Place yes, int no);
};

extern const Target target_avx2, target_avx512, target_neon;

static inline int target_vector_size(const Target *target) {
    return target->lanes * (int)sizeof(float);
}

static inline bool code_is_shift(int code) {
    return code == CODE_SHIFT_LEFT || code == CODE_SHIFT_RIGHT;
}

static inline bool code_is_fused(int code) {
    return code == CODE_MUL_ADD || code == CODE_MUL_SUB || code == CODE_NEG_MUL_ADD;
}
