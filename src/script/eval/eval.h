// The inside of the evaluator. It walks the resolved tree once. Constants are worked out on the
// spot, and whatever is live is traced into the formula graph. An error is a long jump, which is
// safe because all memory lies in arenas and the heap.
#pragma once

#include <setjmp.h>

#include "script/resolve/resolve.h"
#include "script/resolve/suggest.h"
#include "script/script_limits.h"
#include "script/values/heap.h"

// How far from a whole number a count or an index may be, and still be taken for it.
#define ROUNDING_ERROR 1e-9

#define ADVICE_ON_MINUS                                                                            \
    "\nto carry a sum over to this line, put the `-` at the end of the one before"

// A step is the work of one small expression. Making a node or printing takes longer.
enum { STEPS_FOR_A_NODE = 10, STEPS_FOR_A_LINE = 300 };

typedef struct IfConversion IfConversion;
typedef struct Remainder Remainder;

// The conditions under which the running code has been left. Each is a boolean node, or NULL.
typedef struct {
    const Node *broke, *continued, *returned;
    Value result; // Valid where `returned` holds.
} Exits;

// One run of a function or a file.
typedef struct Activation {
    struct Activation *caller;
    Code *code;
    Value *slots;
    const Value *captured;
    Span site, user_site;     // Its call, and the innermost call that the user wrote.
    IfConversion *conversion; // The innermost live condition around the running code.
    Exits exits;
    int first_yield;
    bool has_begun; // Its arguments were accepted.
    bool has_lent;  // A call that is being prepared has borrowed a list, which must not change.
} Activation;

typedef struct {
    Value value;
    const Ast *statement;
} Yield;

// An argument, with where it was written and its name, if it has one.
typedef struct {
    Value value;
    Span span;
    const Identifier *label;
} Actual;

// The part of the evaluator that is restored after an error.
typedef struct {
    Activation *activation;
    Span span; // Of the operation in hand.
    jmp_buf *handler;
    int call_depth, traced_depth;
    bool is_speculative;   // Errors are silent, since there is another way to try.
    bool is_on_other_side; // The side of a condition that the params do not take is running.
    bool wants_constants;  // A loop is tried on a live index, and would rather be unrolled.
    bool is_first_trace;   // A call around this one will be traced again, to keep its signature.
    bool fixes_params;     // A long loop is running, in which params are read as constants.
    const Code *generic;   // The innermost function that is traced with unknowns for constants.
} EvalState;

typedef struct {
    const char *text;
    Variable *variable;
    bool is_users; // A script has declared it somewhere.
} Binding;

struct Eval {
    EvalState now;
    int64_t fuel, steps; // Steps left until the budget is checked, and steps so far.
    int64_t operations, point_operations, shapes_made; // So far.
    int64_t repeated_operations;                       // Those on the point or on time.
    int64_t imported_calls;                            // Of GLSL functions, on the point.
    int64_t fragile_constants; // How many so far lay within rounding error of a discontinuity.
    bool is_stopped;           // A budget is spent, and nothing more may run.
    const char *stack_start;
    Arena *arena;
    Arena *scratch; // For slots and arguments, used like a stack.
    Heap *heap;
    Graph *graph;
    const Node *yes, *no;
    Scene *scene;
    Script *script;
    const ScriptOptions *options;
    Names names;
    LIST(Binding) bindings; // By the id of a name.
    LIST(Yield) yields;     // Each block's lie above those of the blocks around it.
    LIST(float) uniforms;
    Map states, modules, known_files, params;
    Map present, fixed; // By node: its present value, and whether its params are fixed.

    double warned_angle; // The latest that drew a warning.
    Variable unknown;    // Stands for each name that could not be resolved.
};

// context.c

typedef void EvalTask(Eval *eval, void *context);

// Each runs a task, and returns false if it failed. `eval_speculate` reports no error.
bool eval_try(Eval *eval, EvalTask *task, void *context);
bool eval_speculate(Eval *eval, EvalTask *task, void *context);

// While the library's code runs, the function of it that the user called. Otherwise NULL.
const Code *eval_library_callee(const Eval *eval);

