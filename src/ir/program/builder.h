// Writes a program one instruction at a time. Not for use outside this folder.
#pragma once

#include "ir/program/program.h"

typedef struct {
    Instruction instruction;
    int loop;    // The LOOP that it lies directly in, or -1.
    int partner; // An instruction that must stay if this one does, though it is no argument; or -1.
    uint32_t hash; // 0 unless it may be shared.
} Entry;

typedef struct {
    Arena *arena;
    // These two are not in the arena, which would keep each size that they outgrow.
    LIST(Entry) entries;
    int *shared; // A hash table of positions, counted from 1, with twice the capacity of `entries`.
    int loop;    // The innermost LOOP that is open, or -1.
} ProgramBuilder;

ProgramBuilder builder_new(void);
void builder_free(ProgramBuilder *builder);

// Each of these gives the position of the value. All but `builder_append` fold and share.
int builder_append(ProgramBuilder *builder, Instruction instruction);
int builder_share(ProgramBuilder *builder, Instruction instruction);
int builder_number(ProgramBuilder *builder, double value);
int builder_boolean(ProgramBuilder *builder, bool value);
int builder_primitive(ProgramBuilder *builder, Op op, int a, int b, int c);

// Any elementwise operation, spelled out in primitive ones.
int builder_op(ProgramBuilder *builder, Op op, int a, int b, int c);

// An operation on two words, each given as its halves, in WORD instructions. False if the body of
// its function must serve instead.
bool builder_word_op(ProgramBuilder *builder, WordOp op, const int a[2], const int b[2],
                     int halves[2]);

// The value at a position if it is constant, else NaN.
double builder_known(const ProgramBuilder *builder, int position);
bool builder_is_power_of_two(const ProgramBuilder *builder, int position);

// The program, without the instructions that its results do not need.
const Program *builder_finish(const ProgramBuilder *builder, Arena *arena, int input_count,
                              const int *results, int result_count);
