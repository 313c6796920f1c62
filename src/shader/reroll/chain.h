// A *chain* is what an unrolled loop leaves in a formula: *links* that each take the one before.
//
//   start -> link -> link -> link -> top        d = min(d, ...) or so_far = step(so_far, ...)
//             ^       ^       ^
//             +-------+-------+---- shared      such as the point
#pragma once

#include "shader/reroll/form.h"

typedef enum { CHAIN_OF_CALLS, CHAIN_OF_OPERATIONS } ChainKind;

typedef struct {
    const Node *node, *before; // In the formula.
    const Node *body;          // The same on the chain's `variables`.
    uint64_t form;
} Link;

typedef struct {
    LIST(Link) links;
    NodeList shared;    // What most links read.
    NodeList variables; // One for the link before, and one for each that is shared.
} Chain;

typedef LIST(Chain) Chains;

// A zeroed one with its graph is ready. Chains that it finds have the same variables wherever their
// types agree, so their forms can be compared.
typedef struct {
    Graph *graph;
    Map variables, forms;
} ChainFinder;

// Neither looks inside calls.
Chains chains_find(ChainFinder *finder, ChainKind kind, const Node *const *roots, int count);
bool chains_exist(Arena *arena, ChainKind kind, const Node *const *roots, int count);
