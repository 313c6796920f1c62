// What C code needs in order to serve scripts: built-in functions, and the last stage of compiling.
//
// A built-in is declared in the library like any other function, with `builtin` for its body:
//
//     /// Moves a shape.
//     fn translate(shape: shape, by: vec3 = [0, 0, 0]) = builtin
//
// So its documentation, named arguments, defaults and types all work in the one usual way. Its C
// function is found by name in the tables below, and is given one value for each parameter, in
// order. A `rest...` parameter is a list, and a list given for a `shape` or `flat` is one group.
#pragma once

#include "script/script.h"
#include "script/values/value.h"

typedef Value BuiltinFunction(Eval *eval, const Value *args);

typedef struct {
    const char *name;
    BuiltinFunction *function;
} Builtin;

// Each ends with a zeroed entry.
extern const Builtin maths_builtins[], core_builtins[], data_builtins[], making_builtins[];
extern const Builtin shape_builtins[], shading_builtins[], text_builtins[], sampled_builtins[];

// The arena lasts as long as the scene, and counts against the script's budget of memory.
Arena *eval_arena(const Eval *eval);
Graph *eval_graph(const Eval *eval);
Scene *eval_scene(const Eval *eval); // It has its graph, and the params declared so far.
const ScriptOptions *eval_options(const Eval *eval);

// A pointer that a built-in keeps for this run of the script, at first NULL. Any address of the
// built-in's own will do as a key.
void **eval_state(Eval *eval, const void *key);

// Counts work against the script's budget, where a step is about ten nanoseconds. It fails once the
// steps or the memory are spent, or the script is cancelled, so call it in any long loop.
void eval_spend(Eval *eval, int64_t steps);

// The innermost call that the user wrote, and no place outside all calls.
Span eval_user_span(const Eval *eval);

// Reports an error at `eval_user_span`, with the calls that led there, and abandons the statement
// by a long jump. So hold nothing but arena memory across any function here that takes an `Eval`.
// The message's second and further lines become notes.
_Noreturn void eval_fail(Eval *eval, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void eval_fail_at(Eval *eval, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void eval_warn_at(Eval *eval, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
Diagnostics *eval_diagnostics(Eval *eval);

// Each of these gives a value in the form that C wants, or fails with "`what` must be …". Those
// that give plain numbers take the present values of params, which makes those params fixed, and
// refuse what depends on time or the point.
double expect_number(Eval *eval, Value value, const char *what);
int expect_integer(Eval *eval, Value value, int min, int max, const char *what);
bool expect_boolean(Eval *eval, Value value, const char *what);
void expect_numbers(Eval *eval, Value value, int count, double *numbers, const char *what);
const char *expect_string(Eval *eval, Value value, const char *what);
Value expect_function(Eval *eval, Value value, const char *what);
const Shape *expect_shape(Eval *eval, Value value, const char *what); // A list gives a group.
// A live or constant node of this width. With `spread`, one number will do for a vector.
const Node *expect_node(Eval *eval, Value value, int width, bool spread, const char *what);

// The shapes in a value, which is a shape or lists of them to any depth.
typedef LIST(const Shape *) ShapeList;
ShapeList expect_shapes(Eval *eval, Value value, const char *what);

// Calls a function with positional arguments, and leaves no call in the formula. To trace one,
// pass `value_of_node` of a `ir_variable`, and close over `expect_node` of the result.
Value eval_call(Eval *eval, Value function, const Value *args, int count);

// The position of a function's parameter, which must exist.
int eval_parameter(Value function, const char *name);

Value eval_record(Eval *eval, const char *const *names, const Value *values, int count);

// The library's own function or value of this name, which must exist.
Value eval_library(Eval *eval, const char *name);

// The path of a regular file that the innermost user's call names, beside that call's script. It is
// added to the script's `files` whether or not it is there; if it is not, this fails.
const char *eval_find_file(Eval *eval, const char *name);

// The uniforms as they stand: the options' time, and the params declared so far. They are for
// `ir_evaluate`, and reading them fixes no param.
const float *eval_uniforms(const Eval *eval);

// How often GLSL functions have been called on the point.
int64_t eval_imported_calls(const Eval *eval);

// What the evaluator asks of builtins/shapes.

// Several yields, or a list, as one shape. There may be none.
const Shape *shape_hook_group(Eval *eval, const Shape *const *members, int count);
// `a` where a live boolean holds, otherwise `b`. One of them may be NULL, for nothing.
const Shape *shape_hook_select(Eval *eval, const Node *condition, const Shape *a, const Shape *b);
// Whether it will do for a parameter of type `flat`.
bool shape_hook_is_flat(const Shape *shape);
// "a shape", "a flat shape", "a light" or "a setting".
const char *shape_hook_describe(const Shape *shape);

// What the evaluator asks of builtins/shading: to finish a scene that has its graph and params,
// from what the script yielded. `whole` is the start of the script, for errors with no other place.
// Afterwards the evaluator sets `uniform_count` and each param's `is_fixed`.
void shading_hook_finish(Eval *eval, Scene *scene, ShapeList yields, Span whole);
