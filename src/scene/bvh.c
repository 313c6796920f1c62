// A BVH, built from the top. Each node is split across the longest side of its
// leaves' centres, where the surface area heuristic, summed over a few bins, is least.
#include "scene/bvh.h"

enum {
    BINS = 12,
    // A split is chosen by about this many of the leaves. Fewer than four are cut in the middle.
    SAMPLED_LEAVES = 64,
    MIN_WEIGHED_LEAVES = 4,
    // Below this depth nodes are halved by count, so that no scene makes the tree deep.
    MAX_UNEVEN_DEPTH = 24,
};

static double area(const Box *box) {
    double x = box->high[0] - box->low[0], y = box->high[1] - box->low[1];
    double z = box->high[2] - box->low[2];
    return x * y + y * z + z * x;
}

static float centre(const BvhNode *leaf, int axis) {
    return (leaf->box.low[axis] + leaf->box.high[axis]) / 2;
}

typedef struct {
    int axis;
    float start, density;
} Binning;

static Binning choose_binning(const BvhNode *leaves, int count) {
    Box centres = box_of_nothing();
    for (int i = 0, stride = 1 + count / SAMPLED_LEAVES; i < count; i += stride) {
        float point[] = {centre(&leaves[i], 0), centre(&leaves[i], 1), centre(&leaves[i], 2)};
        box_add_point(&centres, vec_load(point));
    }
    int axis = 0;
    for (int i = 1; i < 3; i++)
        if (centres.high[i] - centres.low[i] > centres.high[axis] - centres.low[axis]) axis = i;
    float length = centres.high[axis] - centres.low[axis];
    return (Binning){axis, centres.low[axis], length > 0 ? BINS / length : 0};
}

static int bin_of(Binning binning, const BvhNode *leaf) {
    float place = (centre(leaf, binning.axis) - binning.start) * binning.density;
    return place >= BINS ? BINS - 1 : place > 0 ? (int)place : 0;
}

// The first bin of the second child.
static int cheapest_border(const BvhNode *leaves, int count, Binning binning) {
    Box boxes[BINS], side = box_of_nothing();
    int counts[BINS] = {0}, side_count = 0, best = BINS / 2;
    double costs[BINS], least = INFINITY;
    for (int i = 0; i < BINS; i++) boxes[i] = box_of_nothing();
    for (int i = 0, stride = 1 + count / SAMPLED_LEAVES; i < count; i += stride) {
        int bin = bin_of(binning, &leaves[i]);
        box_add_box(&boxes[bin], &leaves[i].box);
        counts[bin]++;
    }
    for (int i = BINS - 1; i > 0; i--) {
        box_add_box(&side, &boxes[i]);
        side_count += counts[i];
        costs[i] = side_count ? area(&side) * side_count : INFINITY;
    }
    side = box_of_nothing(), side_count = 0;
    for (int i = 1; i < BINS; i++) {
        box_add_box(&side, &boxes[i - 1]);
        side_count += counts[i - 1];
        double cost = side_count ? costs[i] + area(&side) * side_count : INFINITY;
        if (cost < least) least = cost, best = i;
    }
    return best;
}

// Gives the number of leaves in the first child.
static int partition(BvhNode *leaves, int count, Binning binning) {
    int border = count < MIN_WEIGHED_LEAVES ? BINS / 2 : cheapest_border(leaves, count, binning),
        first = 0;
    for (int i = 0; i < count; i++) {
        // Swapping every leaf is quicker than guessing which to swap.
        BvhNode moved = leaves[i];
        leaves[i] = leaves[first];
        leaves[first] = moved;
        first += (centre(&moved, binning.axis) - binning.start) * binning.density < (float)border;
    }
    return first == 0 || first == count ? count / 2 : first;
}

static void build(BvhNode *leaves, int count, BvhNode *nodes, int at, int depth) {
    BvhNode *node = &nodes[at];
    if (count == 1) {
        *node = leaves[0];
        node->skip = at + 1;
        return;
    }
    Binning binning = choose_binning(leaves, count);
    int first_count = partition(leaves, count, binning);
    if (depth > MAX_UNEVEN_DEPTH) first_count = count / 2;
    build(leaves, first_count, nodes, at + 1, depth + 1);
    build(leaves + first_count, count - first_count, nodes, at + 2 * first_count, depth + 1);
    const BvhNode *first = node + 1, *second = &nodes[first->skip];
    *node = (BvhNode){.box = first->box, .skip = second->skip, .instance = -1};
    box_add_box(&node->box, &second->box);
    node->axis = (uint8_t)binning.axis;
    node->holds = first->holds | second->holds;
    node->glow = first->glow > second->glow ? first->glow : second->glow;
}

Bvh bvh_build(BvhNode *leaves, int count, BvhNode *nodes) {
    if (count > 0) build(leaves, count, nodes, 0, 0);
    return (Bvh){nodes, count > 0 ? 2 * count - 1 : 0};
}
