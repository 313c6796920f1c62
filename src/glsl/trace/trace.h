// Runs GLSL on formulas, as src/script runs a script: constants are worked out on the spot, in
// single precision, and whatever depends on the point or on time is traced into the graph.
#pragma once

#include "glsl/unit.h"
#include "ir/function.h"

// A float, a vector of floats, a boolean or a whole number. See integers.c for the last.
typedef struct {
    const Node *node;
    GlslBase base;
} GlslLeaf;

typedef struct {
    const GlslType *type;
    const GlslLeaf *leaves; // As many as the type says. They never change.
} GlslValue;

typedef struct Tracing Tracing;

Tracing *tracing_new(GlslUnit *unit, Graph *graph);

// A value for a uniform or another global, in place of its own.
typedef struct {
    GlslVariable *variable;
    GlslValue value;
} GlslSetting;

typedef struct {
    GlslFunction *function;
    GlslValue *args; // One for each parameter. Those that are `out` are filled in.
    LIST(GlslSetting) settings;
    GlslValue result;
} GlslCall;

// These fail through the unit, so they must run inside `glsl_try`. Each call starts afresh, with
// the globals as they are when the file's `mainImage` or `main` first gets to that function.
void tracing_call(Tracing *tracing, GlslCall *call);
GlslValue tracing_constant(Tracing *tracing, GlslVariable *variable);

GlslValue tracing_part(Tracing *tracing, GlslValue whole, int index);
GlslValue tracing_compose(Tracing *tracing, const GlslType *type, const GlslValue *parts);

// Between a value of one leaf and a node that holds a plain number, vector or boolean.
GlslValue tracing_import(Tracing *tracing, const GlslType *type, const Node *node);
const Node *tracing_export(Tracing *tracing, GlslValue value);
