// What the built-ins that make shapes share: reading their arguments, and tracing their functions.
#pragma once

#include "scene/shapes/shape.h"
#include "script/builtins/builtin.h"

// What it costs to lower one shape, in the steps of the script's budget.
enum { STEPS_PER_SHAPE = 100 };

BuiltinFunction shape_builtin_primitive, shape_builtin_exact, shape_builtin_solved,
    shape_builtin_smooth, shape_builtin_plane;
BuiltinFunction shape_builtin_deform, shape_builtin_repeat;
BuiltinFunction shape_builtin_translate, shape_builtin_rotate, shape_builtin_scale;
BuiltinFunction shape_builtin_move, shape_builtin_transform;
BuiltinFunction shape_builtin_combine, shape_builtin_join;

SceneBuilder *scene_builder_of(Eval *eval);

// A shape as a value, unless it is past a limit.
Value shape_value(Eval *eval, const Shape *shape);

bool shape_is_flat(const Shape *shape);

Operand expect_operand(Eval *eval, Value value, const char *what);

// Two or three numbers; after two, the third is a constant 0. Gives how many there were.
int expect_operands(Eval *eval, Value value, Operand operands[3], const char *what);

// One number for each of three axes, which are all the same if one is given.
int expect_spread_operands(Eval *eval, Value value, Operand operands[3], const char *what);

// A positive number, or 0 for one that is not known, which `none` gives too.
Operand expect_lipschitz(Eval *eval, Value value);

// For readable shaders: the name of a function's parameter, or NULL.
const char *shape_parameter_name(Value function, int index);

// Calls a function with as many of the variables as it takes.
Value shape_call(Eval *eval, Value function, const Node *const *inputs, int count,
                 const char *what);

// The closure of a function of these variables, which must give a number or vector of this width.
Closure shape_trace(Eval *eval, Value function, const Node *const *inputs, int count, int width,
                    const char *what);

// The same, for the value that `shape_call` gave.
Closure shape_close(Eval *eval, Value function, Value value, const Node *const *inputs, int count,
                    int width, const char *what);

// Gives a closure values for the last `count` of the inputs that it did not capture.
Closure shape_bind(Eval *eval, Closure closure, const Node *const *values, int count);

// Warns if none of the scene's shapes has any points, planes aside.
void shape_check_instances(Eval *eval, const Scene *scene);