// Gives up the task in hand, with no message.
_Noreturn void eval_abandon(Eval *eval);

// Reports an error and goes on. Lines after the first become notes.
void eval_report(Eval *eval, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

_Noreturn void eval_refuse_operations(Eval *eval);
void eval_check_budget(Eval *eval);
void eval_check_stack(Eval *eval);

static inline void eval_step(Eval *eval) {
    if (--eval->fuel < 0) eval_check_budget(eval);
}

// Begins a run of `code`, with room for its slots; and ends it.
void activation_enter(Eval *eval, Activation *activation, Code *code, const Value *captured);
void activation_leave(Eval *eval);

// values/value.c and values/describe.c

// Room for a list's items, and the list once they are filled in.
Value *list_items(Eval *eval, int64_t count);
Value list_of(Eval *eval, const Value *items, int count);
Value list_like(Eval *eval, Value model, const Value *items); // A record or matrix stays one.
Value list_range(Eval *eval, double from, double step, int64_t count);
Value list_join(Eval *eval, Value list, Value more);

// The depth and flags that one item alone gives its list. `list_update_item` takes those of an item
// that has since been replaced in place.
ValueList list_summary(const ValueList *list, int index);
void list_update_item(Eval *eval, ValueList *list, int index, const ValueList *of_old_item);

// A list that has an owner may change in place, so whoever reads it only borrows it. To keep the
// value, or put it in another, share it: its owner then copies it before the next change.
static inline Value value_share(Value value) {
    if (value.kind == VALUE_LIST && value.list->owner) ((ValueList *)value.list)->owner = NULL;
    return value;
}

// Both borrow. The second gives the item the flags and the name of its list.
static inline Value list_item(const ValueList *list, int index) {
    return list->items ? list->items[index] : value_number(list->start + index * list->step);
}
Value value_borrow_item(Eval *eval, Value list, int index);

// Equal constants, or the very same list, function, shape or node.
bool value_is_same(Value a, Value b);

// Whether it is a shape, nothing, or lists of those.
bool value_holds_shapes(Eval *eval, Value value);

// The items of a list as `print` shows them.
Value value_text(Eval *eval, Value list, const char *separator);

// A value that arrives through a variable is no literal: it may differ on the next run.
static inline Value value_passed(Value value, const Name *name) {
    value.is_literal = false;
    value.name = (uint32_t)name->id + 1;
    return value;
}

// values/string.c

Value string_of_bytes(Eval *eval, const char *bytes, size_t size); // Copies them.
const char *string_text(Eval *eval, Value value);
int string_length(Value string);
bool string_equals(Value a, Value b);
Value string_join(Eval *eval, Value string, Value more);
Value string_slice(Eval *eval, Value value, int first, int end); // By characters.

// The number of items or characters, or -1.
static inline int value_length(Value value) {
    return value.kind == VALUE_STRING ? string_length(value) : value_count(value);
}

// values/record.c

Value record_of(Eval *eval, const Name *const *fields, const Value *items, int count);
const Name *record_key(Eval *eval, Value string);

// The position of a field. If there is none, the first gives -1 and the second fails.
int record_find(Eval *eval, Value record, const Name *name);
int record_field(Eval *eval, Value record, const Name *name);

// If both are records, these put the value's fields in the model's order. If the fields differ, the
// first returns false and the second fails.
bool record_reorder(Eval *eval, Value model, Value *value);
Value record_paired(Eval *eval, Value model, Value value);

// values/expect.c

// `expect_shapes`, adding to a list.
void expect_more_shapes(Eval *eval, Value value, const char *what, ShapeList *shapes);

// values/arithmetic.c

// An elementwise operation on numbers or lists of them. `what` names it in messages.
Value arithmetic_apply(Eval *eval, Op op, const Value *args, const char *what);
Value arithmetic_pair(Eval *eval, Op op, Value a, Value b, const char *what);
Value arithmetic_operator(Eval *eval, Operator op, Value a, Value b);
Value arithmetic_dot(Eval *eval, Value a, Value b);

// Counts a fragile constant if these arguments are close to a discontinuity of the operation.
void arithmetic_check_fragile(Eval *eval, Op op, double a, double b);

// An operation up to OP_CROSS on values that `value_to_node` takes.
Value arithmetic_trace(Eval *eval, Op op, const Value *args);

// values/logic.c

Value logic_compare(Eval *eval, Operator op, Value a, Value b);
Value logic_not(Eval *eval, Value value);

// `a` where a live condition holds, and otherwise `b`.
Value logic_select(Eval *eval, const Node *condition, Value a, Value b);

// Works out a condition, which must be a boolean, live or not.
Value logic_boolean(Eval *eval, const Ast *node);

// values/access.c

// These borrow the part.
Value access_index(Eval *eval, Value list, Value index);
Value access_member(Eval *eval, Value value, const Name *name);

// A copy of the whole with one part replaced.
Value access_with_index(Eval *eval, Value list, Value index, Value item);
Value access_with_member(Eval *eval, Value value, const Name *name, Value part);

// Which item of a list an index or else a member stands for, or -1 if that is not one fixed item.
int access_position(Eval *eval, Value list, const Value *index, const Name *member);

// Replaces the part that a path of positions leads to. Each list on the way is copied only if it
// is not yet owned by the place that holds it. Shorter lists are not worth owning.
enum { MIN_ITEMS_SET_IN_PLACE = 32 };
void access_set_in_place(Eval *eval, Value *place, const int *path, int length, Value part);

// params.c and present.c

void params_reserve_names(Eval *eval, const Ast *main_file); // Before its imports are run.
Value params_declare(Eval *eval, const Declaration *declaration);
void params_check_defines(Eval *eval); // That each -D named a param.

// A value that depends on params alone, at their present values; any other is left as it is.
// `params_fix` also marks those params as fixed, and `params_fix_all` also looks into lists.
Value params_peek(Eval *eval, Value value);
Value params_fix(Eval *eval, Value value);
Value params_fix_all(Eval *eval, Value value);

// variables.c

// Where the running code finds a variable that is no fn.
Value *variable_place(Eval *eval, Variable *variable);
Value variable_read(Eval *eval, Variable *variable, Span span);
// The same without sharing; see `value_share`.
Value variable_borrow(Eval *eval, Variable *variable, Span span);
void variable_write(Eval *eval, Variable *variable, Value value);

// The present values of what a function captures.
const Value *variable_capture(Eval *eval, Code *code);
Value variable_closure(Eval *eval, Code *code);

// expression.c, statement.c and loop.c

Value expression_run(Eval *eval, const Ast *node);
Value expression_borrow(Eval *eval, const Ast *node); // The same without sharing.
void statement_run(Eval *eval, const Ast *node);
void statement_run_block(Eval *eval, const Ast *block,
                         Remainder *remainder); // Leaves the remainder open.
void loop_run_for(Eval *eval, const Ast *node);
void loop_run_while(Eval *eval, const Ast *node);

// Takes the yields from `first` on, as a list.
Value statement_take_yields(Eval *eval, int first);

// call.c and arguments.c

// Sets the parameters of the activation that has just begun. Named arguments come last.
void arguments_bind(Eval *eval, const Actual *given, int count);

Value call_value(Eval *eval, Value function, const Suffix *suffix, Span span);

// `name(…)`, or with a receiver `receiver.name(…)`.
Value call_name(Eval *eval, const Identifier *name, const Suffix *suffix, const Actual *receiver);

// Runs the body of the function whose parameters have just been bound.
Value call_body(Eval *eval);

// builtins/core.c

BuiltinFunction core_len;

// library.c and module.c

void library_index(Eval *eval);
void library_load(Eval *eval, Variable *variable);

// Runs the script that the options name, and gives its scene.
ShapeList module_run_main(Eval *eval, Span *whole);

// resolve/suggest.c

// A line that asks "did you mean …?", to append to a message; or "".
const char *suggestion_line(Eval *eval, const Suggestion *suggestion);
