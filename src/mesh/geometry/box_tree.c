// Each node is split at the middle of its leaves' centres, along their longest side.
#include "mesh/geometry/box_tree.h"

int box_nodes_partition(BoxNode *leaves, int count) {
    Vec low = leaves->low + leaves->high, high = low;
    for (int i = 1; i < count; i++) {
        low = vec_min(low, leaves[i].low + leaves[i].high);
        high = vec_max(high, leaves[i].low + leaves[i].high);
    }
    Vec size = high - low;
    int axis = size[0] > size[1] ? 0 : 1, first_count = 0;
    if (size[2] > size[axis]) axis = 2;
    float middle = (low[axis] + high[axis]) / 2;
    for (int i = 0; i < count; i++) {
        BoxNode leaf = leaves[i];
        leaves[i] = leaves[first_count];
        leaves[first_count] = leaf;
        first_count += leaf.low[axis] + leaf.high[axis] < middle;
    }
    return first_count % count ? first_count : count / 2;
}

static void build(BoxNode *nodes, int at, BoxNode *leaves, int count) {
    if (count == 1) {
        nodes[at] = (BoxNode){leaves->low, leaves->high, leaves->id, at + 1};
        return;
    }
    int first_count = count == 2 ? 1 : box_nodes_partition(leaves, count),
        second = at + 2 * first_count;
    build(nodes, at + 1, leaves, first_count);
    build(nodes, second, leaves + first_count, count - first_count);
    nodes[at] = (BoxNode){vec_min(nodes[at + 1].low, nodes[second].low),
                          vec_max(nodes[at + 1].high, nodes[second].high), -1, at + 2 * count - 1};
}

BoxTree box_tree_new(Arena *arena, BoxNode *leaves, int count) {
    if (count == 0) return (BoxTree){0};
    BoxTree tree = {arena_take(arena, sizeof(BoxNode) * (2 * (size_t)count - 1)), 2 * count - 1};
    build(tree.nodes, 0, leaves, count);
    return tree;
}
