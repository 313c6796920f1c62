// A bounding volume hierarchy, to find the boxes that overlap another.
#pragma once

#include <stdbool.h>

#include "base/list.h"
#include "base/math/vec.h"

typedef struct {
    Vec low, high;
    int id;   // The caller's, in a leaf; otherwise -1.
    int skip; // The node after everything below this one.
} BoxNode;

typedef LIST(BoxNode) BoxNodes;

// Nodes lie in depth-first order.
typedef struct {
    BoxNode *nodes;
    int count;
} BoxTree;

typedef int VecMask __attribute__((vector_size(16)));

static inline bool vec_any(VecMask mask) {
    typedef long long Halves __attribute__((vector_size(16)));
    return (((Halves)mask)[0] | ((Halves)mask)[1]) != 0;
}

static inline Vec vec_min(Vec a, Vec b) {
    VecMask is_less = a < b;
    return (Vec)(((VecMask)a & is_less) | ((VecMask)b & ~is_less));
}

static inline Vec vec_max(Vec a, Vec b) {
    return -vec_min(-a, -b);
}

static inline BoxNode box_node_around(Vec a, Vec b, Vec c, int id) {
    return (BoxNode){vec_min(vec_min(a, b), c), vec_max(vec_max(a, b), c), id};
}

static inline BoxNode box_node_grown(BoxNode box, float by) {
    return (BoxNode){box.low - by, box.high + by, box.id};
}

static inline bool box_nodes_overlap(const BoxNode *a, const BoxNode *b) {
    return !vec_any((a->low > b->high) | (a->high < b->low));
}

// Moves the boxes on one side of their middle to the front, and gives their number. Neither side is
// empty.
int box_nodes_partition(BoxNode *leaves, int count);

// The leaves are put in another order.
BoxTree box_tree_new(Arena *arena, BoxNode *leaves, int count);

// The first leaf from node `at` on that overlaps the box, or `tree->count`.
static inline int box_tree_next(const BoxTree *tree, const BoxNode *box, int at) {
    while (at < tree->count) {
        const BoxNode *node = &tree->nodes[at];
        if (!box_nodes_overlap(node, box))
            at = node->skip;
        else if (node->id >= 0)
            break;
        else
            at++;
    }
    return at;
}

// Whether any leaf overlaps the box between two points.
static inline bool box_tree_touches(const BoxTree *tree, Vec from, Vec to) {
    if (tree->count == 0) return false;
    BoxNode box = box_node_around(from, to, to, 0);
    return box_tree_next(tree, &box, 0) < tree->count;
}

#define BOX_TREE_EACH(at, tree, box)                                                               \
    for (int at = box_tree_next(tree, box, 0); (at) < (tree)->count;                               \
         (at) = box_tree_next(tree, box, (at) + 1))
