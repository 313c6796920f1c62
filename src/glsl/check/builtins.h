// GLSL's own functions, in one table that gives each its signature and its meaning.
#pragma once

#include "glsl/unit.h"
#include "ir/op.h"

typedef enum {
    BY_OPERATION,  // Of formulas.
    BY_OPERATOR,   // Of GLSL, lane by lane.
    BY_FOLDING,    // The lanes of one vector, with an operator.
    BY_SELECTING,  // Lane by lane, as `mix` does with booleans.
    BY_BITS,       // The same bits as another type.
    BY_DEFINITION, // In GLSL.
    BY_PIXELS,     // It needs a texture or the pixel's neighbours, which a formula does not have.
} BuiltinMeaning;

// A signature is a letter for the result, a colon, and a letter for each parameter:
//
//   T        the scalar or vector that the call is about; a scalar spreads to fit it
//   t        the same, but a scalar stays one        o        the same, as `out`
//   F I U B  floats, ints, uints or booleans, as wide as T
//   f i u b  one of those                            2 3 4    that many floats
//   M        any matrix                              m        a square matrix of the size in `size`
//   V        any vector of floats                    X        a matrix, transposed
//   S        a sampler, and then anything            P        what that sampler gives
//   O        ints as wide as T, as `out`             v        nothing
struct GlslBuiltin {
    const char *name, *signature;
    const char *bases; // That T may have, of "biuf". An int that is not among them becomes a float.
    BuiltinMeaning how;
    int op; // An Op or a GlslOperator.
    // The body of the function, whose parameters are a to d. There T is the type of its result,
    // and I and U are ints and uints as wide as `a`.
    const char *definition;
    int size;
};

// Finds the built-in that fits a call best, with the types that it wants and gives. `cost` counts
// the arguments that must change their base, and is -1 if nothing fits.
typedef struct {
    const GlslBuiltin *builtin;
    const GlslType *result, *parameters[4];
    int cost;
} BuiltinMatch;

BuiltinMatch builtin_match(GlslUnit *unit, const Name *name, const GlslExpression *call);
bool builtin_exists(const char *name);

// Whether this parameter is an `out`.
bool builtin_sets(const GlslBuiltin *builtin, int index);
