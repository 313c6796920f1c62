// VEX and EVEX encodings, from volume 2 of Intel's Software Developer's Manual. A Native gets the
// slots in rdi, the constants in rsi, the operands in rdx and the byte count in rcx. It steps rax
// through the lanes.
#include "cpu/jit/target.h"

enum { RAX = 0, RDX = 2, RSI = 6, RDI = 7 };
enum { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3 };
enum { NO_PREFIX, PREFIX_66, PREFIX_F3 };
enum { AVX512_LANES = 16, MASK_REGISTER = 1 };

typedef struct {
    uint8_t map, prefix, opcode;
    bool has_immediate;
    uint8_t immediate;
} Opcode;

static const Opcode OPCODES[CODE_COUNT] = {
    [OP_ADD] = {MAP_0F, NO_PREFIX, 0x58},
    [OP_SUB] = {MAP_0F, NO_PREFIX, 0x5c},
    [OP_MUL] = {MAP_0F, NO_PREFIX, 0x59},
    [OP_DIV] = {MAP_0F, NO_PREFIX, 0x5e},
    [OP_MIN] = {MAP_0F, NO_PREFIX, 0x5d},
    [OP_MAX] = {MAP_0F, NO_PREFIX, 0x5f},
    [OP_SQRT] = {MAP_0F, NO_PREFIX, 0x51},
    [OP_AND] = {MAP_0F, NO_PREFIX, 0x54},
    [OP_OR] = {MAP_0F, NO_PREFIX, 0x56},
    [CODE_XOR] = {MAP_0F, NO_PREFIX, 0x57},
    [CODE_FROM_INTEGER] = {MAP_0F, NO_PREFIX, 0x5b},
    [CODE_SHIFT_LEFT] = {MAP_0F, PREFIX_66, 0x72, true},
    [CODE_SHIFT_RIGHT] = {MAP_0F, PREFIX_66, 0x72, true},
    [CODE_TO_INTEGER] = {MAP_0F, PREFIX_F3, 0x5b},
    [CODE_INTEGER_ADD] = {MAP_0F, PREFIX_66, 0xfe},
    [CODE_INTEGER_MUL] = {MAP_0F38, PREFIX_66, 0x40},
    [OP_ROUND] = {MAP_0F3A, PREFIX_66, 0x08, true, 0x08},
    [OP_FLOOR] = {MAP_0F3A, PREFIX_66, 0x08, true, 0x09},
    [OP_EQUAL] = {MAP_0F, NO_PREFIX, 0xc2, true, 0x00},
    [OP_LESS] = {MAP_0F, NO_PREFIX, 0xc2, true, 0x11},
    [OP_LESS_EQUAL] = {MAP_0F, NO_PREFIX, 0xc2, true, 0x12},
    // The "132" forms. The "213" forms lie 0x10 further, and the "231" forms 0x20.
    [CODE_MUL_ADD] = {MAP_0F38, PREFIX_66, 0x98},
    [CODE_MUL_SUB] = {MAP_0F38, PREFIX_66, 0x9a},
    [CODE_NEG_MUL_ADD] = {MAP_0F38, PREFIX_66, 0x9c},
};

static const Opcode VMOVAPS_LOAD = {MAP_0F, NO_PREFIX, 0x28};
static const Opcode VMOVAPS_STORE = {MAP_0F, NO_PREFIX, 0x29};
static const Opcode VBROADCASTSS = {MAP_0F38, PREFIX_66, 0x18};
static const Opcode VPMOVM2D = {MAP_0F38, PREFIX_F3, 0x38};
static const Opcode VPTERNLOGD = {MAP_0F3A, PREFIX_66, 0x25, true};
static const Opcode VBLENDVPS = {MAP_0F3A, PREFIX_66, 0x4a, true};

static void put(Code *code, int byte) {
    code_append(code, &(uint8_t){(uint8_t)byte}, 1);
}

static bool is_wide(const Code *code) {
    return code->target->lanes == AVX512_LANES;
}

static bool is_number(const Code *code, Place place) {
    return place.kind == PLACE_OPERAND || (place.kind == PLACE_CONSTANT && is_wide(code));
}

static bool is_register(Place place, int reg) {
    return place.kind == PLACE_REGISTER && place.offset == reg;
}

static int inverted(int value, int bit, int to) {
    return (~value >> bit & 1) << to;
}

static void put_prefix(Code *code, Opcode opcode, int reg, int other, Place place, bool spreads) {
    int last = place.kind == PLACE_REGISTER ? place.offset : 0;
    int high = inverted(reg, 3, 7) | inverted(last, 4, 6) | inverted(last, 3, 5) | opcode.map;
    int middle = (~other & 15) << 3 | 4 | opcode.prefix;
    if (is_wide(code)) {
        int size = 0x40 | spreads << 4 | inverted(other, 4, 3);
        code_append(code, (uint8_t[]){0x62, high | inverted(reg, 4, 4), middle, size}, 4);
    } else {
        code_append(code, (uint8_t[]){0xc4, high, middle}, 3);
    }
}

