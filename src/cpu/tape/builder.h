// A tape in the making. Each step defines a value of its own, and a REF_SLOT names a step, until
// `allocate_slots` gives the values their slots.
#pragma once

#include "base/map.h"
#include "cpu/tape/tape.h"

// What a tape and its compiled tape have in common.
typedef struct {
    Arena *arena;
    LIST(float) constants;
    LIST(int) sources;
    LIST(Attachment) attachments;
    LIST(Broadcast *) broadcasts;
    Arena *map_arena;
    Map constant_places;
} Tables;

// Beside the codes of a tape, a tape builder has:
//
//   OP_INPUT   the value in slot `out`
//   OP_ASSIGN  sets the value args[1] to args[0]
//   OP_RESULT  number `index` of the answer to the query args[0]
//
// A CODE_COPY with an `out` of its own is a result. A query's arguments are steps.
typedef struct {
    Arena *arena;
    Tables *tables;
    LIST(Step) steps;
    Map shared;     // Steps that spelled-out operations have in common.
    Map hashes;     // For the step that gives a hash, one more than the step that gives its word.
    bool is_native; // It is to become machine code, and not to be interpreted.
    const Pruning *pruning; // Or NULL.
    int block;              // Counts the ends of loops and pieces, across which nothing is shared.
} TapeBuilder;

static const Ref NO_REF = {REF_NONE, 0};

Ref tape_step(TapeBuilder *builder, int code, Ref a, Ref b, Ref c);
Ref tape_bits(TapeBuilder *builder, uint32_t bits);
Ref tape_number(TapeBuilder *builder, float value);

// A piece is a term of a long formula, which pruning keeps or drops as a whole. A joint is a choice
// between pieces. For each instruction this gives the position of its piece's last one, or JOINT.
// It gives NULL for a program that would gain nothing.
enum { JOINT = -1 };
const int *partition_program(Arena *arena, const Program *program);
bool pieces_are_fine(Arena *arena, const Program *program, const int *pieces);

// `pieces` may be NULL.
void lower_program(TapeBuilder *builder, const Program *program, TapeLayout layout,
                   const int *pieces);

// An operation in the few steps that machine code has. NO_REF for one that stays as it is.
Ref legalize(TapeBuilder *builder, int code, Ref a, Ref b, Ref c);

// Drops unused steps, gives the rest their slots, and returns how many slots that takes.
int allocate_slots(TapeBuilder *builder, TapeLayout layout);

// After that: turns its basic blocks into machine code. That may take a few more slots.
void compile_blocks(TapeBuilder *builder, Assembly *assembly, int *slot_count, bool is_in_pieces);
