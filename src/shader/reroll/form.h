// The *form* of a formula is all of it but its numbers. Formulas of one form can share their code.
#pragma once

#include "base/map.h"
#include "ir/function.h"

// A hash of what one node does, whatever its arguments.
uint64_t form_of_node(const Node *node);

// A hash of the whole form. `known` remembers those of nodes, for the next call.
uint64_t form_of(Arena *arena, Map *known, const Node *root);

// One formula that stands for several of one form, with a variable for each number that differs.
typedef struct {
    const Node **roots;
    NodeList holes;
    LIST(const double *) columns; // For each hole, its number in each of the formulas.
} Generalization;

// Formula i has the `root_count` roots from `roots[i * root_count]` on.
Generalization form_generalize(Graph *graph, const Node *const *roots, int root_count, int count);
