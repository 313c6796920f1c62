// Turns a `for` over a range, which has been run in part or in whole, into a loop in the formula.
// It is only an attempt: if the body needs its index to be constant, nothing changes.
#pragma once

#include "script/eval/eval.h"

typedef struct {
    const Ast *node;
    const LoopFacts *facts;
    Value range;
    int first;    // The trip that the loop starts at.
    Value *start; // The carried variables before that trip, in scratch memory.
    Value final;  // A list of them after the loop, then of whether it returned, and its result.
} Roll;

Roll roll_new(Eval *eval, const Ast *node, Value range);

// Notes the state before a trip.
void roll_start_at(Eval *eval, Roll *roll, int trip);

// After that trip has been run: puts a loop in its place and in that of the rest.
bool roll_rest(Eval *eval, Roll *roll);

// After all trips have been run: takes whatever varies with the point from a loop instead.
void roll_again(Eval *eval, Roll *roll);
