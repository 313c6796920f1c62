// Copies a scene's formulas into the emitter's own graph, in the form that reads best: a function
// loses the results that nobody uses and the arguments that never change, and the tiniest ones are
// inlined. The scene's graph is only read.
//
// What never changes is only known once every call has been seen. So a shader is written twice: the
// first time is a survey, whose text is thrown away.
#pragma once

#include "scene/scene.h"

typedef struct Tidy Tidy;

// The scene's fixed params become constants.
Tidy *tidy_new(Graph *graph, const Scene *scene);
void tidy_end_survey(Tidy *tidy);

// The results of a function for these arguments, with its body inlined.
const Node **tidy_inline(Tidy *tidy, const Function *function, const Node *const *args);

// The same for a kernel: as a call, if that reads better or if the script gave it a `name`. Results
// that are not `wanted` may be NULL.
const Node **tidy_kernel(Tidy *tidy, const Function *kernel, const char *name,
                         const Node *const *args, const bool *wanted);

// Copies nodes from outside any function.
const Node **tidy_nodes(Tidy *tidy, const Node *const *nodes, int count);

// Copies nodes with `holes` in place of their constants: one for each argument that is a constant,
// in the order of `ir_order`.
const Node **tidy_with_holes(Tidy *tidy, NodeList nodes, const Node *const *inputs,
                             const Node *const *holes);

// From now on, a node that depends on input 0 alone is copied as a call of this function.
void tidy_replace(Tidy *tidy, const Node *node, const Function *function);
