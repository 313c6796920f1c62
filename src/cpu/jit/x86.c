// VEX and EVEX encodings, from volume 2 of Intel's Software Developer's Manual. A Native gets the
// slots in rdi, the constants in rsi, the operands in rdx and the byte count in rcx. It steps rax
// through the lanes.
#include "cpu/jit/x86.h"

enum { RAX = 0, RDX = 2, RSI = 6, RDI = 7 };
enum { MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3 };
enum { NO_PREFIX, PREFIX_66, PREFIX_F3 };
enum { AVX512_LANES = 16, MASK_REGISTER = 1, CODE_ALIGNMENT = 32 };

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
    // The "132" forms; the "231" forms lie 0x20 further.
    [CODE_MUL_ADD] = {MAP_0F38, PREFIX_66, 0x98},
    [CODE_MUL_SUB] = {MAP_0F38, PREFIX_66, 0x9a},
    [CODE_NEG_MUL_ADD] = {MAP_0F38, PREFIX_66, 0x9c},
};

static const Opcode VMOVAPS_LOAD = {MAP_0F, NO_PREFIX, 0x28};
static const Opcode VMOVAPS_STORE = {MAP_0F, NO_PREFIX, 0x29};
static const Opcode VBROADCASTSS = {MAP_0F38, PREFIX_66, 0x18};
static const Opcode VPMOVM2D = {MAP_0F38, PREFIX_F3, 0x38};
static const Opcode VPTERNLOGD_SELECT = {MAP_0F3A, PREFIX_66, 0x25, true, 0xac};
static const Opcode VBLENDVPS = {MAP_0F3A, PREFIX_66, 0x4a, true};

static void put(X86 *x86, int byte) {
    LIST_PUSH(x86->arena, &x86->bytes, (uint8_t)byte);
}

static void put_all(X86 *x86, const uint8_t *bytes, int count) {
    for (int i = 0; i < count; i++) put(x86, bytes[i]);
}

static void put_word(X86 *x86, int word) {
    for (int shift = 0; shift < 32; shift += 8) put(x86, (int)((unsigned)word >> shift));
}

int x86_constant_copies(const X86 *x86) {
    return x86->lanes == AVX512_LANES ? 1 : x86->lanes;
}

static bool is_number(const X86 *x86, Place place) {
    return place.kind == PLACE_OPERAND ||
           (place.kind == PLACE_CONSTANT && x86_constant_copies(x86) == 1);
}

static int inverted(int value, int bit, int to) {
    return (~value >> bit & 1) << to;
}

static void put_prefix(X86 *x86, Opcode opcode, int reg, int other, Place place, bool spreads) {
    int last = place.kind == PLACE_REGISTER ? place.offset : 0;
    int high = inverted(reg, 3, 7) | inverted(last, 4, 6) | inverted(last, 3, 5) | opcode.map;
    int middle = (~other & 15) << 3 | 4 | opcode.prefix;
    if (x86->lanes == AVX512_LANES) {
        int size = 0x40 | spreads << 4 | inverted(other, 4, 3);
        put_all(x86, (uint8_t[]){0x62, high | inverted(reg, 4, 4), middle, size}, 4);
    } else {
        put_all(x86, (uint8_t[]){0xc4, high, middle}, 3);
    }
}

static void put_place(X86 *x86, int reg, Place place) {
    static const uint8_t BASES[] = {
        [PLACE_LANES] = RAX, [PLACE_SPILL] = RDI, [PLACE_CONSTANT] = RSI, [PLACE_OPERAND] = RDX};
    if (place.kind == PLACE_REGISTER) {
        put(x86, 0xc0 | (reg & 7) << 3 | (place.offset & 7));
    } else {
        put(x86, 0x80 | (reg & 7) << 3 | BASES[place.kind]);
        put_word(x86, place.offset);
    }
}

// `other` is the register of the vvvv field, or 0 where the instruction has none.
static void encode(X86 *x86, Opcode opcode, int reg, int other, Place place) {
    bool is_broadcast = opcode.map == VBROADCASTSS.map && opcode.opcode == VBROADCASTSS.opcode;
    put_prefix(x86, opcode, reg, other, place, is_number(x86, place) && !is_broadcast);
    put(x86, opcode.opcode);
    put_place(x86, reg, place);
    if (opcode.has_immediate) put(x86, opcode.immediate);
}

int x86_register_count(const X86 *x86) {
    return x86->lanes == AVX512_LANES ? 32 : 16;
}

bool x86_can_read(const X86 *x86, Place place) {
    return x86->lanes == AVX512_LANES || !is_number(x86, place);
}

void x86_load(X86 *x86, int out, Place from) {
    if (from.kind != PLACE_REGISTER || from.offset != out)
        encode(x86, is_number(x86, from) ? VBROADCASTSS : VMOVAPS_LOAD, out, 0, from);
}

void x86_store(X86 *x86, Place to, int from) {
    encode(x86, VMOVAPS_STORE, from, 0, to);
}

void x86_arithmetic(X86 *x86, const Step *step, int out, int a, Place b) {
    Opcode opcode = OPCODES[step->code];
    if (code_is_shift(step->code)) {
        opcode.immediate = (uint8_t)step->index;
        encode(x86, opcode, step->code == CODE_SHIFT_LEFT ? 6 : 2, out, x86_register(a));
    } else if (opcode.opcode == OPCODES[OP_EQUAL].opcode && x86->lanes == AVX512_LANES) {
        encode(x86, opcode, MASK_REGISTER, a, b);
        encode(x86, VPMOVM2D, out, 0, x86_register(MASK_REGISTER));
    } else {
        encode(x86, opcode, out, a, b);
    }
}

void x86_fused(X86 *x86, int code, bool out_is_added, int out, int a, Place b) {
    Opcode opcode = OPCODES[code];
    opcode.opcode += out_is_added ? 0x20 : 0;
    encode(x86, opcode, out, a, b);
}

void x86_select(X86 *x86, int out, int mask, Place yes, int no) {
    if (x86->lanes == AVX512_LANES) {
        x86_load(x86, out, x86_register(mask));
        encode(x86, VPTERNLOGD_SELECT, out, no, yes);
    } else {
        Opcode opcode = VBLENDVPS;
        opcode.immediate = (uint8_t)(mask << 4);
        encode(x86, opcode, out, no, yes);
    }
}

size_t x86_begin(X86 *x86) {
    static const uint8_t ENTRY[] = {
        0xf3, 0x0f, 0x1e, 0xfa, // endbr64
        0x48, 0x89, 0xf8,       // mov rax, rdi
        0x48, 0x01, 0xf9,       // add rcx, rdi
    };
    // It is the loop after the entry that should be aligned.
    while ((x86->bytes.count + COUNT_OF(ENTRY)) % CODE_ALIGNMENT) put(x86, 0xcc);
    put_all(x86, ENTRY, COUNT_OF(ENTRY));
    return (size_t)x86->bytes.count - sizeof ENTRY;
}

void x86_end(X86 *x86, int loop_start) {
    const uint8_t again[] = {
        0x48, 0x83, 0xc0, (uint8_t)(x86->lanes * sizeof(float)), // add rax, one vector
        0x48, 0x39, 0xc8,                                        // cmp rax, rcx
        0x0f, 0x82,                                              // jb
    };
    put_all(x86, again, COUNT_OF(again));
    put_word(x86, loop_start - x86->bytes.count - 4);
    put_all(x86, (uint8_t[]){0xc5, 0xf8, 0x77, 0xc3}, 4); // vzeroupper; ret
}
