// What the passes share: running a program on a *jet* of nodes for each number, such as a value
// with its derivatives. Loops stay loops. Not for use outside this folder.
#pragma once

#include "ir/analysis/patterns.h"
#include "ir/passes/passes.h"

enum { JET_MAX_SIZE = 5 };

typedef struct {
    const Node *at[JET_MAX_SIZE]; // The first is the value itself.
} Jet;

typedef struct Lifter Lifter;

typedef struct {
    int size;
    int may_hold; // Which of a boolean's jet tells whether a loop must go on.
    bool keeps_calls;
    Jet (*fixed)(const Lifter *lifter, const Node *value); // For what the point does not change.
    Jet (*rule)(Lifter *lifter, int position); // For any other operation, texture or call.
} Pass;

struct Lifter {
    Graph *graph;
    Arena *arena;
    const Pass *pass;
    Patterns patterns;
    Jet *jets; // For each instruction.
    Jet notes; // Numbers that the rules keep up as they go. NULL where there is none.
    NodeList inputs;
};

// `point` has a jet for each number of the point.
Jet lift(Graph *graph, const Pass *pass, PassInput input, const Jet *point, Jet *notes);

static inline const Instruction *lifted_at(const Lifter *lifter, int position) {
    return &lifter->patterns.program->code[position];
}

// The jet of an instruction's argument, or of a CALL's.
const Jet *lifted_argument(const Lifter *lifter, int position, int index);

// An instruction on the values of its arguments alone.
const Node *lifted_value(const Lifter *lifter, int position);

// Calls a function of the same inputs as the CALL at a position, on the values of its arguments.
const Node *lifted_call(const Lifter *lifter, int position, const Function *function);

// The value and the gradient of a function with a slope bound, as a function of the same inputs.
const Function *gradient_function(Graph *graph, const Function *function);

// Short forms for rules, which have a `graph` at hand.
#define NUM(value) ir_number(graph, value)
#define OP1(op, a) ir_op(graph, OP_##op, a, NULL, NULL)
#define OP2(op, a, b) ir_op(graph, OP_##op, a, b, NULL)
#define OP3(op, a, b, c) ir_op(graph, OP_##op, a, b, c)

// Stands for a slope or a value with no bound. Two of them multiply to a finite float.
#define VAST 1e15
