// Keeps the structure of a script in its formulas: a call stays a call, and a loop a loop. Both
// flatten nested lists into a row of nodes, and rebuild them afterwards.
#pragma once

#include "script/eval/eval.h"

// Runs the body of the function whose parameters have just been bound, and leaves a call in the
// formula if that is worth it.
Value trace_call(Eval *eval);

// The values that a loop carries from trip to trip.
typedef struct {
    NodeList inputs, starts; // The trip and the entry come first.
    double cost;             // Once it has ended: the operations that count towards a loop's limit.
} Carry;

// Begins a loop that is entered where `enter` holds, and gives the trip's number, from 0.
Value carry_begin(Eval *eval, Carry *carry, const Node *enter, const char *trip_name);

// Carries a value that starts as `start`, and gives what stands for it within a trip. Parts that
// are not numbers or booleans cannot change.
Value carry_add(Eval *eval, Carry *carry, Value start, const char *name);

// Ends the loop. `inside` is a list of all that `carry_add` gave, and `next` the same at the end of
// a trip. The result is the same after the loop.
Value carry_end(Eval *eval, Carry *carry, int trips, const Node *goes_on, Value inside, Value next);

// Zeros in the form of `model`, to start a value that only a trip gives.
Value carry_blank(Eval *eval, Value model);

// Of two forms of one value, takes the parts that vary with the point from `rerolled`.
Value carry_merge(Eval *eval, Value unrolled, Value rerolled);

// The built-ins `_when` and `_fold`.
BuiltinFunction trace_when, trace_fold;
