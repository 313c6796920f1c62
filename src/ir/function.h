// Functions, calls and loops in formulas.
//
// Code is traced on variables, and the trace is then closed into a function. Whatever it used from
// outside is *captured*: it becomes a further input, and the closure lists the values. Constants
// that are not literal are captured too, so that code traced twice with other numbers gives the
// very same function. That is how ten thousand boxes come to share one kernel.
#pragma once

#include <stdio.h>

#include "ir/graph.h"
#include "ir/word.h"

// What is known of a function of a point, beyond what its operations show. It holds for any values
// of the other inputs.
typedef struct {
    double slope;     // The most that it changes over one unit of length.
    double curvature; // Likewise for its slope, strictly inside `range`; 0 if it has creases.
    Interval range;
} SlopeBound;

struct Function {
    const char *name;
    int input_count, result_count;
    const Node *const *inputs; // OP_INPUT nodes, which are shared between functions.
    const char *const *input_names;
    const Node *const *results;
    uint8_t varies; // Through uniforms and queries in the body.
    double size;    // Its operations, with calls spelled out and each trip of a loop counted.
    const SlopeBound *bound; // For its one result, as a function of its first input; or NULL.
    WordOp word_op;          // What it works out, if it is an operation on words.
};

// A function with values for its last inputs.
typedef struct {
    const Function *function;
    const Node *const *captured;
    int captured_count;
} Closure;

typedef enum {
    CAPTURE_NOTHING,  // The results depend on no variable but the inputs.
    CAPTURE_OLDER,    // Nodes made before the first input: the body keeps the work traced in it.
    CAPTURE_OPERANDS, // Each largest piece that does not depend on an input, as numbers only.
} Capture;

// A new unknown to trace on.
const Node *ir_variable(Graph *graph, int width, bool is_boolean, const char *name);

// A new node that equals `value`, and can serve as an input. A trace on aliases is right whether
// or not it is closed into a function afterwards.
const Node *ir_alias(Graph *graph, const Node *value, const char *name);

// Closes a trace. The inputs are variables or aliases. Equal functions are shared.
Closure ir_close(Graph *graph, const char *name, Capture kind, const Node *const *inputs,
                 int input_count, const Node *const *results, int result_count);

// The same function with a bound that the passes may rely on, in place of its operations.
Closure ir_bound_slope(Graph *graph, Closure closure, SlopeBound bound);

// The same function, marked as an operation on words.
Closure ir_mark_word_op(Graph *graph, Closure closure, WordOp op);

// Calls a closure, with values for the inputs that it did not capture.
const Node *ir_call(Graph *graph, Closure closure, const Node *const *args);

// The same without a call: traces the body again on the arguments.
void ir_inline(Graph *graph, Closure closure, const Node *const *args, const Node **results);

// The node that does to these arguments what `node` does to its own.
const Node *ir_remake(Graph *graph, const Node *node, const Node *const *args);

// Traces the roots again with each of `from` replaced by its partner in `to`.
void ir_substitute(Graph *graph, const Node *const *from, const Node *const *to, int count,
                   const Node **roots, int root_count);

// A loop of at most `trips`. The body is (trip, state...) -> (go on, state...), with the trip
// counted from 0. `start` is (enter, state...). Result i of the loop, from 1, is the final state i.
// A loop of one trip is an `if`: nothing in its body is worked out unless it is entered.
const Node *ir_loop(Graph *graph, Closure body, int trips, const Node *const *start);

// One result of a call, loop or query.
const Node *ir_result(Graph *graph, const Node *source, int index);

// The greatest size of any function so far.
double graph_largest(const Graph *graph);

// Prints a function and those it uses, for `--dump`.
void function_print(const Function *function, FILE *stream);
