// A basic block on its way to machine code: `dataflow.c` turns its steps into values, `schedule.c`
// puts them in order, and `registers.c` writes the loop.
#pragma once

#include "cpu/jit/target.h"

enum { NO_VALUE = -1 };

// The code is a step's, except for two. An OP_INPUT is already at its place, and a CODE_COPY puts
// its argument there.
typedef struct {
    uint8_t code, shift;
    bool varies; // From vector to vector. The others are worked out before the loop.
    int args[3];
    Place place;
    int replaces; // The input whose place a copy takes.
    int uses;
} Value;

typedef struct {
    const Target *target;
    Arena *arena;
    LIST(Value) values; // Each comes after its arguments.
    LIST(int) order;    // Of those that are not inputs.
    int loop_start;     // In the order.
} Dataflow;

Dataflow dataflow_of(Arena *arena, const Target *target, const Step *steps, int count,
                     int slot_count);

void dataflow_schedule(Dataflow *flow);

// Appends a Native. Returns how many slots it needs for the values that it puts aside.
int dataflow_compile(const Dataflow *flow, Code *code);
