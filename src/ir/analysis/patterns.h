// What the instructions of a program say together that none says alone.
#pragma once

#include "ir/program/program.h"

enum { LINEAR_MAX_TERMS = 4, NORM_MAX_TERMS = 4 };

// A value as a constant plus multiples of instructions that are no such sums themselves.
typedef struct {
    int count, terms[LINEAR_MAX_TERMS];
    double factors[LINEAR_MAX_TERMS], constant;
} Linear;

// A sawtooth, such as `mod(x, 2) - 1`: a constant plus `factor` times what rounding takes from the
// value at `phase`.
typedef struct {
    int phase; // -1 for a value that is no sawtooth.
    double factor;
    Interval range;
} Sawtooth;

typedef struct {
    const Program *program;
    const Linear *linear;     // For each instruction.
    const Sawtooth *sawteeth; // Likewise.
    const bool *is_summand;   // Whether a multiple of it is added to something else that changes.
    // Whether it is a product whose bounds may be so wide that one more product would overflow.
    const bool *is_vast;
} Patterns;

Patterns patterns_find(Arena *arena, const Program *program);

// Whether a sawtooth's magnitude is the same on both sides of its jump.
bool sawtooth_is_symmetric(const Sawtooth *sawtooth);

// If the instruction is the length of a vector, lists its elements and gives their number; else 0.
int pattern_norm(const Program *program, int position, int elements[NORM_MAX_TERMS]);

// Whether the instruction is a mix, in either usual form, and the positions of its a, b and share.
bool pattern_mix(const Patterns *patterns, int position, int parts[3]);

// The same as `pattern_norm` for the distance to a box, from how far a point is past each face:
// length(max(q, 0)) + min(the greatest of q, 0).
int pattern_box(const Program *program, int position, int elements[NORM_MAX_TERMS]);
