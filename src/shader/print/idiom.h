// Rewrites that keep a value and make it read as a person would write it.
#pragma once

#include "ir/function.h"

// Like `ir_remake`.
const Node *idiom_remake(Graph *graph, const Node *node, const Node *const *args);

const Node *idiom_dot(Graph *graph, const Node *a, const Node *b);
