// A hierarchy of boxes, built from the top. Each branch is split across the longest side of its
// leaves' centres, where the surface area heuristic, summed over a few bins, is least.
#include "scene/hierarchy.h"

#include <float.h>

enum {
    BINS = 12,
    // A split is chosen by about this many of the leaves. Fewer than four are cut in the middle.
    SAMPLED_LEAVES = 64,
    FEWEST_WEIGHED_LEAVES = 4,
    // Below this depth branches are halved by count, so that no scene makes the tree deep.
    MOST_UNEVEN_DEPTH = 24,
};

static const Box no_box = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static void include(Box *box, const float low[3], const float high[3]) {
    for (int i = 0; i < 3; i++) {
        box->low[i] = low[i] < box->low[i] ? low[i] : box->low[i];
        box->high[i] = high[i] > box->high[i] ? high[i] : box->high[i];
    }
}

static double area(const Box *box) {
    double x = box->high[0] - box->low[0], y = box->high[1] - box->low[1];
    double z = box->high[2] - box->low[2];
    return x * y + y * z + z * x;
}

static float centre(const Branch *leaf, int axis) {
    return (leaf->box.low[axis] + leaf->box.high[axis]) / 2;
}

typedef struct {
    int axis;
    float start, density;
} Binning;

static Binning choose_binning(const Branch *leaves, int count) {
    Box centres = no_box;
    for (int i = 0, stride = 1 + count / SAMPLED_LEAVES; i < count; i += stride) {
        float point[] = {centre(&leaves[i], 0), centre(&leaves[i], 1), centre(&leaves[i], 2)};
        include(&centres, point, point);
    }
    int axis = 0;
    for (int i = 1; i < 3; i++)
        if (centres.high[i] - centres.low[i] > centres.high[axis] - centres.low[axis]) axis = i;
    float length = centres.high[axis] - centres.low[axis];
    return (Binning){axis, centres.low[axis], length > 0 ? BINS / length : 0};
}

static int bin_of(Binning binning, const Branch *leaf) {
    float place = (centre(leaf, binning.axis) - binning.start) * binning.density;
    return place >= BINS ? BINS - 1 : place > 0 ? (int)place : 0;
}

// The first bin of the second child.
static int cheapest_border(const Branch *leaves, int count, Binning binning) {
    Box boxes[BINS], side = no_box;
    int counts[BINS] = {0}, side_count = 0, best = BINS / 2;
    double costs[BINS], least = DBL_MAX;
    for (int i = 0; i < BINS; i++) boxes[i] = no_box;
    for (int i = 0, stride = 1 + count / SAMPLED_LEAVES; i < count; i += stride) {
        int bin = bin_of(binning, &leaves[i]);
        include(&boxes[bin], leaves[i].box.low, leaves[i].box.high);
        counts[bin]++;
    }
    for (int i = BINS - 1; i > 0; i--) {
        include(&side, boxes[i].low, boxes[i].high);
        side_count += counts[i];
        costs[i] = side_count ? area(&side) * side_count : DBL_MAX;
    }
    side = no_box, side_count = 0;
    for (int i = 1; i < BINS; i++) {
        include(&side, boxes[i - 1].low, boxes[i - 1].high);
        side_count += counts[i - 1];
        double cost = side_count ? costs[i] + area(&side) * side_count : DBL_MAX;
        if (cost < least) least = cost, best = i;
    }
    return best;
}

// Gives the number of leaves in the first child.
static int partition(Branch *leaves, int count, Binning binning) {
    int border = count < FEWEST_WEIGHED_LEAVES ? BINS / 2 : cheapest_border(leaves, count, binning),
        first = 0;
    for (int i = 0; i < count; i++) {
        // Swapping every leaf is quicker than guessing which to swap.
        Branch moved = leaves[i];
        leaves[i] = leaves[first];
        leaves[first] = moved;
        first += (centre(&moved, binning.axis) - binning.start) * binning.density < (float)border;
    }
    return first == 0 || first == count ? count / 2 : first;
}

static void build(Branch *leaves, int count, Branch *branches, int at, int depth) {
    Branch *branch = &branches[at];
    if (count == 1) {
        *branch = leaves[0];
        branch->skip = at + 1;
        return;
    }
    Binning binning = choose_binning(leaves, count);
    int first_count = partition(leaves, count, binning);
    if (depth > MOST_UNEVEN_DEPTH) first_count = count / 2;
    build(leaves, first_count, branches, at + 1, depth + 1);
    build(leaves + first_count, count - first_count, branches, at + 2 * first_count, depth + 1);
    const Branch *first = branch + 1, *second = &branches[first->skip];
    *branch = (Branch){.box = first->box, .skip = second->skip, .part = -1};
    include(&branch->box, second->box.low, second->box.high);
    branch->axis = (uint8_t)binning.axis;
    branch->holds = first->holds | second->holds;
    branch->glow = first->glow > second->glow ? first->glow : second->glow;
}

Hierarchy hierarchy_build(Branch *leaves, int count, Branch *branches) {
    if (count > 0) build(leaves, count, branches, 0, 0);
    return (Hierarchy){branches, count > 0 ? 2 * count - 1 : 0};
}
