// The inside of the tracer.
//
// GLSL has no recursion, so each variable has at most one place at a time: a slot on one stack.
// Under a live condition both sides are run, and the slots that differ become choices. A `break`,
// `continue` or `return` leaves an *exit*, with a copy of the slots. The exit that is really taken
// is the first whose guard holds, and it is merged back where it leads.
#pragma once

#include "glsl/check/builtins.h"
#include "glsl/trace/trace.h"

typedef struct {
    GlslVariable *variable;
    const GlslLeaf *leaves; // NULL if it has no value; `reasons` says why.
} Slot;

typedef struct {
    GlslStatementKind kind;
    const Node *guard;
    const Slot *slots;
} Exit;

// What a failure must put back as it was.
typedef struct {
    int depth;            // Of calls.
    int result_slot;      // Of the running function.
    bool is_dead;         // Control cannot reach the code in hand.
    bool wants_constants; // A loop is tried on a live index, and would rather be unrolled.
    bool is_in_builtin;
    Span span;
} Course;

struct Tracing {
    GlslUnit *unit;
    Arena *arena;
    Arena *scratch; // For copies of the slots, used like a stack.
    Graph *graph;
    const Node *yes, *no;
    Course now;
    LIST(Slot) slots;
    LIST(Exit) exits;
    Map constants, zeros; // By variable or helper, and by type.
    Map setups, reasons;  // By function, and by a variable that was left without a value.
    Map ranges, equals;   // By node: its bounds, and a node that it is known to equal.
    int64_t operations;   // So far.
    int64_t open_ends;    // Live indices and loops with no bound, so far.
    int64_t close_calls;  // Constants that other hardware might have got quite wrong.
};

// In a file that has `tracing` at hand.
#define NUMBER(value) ir_number(tracing->graph, value)
#define OP1(op, a) tracing_op(tracing, op, a, NULL, NULL)
#define OP2(op, a, b) tracing_op(tracing, op, a, b, NULL)
#define OP3(op, a, b, c) tracing_op(tracing, op, a, b, c)

// values.c

// An operation whose constant results are rounded as a shader's are.
const Node *tracing_op(Tracing *tracing, Op op, const Node *a, const Node *b, const Node *c);

// The constant that a node equals if it depends on nothing, and otherwise the node.
const Node *tracing_settle(Tracing *tracing, const Node *node);

GlslLeaf *leaves_new(Tracing *tracing, int count);
GlslLeaf leaf_select(Tracing *tracing, const Node *condition, GlslLeaf a, GlslLeaf b);
GlslLeaf leaf_convert(Tracing *tracing, GlslLeaf leaf, GlslBase base);
const GlslLeaf *leaves_select(Tracing *tracing, const Node *condition, const GlslLeaf *a,
                              const GlslLeaf *b, int count);
GlslValue tracing_leaf(Tracing *tracing, const GlslType *type, GlslLeaf leaf);
GlslValue tracing_zero(Tracing *tracing, const GlslType *type);
GlslValue tracing_with_part(Tracing *tracing, GlslValue whole, int index, GlslValue part);

// Scalar `index` of a vector or matrix, where a scalar stands for all; and a value from those.
GlslLeaf tracing_lane(Tracing *tracing, GlslValue value, int index);
GlslValue tracing_gather(Tracing *tracing, const GlslType *type, const GlslLeaf *lanes);

GlslValue tracing_construct(Tracing *tracing, const GlslType *type, const GlslValue *args,
                            int count);

// ranges.c

// Bounds that hold for each element of a node.
Interval tracing_range(Tracing *tracing, const Node *node);
void tracing_know_range(Tracing *tracing, const Node *node, Interval range);

// integers.c and bits.c

bool integer_is_narrow(GlslLeaf leaf);
Interval integer_range(Tracing *tracing, GlslLeaf leaf);
GlslLeaf integer_constant(Tracing *tracing, GlslBase base, double number);
const Node *integer_halves(Tracing *tracing, GlslLeaf leaf);
GlslLeaf integer_of_halves(Tracing *tracing, GlslBase base, const Node *halves);
const Node *integer_low_bits(Tracing *tracing, const Node *whole, double unit);
const Node *integer_to_float(Tracing *tracing, GlslLeaf leaf);

// The number of this type with the low bits of a float that is whole.
GlslLeaf integer_of_whole(Tracing *tracing, GlslBase base, const Node *whole);

// Arithmetic, or a comparison up to GLSL_EQUAL but for the two `greater`s.
GlslLeaf integer_operate(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b);
GlslLeaf integer_divide(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b);
GlslLeaf bits_operate(Tracing *tracing, GlslOperator op, GlslLeaf a, GlslLeaf b);
GlslLeaf bits_cast(Tracing *tracing, GlslLeaf leaf, GlslBase base);

// A call of an operation on words, whose body is `function`; see ir/word.h.
typedef const Node *HalvesFunction(Tracing *tracing, const Node *a, const Node *b);
GlslLeaf integer_call(Tracing *tracing, WordOp op, HalvesFunction *function, GlslLeaf a,
                      GlslLeaf b);

// operators.c

GlslValue tracing_binary(Tracing *tracing, GlslOperator op, const GlslType *type, GlslValue a,
                         GlslValue b);
GlslValue tracing_unary(Tracing *tracing, GlslOperator op, GlslValue a);
GlslValue tracing_builtin(Tracing *tracing, const GlslExpression *call, const GlslValue *args);

// expressions.c

GlslValue tracing_evaluate(Tracing *tracing, const GlslExpression *expression);
const Node *tracing_condition(Tracing *tracing, const GlslExpression *expression);

// flow.c

void slots_push(Tracing *tracing, GlslVariable *variable, const GlslLeaf *leaves);
void slots_set(Tracing *tracing, GlslVariable *variable, GlslValue value);
const Slot *slots_copy(Tracing *tracing);
void slots_restore(Tracing *tracing, const Slot *slots, int count);

// Runs `side(tracing, context, true)` where the condition holds, and the other side elsewhere.
typedef void Side(Tracing *tracing, void *context, bool holds);
void flow_branch(Tracing *tracing, const Node *condition, Side *side, void *context);

void flow_leave(Tracing *tracing, GlslStatementKind kind, const Node *guard);

// Merges the exits of one kind, from `first` on, and gives where any of them was taken.
const Node *flow_join(Tracing *tracing, GlslStatementKind kind, int first);

// Runs a task, and if it fails puts back the course, the slots and the exits.
bool flow_try(Tracing *tracing, GlslTask *task, void *context);

// statements.c, loops.c, calls.c and globals.c

void tracing_run(Tracing *tracing, const GlslStatement *statement);
void tracing_loop(Tracing *tracing, const GlslStatement *statement);

// Leaves the final values of the `out` parameters in `args`.
GlslValue tracing_invoke(Tracing *tracing, GlslFunction *function, GlslValue *args, Span site);

GlslValue tracing_read(Tracing *tracing, GlslVariable *variable, Span span);
