// Copies a scene's formulas into the emitter's graph, without unused results and constant
// arguments, and with the smallest functions inlined. The scene's graph is only read.
//
// What never changes is only known once every call has been seen. So a shader is written twice, and
// the text of the first pass is thrown away.
#pragma once

#include "scene/scene.h"

typedef struct Specializer Specializer;

// The scene's fixed params become constants.
Specializer *specializer_new(Graph *graph, const Scene *scene);
void specializer_end_first_pass(Specializer *spec);

// The results of a function for these arguments, with its body inlined.
const Node **specialize_inline(Specializer *spec, const Function *function,
                               const Node *const *args);

// The same for a kernel: as a call, if that reads better or if the script gave it a `name`. Results
// that are not `wanted` may be NULL.
const Node **specialize_kernel(Specializer *spec, const Function *kernel, const char *name,
                               const Node *const *args, const bool *wanted);

// Copies nodes from outside any function.
const Node **specialize_nodes(Specializer *spec, const Node *const *nodes, int count);

// Copies nodes with `holes` in place of their constants: one for each argument that is a constant,
// in the order of `ir_order`.
const Node **specialize_with_holes(Specializer *spec, NodeList nodes, const Node *const *inputs,
                                   const Node *const *holes);

// From now on, a node that depends on input 0 alone is copied as a call of this function.
void specialize_replace(Specializer *spec, const Node *node, const Function *function);