static void put_place(Code *code, int reg, Place place) {
    static const uint8_t BASES[] = {
        [PLACE_LANES] = RAX, [PLACE_SPILL] = RDI, [PLACE_CONSTANT] = RSI, [PLACE_OPERAND] = RDX};
    if (place.kind == PLACE_REGISTER) {
        put(code, 0xc0 | (reg & 7) << 3 | (place.offset & 7));
    } else {
        put(code, 0x80 | (reg & 7) << 3 | BASES[place.kind]);
        code_append_word(code, (uint32_t)place.offset);
    }
}

// `other` is the register of the vvvv field, or 0 where the instruction has none.
static void encode(Code *code, Opcode opcode, int reg, int other, Place place) {
    bool is_broadcast = opcode.map == VBROADCASTSS.map && opcode.opcode == VBROADCASTSS.opcode;
    put_prefix(code, opcode, reg, other, place, is_number(code, place) && !is_broadcast);
    put(code, opcode.opcode);
    put_place(code, reg, place);
    if (opcode.has_immediate) put(code, opcode.immediate);
}

static Opcode with_immediate(Opcode opcode, int immediate) {
    opcode.immediate = (uint8_t)immediate;
    return opcode;
}

static void load(Code *code, int out, Place from) {
    if (!is_register(from, out))
        encode(code, is_number(code, from) ? VBROADCASTSS : VMOVAPS_LOAD, out, 0, from);
}

static void store(Code *code, Place to, int from) {
    encode(code, VMOVAPS_STORE, from, 0, to);
}

static void arithmetic(Code *code, int operation, int out, int a, Place b) {
    Opcode opcode = OPCODES[operation];
    if (code_is_shift(operation)) {
        encode(code, with_immediate(opcode, a), operation == CODE_SHIFT_LEFT ? 6 : 2, out, b);
    } else if (opcode.opcode == OPCODES[OP_EQUAL].opcode && is_wide(code)) {
        encode(code, opcode, MASK_REGISTER, a, b);
        encode(code, VPMOVM2D, out, 0, register_place(MASK_REGISTER));
    } else {
        encode(code, opcode, out, a, b);
    }
}

static void fused(Code *code, int operation, int out, int a, Place b, Place c) {
    Opcode opcode = OPCODES[operation];
    if (is_register(c, out)) {
        opcode.opcode += 0x20;
        encode(code, opcode, out, a, b);
    } else if (c.kind == PLACE_REGISTER) {
        encode(code, opcode, out, c.offset, b);
    } else {
        opcode.opcode += 0x10;
        encode(code, opcode, out, b.offset, c);
    }
}

// The immediate of `vpternlogd` is a truth table, and its first argument is overwritten.
static void select_lanes(Code *code, int out, int mask, Place yes, int no) {
    if (!is_wide(code)) {
        encode(code, with_immediate(VBLENDVPS, mask << 4), out, no, yes);
    } else if (out == no) {
        encode(code, with_immediate(VPTERNLOGD, 0xb8), out, mask, yes);
    } else if (is_register(yes, out)) {
        encode(code, with_immediate(VPTERNLOGD, 0xe2), out, mask, register_place(no));
    } else {
        load(code, out, register_place(mask));
        encode(code, with_immediate(VPTERNLOGD, 0xac), out, no, yes);
    }
}

static void begin(Code *code) {
    static const uint8_t ENTRY[] = {
        0xf3, 0x0f, 0x1e, 0xfa, // endbr64
        0x48, 0x89, 0xf8,       // mov rax, rdi
        0x48, 0x01, 0xf9,       // add rcx, rdi
    };
    code_append(code, ENTRY, COUNT_OF(ENTRY));
}

static void end(Code *code, int loop_start, int stride) {
    code_append(code, (uint8_t[]){0x48, 0x05}, 2); // add rax
    code_append_word(code, (uint32_t)stride);
    code_append(code, (uint8_t[]){0x48, 0x39, 0xc8, 0x0f, 0x82}, 5); // cmp rax, rcx; jb
    code_append_word(code, (uint32_t)(loop_start - code->bytes.count - 4));
    code_append(code, (uint8_t[]){0xc5, 0xf8, 0x77, 0xc3}, 4); // vzeroupper; ret
}

#define ENCODERS                                                                                   \
    .unroll = 1, .overwrites_factor = true, .begin = begin, .end = end, .load = load,              \
    .store = store, .arithmetic = arithmetic, .fused = fused, .select = select_lanes

// Only AVX-512 spreads a number over a vector on its way into arithmetic.
const Target target_avx2 = {.lanes = 8,
                            .registers = 16,
                            .constant_copies = 8,
                            .readable = ~(1U << PLACE_OPERAND),
                            ENCODERS};
const Target target_avx512 = {
    .lanes = AVX512_LANES, .registers = 32, .constant_copies = 1, .readable = ~0U, ENCODERS};
