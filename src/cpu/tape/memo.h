// Memoisation of what a formula works out for each cell of a grid, such as the size and place of a
// copy in `repeat(cell => ...)`. Rays take many steps in each cell, and all ask for the same
// numbers.
//
//   point --keys--> cell's number --(table, or else `cell`)--> values --rest--> results
#pragma once

#include "cpu/tape/tape.h"

enum { MEMO_KEYS = 3, MEMO_MAX_VALUES = 59, MEMO_ENTRY_BITS = 14 };

typedef struct Memo {
    Tape *keys, *cell, *rest;
    int key_slot;  // The keys, and after them the values.
    int miss_slot; // The same for `cell`, which only runs on what the table lacks.
    int value_count, operand_count;
    uint64_t epoch; // Unique to this memo and its present uniforms.
} Memo;

typedef struct {
    uint64_t tag; // Of the epoch and the operands.
    uint32_t keys[MEMO_KEYS];
    uint32_t values[MEMO_MAX_VALUES]; // As bits, since some are masks.
} MemoEntry;

// NULL unless most of the program's work depends on the point only through a few roundings. Raises
// `slot_count` to what the memo needs.
Memo *memo_new(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly,
               int *slot_count);

void memo_set_uniforms(Memo *memo, const float *uniforms);
