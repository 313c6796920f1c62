// Loop rerolling: turns a `for` over a range, unrolled in part or in whole, back into a loop in the
// formula. If the body needs its index to be constant, nothing changes.
#pragma once

#include "script/eval/eval.h"

typedef struct {
    const Ast *node;
    const LoopFacts *facts;
    Value range;
    int first;    // The trip that the loop starts at.
    Value *start; // The carried variables before that trip, in scratch memory.
    Value final;  // A list of them after the loop, then of whether it returned, and its result.
} Reroll;

Reroll reroll_new(Eval *eval, const Ast *node, Value range);

// Notes the state before a trip.
void reroll_start_at(Eval *eval, Reroll *reroll, int trip);

// Tries to fill in `final`, and leaves the variables and exits as they were.
bool reroll_try(Eval *eval, Reroll *reroll);

// Stops the script if one of its loops does too much work on the point or on time.
void reroll_check_cost(Eval *eval, const Ast *loop, double cost);

// After that trip has been run: puts a loop in its place and in that of the rest.
bool reroll_rest(Eval *eval, Reroll *reroll);

// After all trips have been run: takes whatever varies with the point from a loop instead.
void reroll_whole(Eval *eval, Reroll *reroll);
