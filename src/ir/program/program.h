// A function spelled out as a straight list of primitive operations on single numbers: calls are
// inlined, vectors split, and loops without an early exit unrolled. It is the form that is run,
// here one point or one interval at a time, and by the CPU back end in batches.
//
// An instruction's value is known by its position. Beside the primitive operations there are:
//
//   CONSTANT  `value`          INPUT, UNIFORM  number `index`
//   TEXTURE   channel `index` of `texture` at (args[0], args[1])
//   CARRY     a loop's variable, which starts as args[0]
//   LOOP      runs up to its END, at position `args[1]`, while args[0] holds, `index` times at most
//   ASSIGN    sets the CARRY at args[0] to args[1], at the end of a trip
//   END       goes back to the LOOP at position `index`
//   PASS      hands args[0] to the next QUERY
//   QUERY     asks query `index` where args[0] holds
//   RESULT    number `index` of the answer to the QUERY at args[0]
#pragma once

#include "ir/function.h"

typedef struct {
    Op op;
    int args[3]; // -1 where there is none.
    int index;
    bool is_boolean;
    union {
        double value;
        const Texture *texture;
    };
} Instruction;

// Inputs and results are the function's, in order, with each vector as its elements.
typedef struct {
    const Instruction *code;
    const int *results;
    int length, input_count, result_count;
} Program;

enum { PROGRAM_ALL_RESULTS = 0 };

// `wanted` has bit i set for each result i of the function that the program should give.
const Program *program_new(Arena *arena, const Function *function, uint32_t wanted);

// A program with no inputs, for nodes that do not vary with the point.
const Program *program_of_nodes(Arena *arena, const Node *const *nodes, int count);

// The plain evaluators, for programs without queries. `values` is room for `length` items, and is
// left holding each instruction's value. A boolean interval is [0, 0], [1, 1] or [0, 1].
void program_run(const Program *program, const float *uniforms, const double *inputs,
                 double *values, double *results);
void program_run_intervals(const Program *program, const float *uniforms, const Interval *inputs,
                           Interval *values, Interval *results);
