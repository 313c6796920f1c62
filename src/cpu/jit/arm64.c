// NEON encodings, from chapter C7 of the Arm Architecture Reference Manual for A-profile. A Native
// gets the slots in x0, the constants in x1, the operands in x2 and the byte count in x3. It steps
// x4 through the lanes.
#include <assert.h>

#include "cpu/jit/target.h"

enum { X_SLOTS, X_CONSTANTS, X_OPERANDS, X_END, X_LANES, X_ADDRESS };
enum { VECTOR_SIZE = 16, IMMEDIATE_BITS = 12, MAX_IMMEDIATE = (1 << IMMEDIATE_BITS) - 1 };

// A caller relies on the lower halves of eight registers from this one on.
enum { FIRST_SAVED = 8, SAVED_PAIRS = 4, STACK = 31 };

#define ADD_IMMEDIATE 0x91000000U
#define SHIFTS_IMMEDIATE 0x00400000U
#define LDR 0x3dc00000U
#define STR 0x3d800000U
#define LD1R 0x4d40c800U
#define FNEG 0x6ea0f800U
#define BSL 0x6e601c00U
#define BIT 0x6ea01c00U
#define BIF 0x6ee01c00U

// The minimum and the maximum pass over a NaN, as those of x86 do in their first argument.
static const uint32_t OPCODES[CODE_COUNT] = {
    [OP_ADD] = 0x4e20d400,            // fadd
    [OP_SUB] = 0x4ea0d400,            // fsub
    [OP_MUL] = 0x6e20dc00,            // fmul
    [OP_DIV] = 0x6e20fc00,            // fdiv
    [OP_MIN] = 0x4ea0c400,            // fminnm
    [OP_MAX] = 0x4e20c400,            // fmaxnm
    [OP_SQRT] = 0x6ea1f800,           // fsqrt
    [OP_AND] = 0x4e201c00,            // and
    [OP_OR] = 0x4ea01c00,             // orr
    [CODE_XOR] = 0x6e201c00,          // eor
    [CODE_FROM_INTEGER] = 0x4e21d800, // scvtf
    [CODE_TO_INTEGER] = 0x4ea1b800,   // fcvtzs
    [CODE_SHIFT_LEFT] = 0x4f005400,   // shl
    [CODE_SHIFT_RIGHT] = 0x6f000400,  // ushr
    [CODE_INTEGER_ADD] = 0x4ea08400,  // add
    [CODE_INTEGER_MUL] = 0x4ea09c00,  // mul
    [OP_ROUND] = 0x4e218800,          // frintn
    [OP_FLOOR] = 0x4e219800,          // frintm
    [OP_EQUAL] = 0x4e20e400,          // fcmeq
    [OP_LESS] = 0x6ea0e400,           // fcmgt, the other way round
    [OP_LESS_EQUAL] = 0x6e20e400,     // fcmge, likewise
    [CODE_MUL_ADD] = 0x4e20cc00,      // fmla
    [CODE_MUL_SUB] = 0x4e20cc00,      // fmla, after fneg
    [CODE_NEG_MUL_ADD] = 0x4ea0cc00,  // fmls
};

// The manual's fields Rd, Rn and Rm.
static void encode(Code *code, uint32_t opcode, int d, int n, int m) {
    code_append_word(code, opcode | (uint32_t)(m << 16 | n << 5 | d));
}

static void with_immediate(Code *code, uint32_t opcode, int d, int n, int immediate) {
    encode(code, opcode | (uint32_t)immediate << 10, d, n, 0);
}

// Returns a register from which the place lies at most `reach` bytes, and leaves how many.
static int base_for(Code *code, Place *place, int reach) {
    static const uint8_t BASES[] = {[PLACE_LANES] = X_LANES,
                                    [PLACE_SPILL] = X_SLOTS,
                                    [PLACE_CONSTANT] = X_CONSTANTS,
                                    [PLACE_OPERAND] = X_OPERANDS};
    int base = BASES[place->kind];
    for (; place->offset > reach; base = X_ADDRESS) {
        int shift = place->offset > MAX_IMMEDIATE ? IMMEDIATE_BITS : 0;
        int part = place->offset >> shift > MAX_IMMEDIATE ? MAX_IMMEDIATE : place->offset >> shift;
        with_immediate(code, ADD_IMMEDIATE | (shift ? SHIFTS_IMMEDIATE : 0), X_ADDRESS, base, part);
        place->offset -= part << shift;
    }
    return base;
}

