// Tapes: programs made ready to run over a batch of points or rays.
//
// Each step of a tape does one operation for the whole batch, between *slots* that hold one number
// for each lane. What is the same in every lane is not in a slot: it is a constant, which the tape
// works out once a frame, or an operand from an instance's row. On x86-64 and ARM a tape also has a
// compiled tape whose basic blocks of plain arithmetic are machine code.
#pragma once

#include "ir/program/program.h"
#include "ir/query.h"

enum {
    BATCH_SIZE = 512,
    MAX_LANES = 16, // In one vector.
    // The spare vector lets a store run past the end, and keeps slots apart in the cache.
    SLOT_SIZE = BATCH_SIZE + MAX_LANES,
};

typedef struct {
    _Alignas(64) float lanes[SLOT_SIZE];
} Slot;

// A step's code is a primitive Op, OP_TEXTURE, OP_QUERY, OP_LOOP, OP_END, or one of these.
enum {
    CODE_COPY = OP_COUNT,
    CODE_MUL_ADD,     // a * b + c
    CODE_MUL_SUB,     // a * b - c
    CODE_NEG_MUL_ADD, // c - a * b
    // Only interpreted, where each step saved is a pass over memory saved.
    CODE_ABS_SUB, // |a| - b
    CODE_LENGTH2,
    CODE_LENGTH3,
    CODE_NATIVE,
    // On the bits of numbers, as OP_AND and OP_OR are.
    CODE_XOR,
    CODE_SHIFT_LEFT,  // By `index` bits.
    CODE_SHIFT_RIGHT, // Likewise.
    CODE_FROM_INTEGER,
    CODE_TO_INTEGER,
    CODE_INTEGER_ADD,
    CODE_INTEGER_MUL,
    CODE_COUNT
};

typedef enum { REF_NONE, REF_SLOT, REF_CONSTANT, REF_OPERAND } RefKind;

typedef struct {
    unsigned kind : 2;
    unsigned index : 30;
} Ref;

// A boolean is a lane of all ones or all zeros. OP_SELECT has an `index` of 1 if it gives one.
//
// OP_LOOP runs while any lane of args[0] is set, and counts down its `index` trips in its slot.
// OP_END has the loop's condition and slot as args, and in both `span` is the way to the other.
// In a choice, `span` is its position in the program, by which a tape and its compiled tape share
// verdicts.
typedef struct {
    uint8_t code;
    bool escapes : 1;  // The value is read beyond the basic block of machine code that makes it.
    bool is_cut : 1;   // A new basic block starts here.
    bool is_joint : 1; // It stays a step of its own in a compiled tape, so that pruning can settle
                       // it.
    bool is_done : 1;  // Of a joint: the machine code before it has worked it out as well.
    int out;
    Ref args[3];
    int index; // For a texture, a query, a loop's end or machine code: among the attachments.
    int span;
} Step;

// A constant in every lane of a slot of its own, as a query takes it.
typedef struct {
    Slot slot;
    int constant;
} Broadcast;

enum { QUERY_MAX_NUMBERS = 12 };

typedef struct {
    Query query;
    int arg_count;
    int args[QUERY_MAX_NUMBERS]; // Slots, or -1 for a constant.
    const Broadcast *constants[QUERY_MAX_NUMBERS];
    int results[SURFACE_NUMBERS]; // Slots, or -1 for what nothing reads.
    unsigned same_args;           // A bit for each argument that is the same in every lane.
} QueryCall;

// Machine code for `bytes` of each slot.
typedef void Native(Slot *slots, const float *constants, const float *operands, size_t bytes);

typedef struct {
    size_t offset;           // In the assembly.
    Native *native;          // Once that is sealed.
    LIST(int) reads, writes; // Slots.
} BasicBlock;

// The constant that a slot is left with in the lanes which do not enter a branch.
typedef struct {
    int slot, constant;
} Fallback;

// What it takes to run a loop on fewer lanes.
typedef struct {
    LIST(int) inputs;         // The slots that it reads and that are set before it.
    LIST(int) outputs;        // Those that it changes.
    LIST(Fallback) fallbacks; // For those of the latter that are not set before it.
    int cost;                 // Of a trip, in steps.
} LoopSummary;

typedef union {
    const Instruction *fetch; // OP_TEXTURE
    LoopSummary *loop;        // OP_END
    QueryCall *call;
    BasicBlock *block;
} Attachment;

// The program's first `input_count` inputs lie in consecutive slots, and the rest are operands.
// Results may replace inputs, unless a result is itself an input.
typedef struct {
    int first_input, input_count, first_result, first_spare;
    bool wants_pieces; // A long fold also gets a compiled tape that can be pruned.
    bool is_for_rays;  // They only gain by short pieces, and have atlases for the rest.
} TapeLayout;

typedef struct Tape {
    const Step *steps;
    int length;
    int slot_count;   // Enough for the compiled tape too.
    int choice_count; // Steps that intervals may settle.
    int first_result; // Results lie in consecutive slots.
    bool has_pieces;  // Its compiled tape is to have them.
    bool reads_lanes; // Otherwise every lane gets the same results.
    float *constants;
    float *native_constants; // The same for machine code, each `constant_copies` times over.
    int constant_copies;
    Attachment *attachments;
    const struct Tape *compiled; // Gives the same results faster, or NULL.
    struct Memo *memo;           // Likewise, and faster still.
    struct Tape
        *in_pieces; // In a compiled tape: the same with its joints as steps of their own, or NULL.
    int stands_for; // In a compiled tape: the length of the whole tape that it was made for.

    // The constants are values of this program: `sources` holds the position of each, or -1.
    const Program *program;
    const int *sources;
    int constant_count;
    Broadcast *const *broadcasts;
    int broadcast_count;
    TapeLayout layout;
} Tape;

typedef struct Assembly Assembly;

// With an assembly, the tape gets its compiled tape once that is sealed.
Tape *tape_new(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly);

// The same, but never with a memo.
Tape *tape_new_whole(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly);

// Which way a choice is known to go.
typedef enum __attribute__((packed)) { UNSETTLED, SETTLED_FIRST, SETTLED_SECOND } Settled;

// How a program's values are read, which decides how they are rounded.
typedef struct Usage Usage;

const Usage *usage_of(Arena *arena, const Program *program);

typedef struct {
    const Usage *usage;   // Of the whole program.
    const Settled *sides; // For each position in it.
} Pruning;

// Machine code for what is left of a tape where its choices go these ways. There it gives the same
// bits as the whole tape's machine code. It has no steps of its own, so it can only be run once the
// assembly's sealing has given it a compiled tape.
Tape *tape_new_pruned(Arena *arena, Arena *scratch, const Tape *whole, const Pruning *pruning,
                      Assembly *assembly);

// Works out the constants that depend on uniforms. Due before the first run, and on each change.
void tape_set_uniforms(const Tape *tape, const float *uniforms);

// For sharing the short tapes of one program. A copy has its own steps, and shares all else.
uint64_t tape_hash(const Tape *tape);
bool tape_has_same_steps(const Tape *a, const Tape *b);
Tape *tape_copy(Arena *arena, const Tape *tape);

void tape_print(const Tape *tape, FILE *stream);

static inline bool ref_is_slot(Ref ref, int slot) {
    return ref.kind == REF_SLOT && (int)ref.index == slot;
}

static inline bool code_is_choice(int code) {
    return code == OP_MIN || code == OP_MAX || code == OP_BLEND || code == OP_SELECT;
}
