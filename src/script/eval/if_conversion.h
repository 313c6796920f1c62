// If-conversion (Allen et al., "Conversion of Control Dependence to Data Dependence", 1983), for a
// condition on time or the point. Both sides are run from the same state. Each variable, yield and
// exit that either changed then becomes a select between the two.
#pragma once

#include "script/eval/eval.h"

typedef struct {
    Value before, first_side;
} Change;

struct IfConversion {
    IfConversion *outer;
    const Node *condition;
    Span span; // Variables declared from its start on are gone by the join.
    VariableSet changed;
    LIST(Change) changes;
    Exits exits_before, first_exits;
    int first_yield, second_yield;
    bool is_remainder;
};

// Begin, run the side where the condition holds, switch, run the other side, and join.
void if_convert_begin(Eval *eval, IfConversion *conversion, const Node *condition, Span span);
void if_convert_switch(Eval *eval);
void if_convert_join(Eval *eval);

// To be called before a variable is set inside an if-conversion.
void if_convert_note_change(Eval *eval, Variable *variable);

// The rest of a block or a loop. Once control may have left, the rest is the second side of an
// if-conversion whose first side is empty.
struct Remainder {
    Span span;
    int depth;
};

// Whether the next statement or trip can be reached.
bool remainder_proceeds(Eval *eval, Remainder *remainder);
void remainder_close(Eval *eval, const Remainder *remainder);

// Whether a live `continue` is among the reasons why the rest may not be reached.
bool remainder_has_continued(const Eval *eval, const Remainder *remainder);

// Where any of the exits holds, or NULL.
const Node *exits_any(Eval *eval, const Exits *exits);
