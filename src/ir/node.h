// How the files of this folder make and walk nodes. Not for use outside it.
#pragma once

#include "base/map.h"
#include "ir/function.h"

struct Graph {
    Arena *arena;
    Arena *scratch; // Temporary memory, used like a stack.
    Map nodes, functions;
    Map gradients; // Of functions with a slope bound; see passes/gradient.c.
    uint32_t size;
    double largest;
};

// The node like `model` with these arguments, shared with an equal one if there is one. What it
// varies with is added to from its arguments.
const Node *node_share(Graph *graph, const Node *model, const Node *const *args, int count);

// The same, but never shared.
const Node *node_new(Graph *graph, const Node *model, const Node *const *args, int count);

// Nodes with their arguments first, and the place of each.
typedef struct {
    NodeList nodes;
    Map places;
} NodeOrder;

// A node whose id is below `oldest` is listed, but its arguments are not.
NodeOrder node_order(Arena *arena, const Node *const *roots, int count, uint32_t oldest);

// -1 for a node that is not listed.
int node_place(const NodeOrder *order, const Node *node);
