// The range of a program's first result over a box, in doubles. It serves the proofs that are made
// while a script compiles, and is the reference for the vector code's intervals.
#pragma once

#include "ir/analysis/patterns.h"

typedef struct Enclosure {
    Patterns patterns;
    Interval *uniforms; // The caller sets these, by slot.
    int uniform_count;
    Interval *ranges; // Of each instruction, as the last run left them.
    int64_t work;     // Instructions run so far.

    // Private.
    int (*mixes)[3];
    struct Callee **callees;
    int8_t *signs; // To which a divisor is held, or 0.
    int pole;      // The first divisor whose range held both signs, or -1.
} Enclosure;

Enclosure *enclosure_new(Arena *arena, const Program *program);
Interval enclosure_run(Enclosure *enclosure, const Interval *inputs);

// The same, but tighter across a pole, each side of which is run by itself. It leaves `ranges`
// holding one side only.
Interval enclosure_run_by_cases(Enclosure *enclosure, const Interval *inputs);
