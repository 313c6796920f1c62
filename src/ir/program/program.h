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
//   WORD      only for tapes: the WordOp `index` on 32 bits, which only another WORD may read. A
//             constant or a shift's count is in `value`. A half is a float below 2^16.
//   CALL      only for analysis: `function`, which has a slope bound, of the `index` PASSes before
//   it
#pragma once

#include "ir/function.h"

// How a value changes as the point moves.
typedef enum __attribute__((packed)) { CHANGES_NEVER, CHANGES_IN_STEPS, CHANGES_FREELY } Changes;

typedef struct {
    Op op;
    int args[3]; // -1 where there is none.
    int index;
    bool is_boolean;
    Changes changes; // Only for analysis.
    union {
        double value;
        const Texture *texture;
        const Function *function;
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

// The same with WORD instructions, which only a tape can run.
const Program *program_for_tape(Arena *arena, const Function *function, uint32_t wanted);

// For analysis: one result of a function whose first `point_width` numbers are the point. With
// `keeps_calls`, a function with a slope bound stays a CALL unless the point also reaches its other
// inputs freely.
const Program *program_for_analysis(Arena *arena, const Function *function, int result,
                                    int point_width, bool keeps_calls);

// A program with no inputs, for nodes that do not vary with the point.
const Program *program_of_nodes(Arena *arena, const Node *const *nodes, int count);

// The plain evaluator, for programs without queries or calls. `values` is room for `length` items,
// and is left holding each instruction's value.
void program_run(const Program *program, const float *uniforms, const double *inputs,
                 double *values, double *results);

// The position to go on after, at a LOOP or an END. `trips` counts the trips of that loop.
int program_jump(const Program *program, int position, bool is_running, double *trips);

// The range of an OP_TEXTURE over a box of places.
Interval program_texel_range(const Instruction *in, const Interval box[3]);

static inline int texel_width(const Instruction *in) {
    return in->texture->polyhedron ? 3 : 2;
}

static inline int program_loop_at(const Program *program, int position) {
    return program->code[position].op == OP_LOOP ? position : program->code[position].index;
}