static void transfer(Code *code, uint32_t opcode, int reg, Place place) {
    int base = base_for(code, &place, MAX_IMMEDIATE * VECTOR_SIZE);
    with_immediate(code, opcode, reg, base, place.offset / VECTOR_SIZE);
}

static void load(Code *code, int out, Place from) {
    if (from.kind == PLACE_OPERAND)
        encode(code, LD1R, out, base_for(code, &from, 0), 0);
    else if (from.kind != PLACE_REGISTER)
        transfer(code, LDR, out, from);
    else if (from.offset != out)
        encode(code, OPCODES[OP_OR], out, from.offset, from.offset);
}

static void store(Code *code, Place to, int from) {
    transfer(code, STR, from, to);
}

static void arithmetic(Code *code, int operation, int out, int a, Place b) {
    bool is_unary = operation == OP_SQRT || operation == OP_ROUND || operation == OP_FLOOR ||
                    operation == CODE_FROM_INTEGER || operation == CODE_TO_INTEGER;
    if (code_is_shift(operation))
        encode(code, OPCODES[operation], out, b.offset,
               operation == CODE_SHIFT_LEFT ? 32 + a : 64 - a);
    else if (is_unary || operation == OP_LESS || operation == OP_LESS_EQUAL)
        encode(code, OPCODES[operation], out, b.offset, is_unary ? 0 : a);
    else
        encode(code, OPCODES[operation], out, a, b.offset);
}

static void fused(Code *code, int operation, int out, int a, Place b, Place c) {
    if (operation == CODE_MUL_SUB) encode(code, FNEG, out, c.offset, 0);
    encode(code, OPCODES[operation], out, a, b.offset);
}

static void select_lanes(Code *code, int out, int mask, Place yes, int no) {
    if (out == no) {
        encode(code, BIT, out, yes.offset, mask);
    } else if (out == yes.offset) {
        encode(code, BIF, out, no, mask);
    } else {
        load(code, out, register_place(mask));
        encode(code, BSL, out, yes.offset, no);
    }
}

static void move_saved(Code *code, uint32_t opcode) {
    for (int reg = FIRST_SAVED; reg < FIRST_SAVED + 2 * SAVED_PAIRS; reg += 2)
        with_immediate(code, opcode | (uint32_t)(reg - FIRST_SAVED) << 15, reg, STACK, reg + 1);
}

static void begin(Code *code) {
    with_immediate(code, 0xd1000000, STACK, STACK, SAVED_PAIRS * VECTOR_SIZE); // sub
    move_saved(code, 0x6d000000);                                              // stp
    with_immediate(code, ADD_IMMEDIATE, X_LANES, X_SLOTS, 0);
    encode(code, 0x8b000000, X_END, X_END, X_SLOTS); // add
}

static void end(Code *code, int loop_start, int stride) {
    with_immediate(code, ADD_IMMEDIATE, X_LANES, X_LANES, stride);
    encode(code, 0xeb00001f, 0, X_LANES, X_END); // cmp
    int back = (code->bytes.count - loop_start) / 4;
    assert(back <= 1 << 18);
    code_append_word(code, 0x54000003 | (uint32_t)((1 << 19) - back) << 5); // b.lo
    move_saved(code, 0x6d400000);                                           // ldp
    with_immediate(code, ADD_IMMEDIATE, STACK, STACK, SAVED_PAIRS * VECTOR_SIZE);
    code_append_word(code, 0xd65f03c0); // ret
}

// Two vectors at a time share the loads of their constants, which arithmetic cannot read from
// memory, and give a core that runs in order something to do while it waits.
const Target target_neon = {.lanes = 4,
                            .registers = 32,
                            .unroll = 2,
                            .constant_copies = 4,
                            .readable = 1U << PLACE_REGISTER,
                            .begin = begin,
                            .end = end,
                            .load = load,
                            .store = store,
                            .arithmetic = arithmetic,
                            .fused = fused,
                            .select = select_lanes};
