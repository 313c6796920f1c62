// `import "model.glsl"`: a GLSL file's functions and constants as names of a script.
#pragma once

#include "glsl/trace/trace.h"
#include "script/eval/eval.h"

// import.c

// Reads the file and adds its names, or reports why not and returns false.
bool glsl_import(Eval *eval, const Source *source, GlslIncluder *include, VariableList *names);

// Calls the overload that fits. A tab's `camera` or `box` must not take the library's away, so if
// none fits and the library has that name, this puts the library's in `callable` and returns false.
bool glsl_import_call(Eval *eval, Callable *callable, const Actual *given, int count,
                      Value *result);

// The function that a call with a block means, which is never one in GLSL.
Callable glsl_import_pass_over(Eval *eval, Callable callable);

// How a script sees a function: its parameters, less those that are only `out`.
AstFunction *glsl_import_signature(Names *names, const GlslFunction *function);

// values.c

// How far a value is from having this type: 0 if it has it, and -1 if it will not do.
int glsl_value_cost(Eval *eval, Value value, const GlslType *type);
GlslValue glsl_value_in(Eval *eval, Tracing *tracing, Value value, const GlslType *type);
Value glsl_value_out(Eval *eval, Tracing *tracing, GlslValue value);
