// Cuts a long program into pieces, so that pruning and machine code can work together: each piece
// is compiled by itself, and a shortened tape is a list of the pieces that a region needs.
#include "cpu/tape/builder.h"

// A choice is a joint if this many instructions serve it alone. Small choices, such as those inside
// a box, cost less to work out than to skip.
enum { SMALLEST_JOINT = 16, NO_PIECE = -2 };

// As measured on long blends, lettering and formulas from other tools.
enum { MIN_JOINTS = 10, INSTRUCTIONS_PER_CALL = 12 };

static int *count_uses(Arena *arena, const Program *program) {
    int *uses = ARENA_ARRAY(arena, int, program->length);
    for (int i = 0; i < program->length; i++)
        for (int k = 0; k < 3 && program->code[i].args[k] >= 0; k++)
            uses[program->code[i].args[k]]++;
    return uses;
}

static void find_joints(Arena *arena, const Program *program, int *pieces) {
    const int *uses = count_uses(arena, program);
    int *weights = ARENA_ARRAY(arena, int, program->length);
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        int below = 0;
        bool has_constant = false;
        for (int k = 0; k < 3 && in->args[k] >= 0 && in->args[k] < i; k++) {
            int arg = in->args[k];
            if (uses[arg] == 1 || pieces[arg] == JOINT) below += weights[arg];
            has_constant |= k < 2 && program->code[arg].op == OP_CONSTANT;
        }
        if (in->op != OP_CONSTANT) weights[i] = below < SMALLEST_JOINT ? below + 1 : SMALLEST_JOINT;
        pieces[i] =
            code_is_choice(in->op) && below >= SMALLEST_JOINT && !has_constant ? JOINT : NO_PIECE;
    }
}

// A piece costs a call, so where terms share much, the many small pieces lose to one long basic
// block.
static bool is_a_fold(const Program *program, const int *pieces) {
    int joints = 0, runs = 0;
    for (int i = 0, last = JOINT; i < program->length; i++) {
        if (program->code[i].op == OP_CONSTANT) continue;
        joints += pieces[i] == JOINT;
        runs += pieces[i] != JOINT && pieces[i] != last;
        last = pieces[i];
    }
    return joints >= MIN_JOINTS && 2 * runs <= 3 * joints + program->length / INSTRUCTIONS_PER_CALL;
}

const int *partition_program(Arena *arena, const Program *program) {
    int *pieces = ARENA_ARRAY(arena, int, program->length);
    find_joints(arena, program, pieces);
    // An instruction belongs to its readers' piece if they have one in common, else it ends its
    // own.
    for (int i = program->length - 1; i >= 0; i--) {
        if (pieces[i] == NO_PIECE) pieces[i] = i;
        for (int k = 0; k < 3; k++) {
            int arg = program->code[i].args[k];
            if (arg < 0 || arg > i || pieces[arg] == JOINT) continue;
            bool may_join =
                pieces[i] != JOINT && (pieces[arg] == NO_PIECE || pieces[arg] == pieces[i]);
            pieces[arg] = may_join ? pieces[i] : arg;
        }
    }
    return is_a_fold(program, pieces) ? pieces : NULL;
}

// The winding of an outline is one piece, however few of its edges are near.
bool pieces_are_fine(Arena *arena, const Program *program, const int *pieces) {
    enum { LARGEST_FINE_PIECE = 200 };
    int *sizes = ARENA_ARRAY(arena, int, program->length), largest = 0;
    for (int i = 0; i < program->length; i++)
        if (pieces[i] != JOINT && ++sizes[pieces[i]] > largest) largest = sizes[pieces[i]];
    return largest <= LARGEST_FINE_PIECE;
}
