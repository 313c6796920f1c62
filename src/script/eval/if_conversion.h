// Code under a condition that depends on time or the point. Both sides are run, each from the same
// start, and then whatever either changed is set to a choice between the two: variables, yields,
// and whether control has left by `break`, `continue` or `return`.
#pragma once

#include "script/eval/eval.h"

typedef struct {
    Value before, first_side;
} Change;

struct Fork {
    Fork *outer;
    const Node *condition;
    Span span; // Variables declared from its start on are gone by the join.
    VariableSet changed;
    LIST(Change) changes;
    Exits exits_before, first_exits;
    int first_yield, second_yield;
    bool is_sequel;
};

// Begin, run the side where the condition holds, switch, run the other side, and join.
void fork_begin(Eval *eval, Fork *fork, const Node *condition, Span span);
void fork_switch(Eval *eval);
void fork_join(Eval *eval);

// To be called before a variable is set inside a fork.
void fork_note_change(Eval *eval, Variable *variable);

// The rest of a block or a loop. Once control may have left, the rest is the second side of a fork
// whose first side is empty.
struct Sequel {
    Span span;
    int fork_count;
};

// Whether there is any need to run the next statement or trip.
bool sequel_proceeds(Eval *eval, Sequel *sequel);
void sequel_close(Eval *eval, const Sequel *sequel);

// Whether a live `continue` is among the reasons why the rest may not be reached.
bool sequel_has_continued(const Eval *eval, const Sequel *sequel);

// Where any of the exits holds, or NULL.
const Node *exits_any(Eval *eval, const Exits *exits);
