// Both BVHs are built from the top. A set of leaves is split across the longest side of their
// centres, where the surface area heuristic, summed over a few bins, is least.
#include "scene/bvh.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    BINS = 12,
    // A split is chosen by about this many of the leaves. Tiny sets are cut in the middle, and so
    // are deep ones, which are many and which few rays meet.
    SAMPLED_LEAVES = 64,
    MIN_WEIGHED_LEAVES = 4,
    MAX_WEIGHED_DEPTH = 9,
    // Below this depth sets are halved by count, so that no scene makes the tree deep.
    MAX_UNEVEN_DEPTH = 24,
};

// A leaf, as small as it can be moved.
typedef struct {
    float centre[3];
    int leaf;
} Item;

// Splitting moves the items to `spare`, and the two change roles.
typedef struct {
    Item *items, *spare;
    int count, depth;
} Set;

static Set set_of_all(const Bvh *bvh, Arena *arena) {
    Item *items = arena_take(arena, 2 * (size_t)bvh->count * sizeof(Item));
    for (int i = 0; i < bvh->count; i++) {
        const Box *box = &bvh->leaves[i].box;
        items[i] = (Item){{(box->low[0] + box->high[0]) / 2, (box->low[1] + box->high[1]) / 2,
                           (box->low[2] + box->high[2]) / 2},
                          i};
    }
    return (Set){items, items + bvh->count, bvh->count};
}

typedef struct {
    int axis;
    float start, density;
} Binning;

static Binning choose_binning(Set set) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0, stride = 1 + set.count / SAMPLED_LEAVES; i < set.count; i += stride)
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            float at = set.items[i].centre[axis];
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
    Vec size = vec_load(high) - vec_load(low);
    int axis = size[1] > size[0];
    if (size[2] > size[axis]) axis = 2;
    return (Binning){axis, low[axis], size[axis] > 0 ? BINS / size[axis] : 0};
}

static float place_among_bins(Binning binning, const Item *item) {
    return (item->centre[binning.axis] - binning.start) * binning.density;
}

static float cost_of(const Box *box, int count) {
    Vec size = box_size(box);
    return count ? vec_dot(size, (Vec){size[1], size[2], size[0]}) * (float)count : INFINITY;
}

// The first bin of the second half.
static int cheapest_border(const BvhNode *leaves, Set set, Binning binning) {
    Box boxes[BINS], side = box_of_nothing();
    int counts[BINS] = {0}, side_count = 0, best = BINS / 2;
    float costs[BINS], least = INFINITY;
    for (int i = 0; i < BINS; i++) boxes[i] = box_of_nothing();
    for (int i = 0, stride = 1 + set.count / SAMPLED_LEAVES; i < set.count; i += stride) {
        float place = place_among_bins(binning, &set.items[i]);
        int bin = place >= BINS ? BINS - 1 : place > 0 ? (int)place : 0;
        box_add_box(&boxes[bin], &leaves[set.items[i].leaf].box);
        counts[bin]++;
    }
    for (int i = BINS - 1; i > 0; i--) {
        box_add_box(&side, &boxes[i]);
        costs[i] = cost_of(&side, side_count += counts[i]);
    }
    side = box_of_nothing(), side_count = 0;
    for (int i = 1; i < BINS; i++) {
        box_add_box(&side, &boxes[i - 1]);
        float cost = costs[i] + cost_of(&side, side_count += counts[i - 1]);
        if (cost < least) least = cost, best = i;
    }
    return best;
}

// Leaves one half of a set in its place, and returns the other.
static Set split(const BvhNode *leaves, Set *whole) {
    Set set = *whole;
    Binning binning = choose_binning(set);
    bool is_weighed = set.count >= MIN_WEIGHED_LEAVES && set.depth <= MAX_WEIGHED_DEPTH;
    int border = is_weighed ? cheapest_border(leaves, set, binning) : BINS / 2;
    int first = 0;
    for (int i = 0; i < set.count; i++) {
        // Writing an item to both ends is quicker than guessing which it belongs to.
        set.spare[first] = set.spare[set.count - 1 - i + first] = set.items[i];
        first += place_among_bins(binning, &set.items[i]) < (float)border;
    }
    if (first == 0 || first == set.count || set.depth > MAX_UNEVEN_DEPTH) first = set.count / 2;
    *whole = (Set){set.spare, set.items, first, set.depth + 1};
    return (Set){set.spare + first, set.items + first, set.count - first, set.depth + 1};
}

static inline BvhNode union_of(const BvhNode *a, const BvhNode *b) {
    BvhNode both = {a->box, -1, b->skip, a->glow > b->glow ? a->glow : b->glow,
                    a->holds | b->holds};
    box_add_box(&both.box, &b->box);
    return both;
}

static void build_binary(const BvhNode *leaves, Set set, BvhNode *nodes, int at) {
    if (set.count == 1) {
        nodes[at] = leaves[set.items->leaf];
        nodes[at].skip = at + 1;
        return;
    }
    Set second = split(leaves, &set);
    build_binary(leaves, set, nodes, at + 1);
    build_binary(leaves, second, nodes, at + 2 * set.count);
    nodes[at] = union_of(&nodes[at + 1], &nodes[at + 2 * set.count]);
}

BinaryBvh bvh_binary(const Bvh *bvh, Arena *arena) {
    if (bvh->count == 0) return (BinaryBvh){0};
    BvhNode *nodes = ARENA_ARRAY(arena, BvhNode, 2 * bvh->count - 1);
    build_binary(bvh->leaves, set_of_all(bvh, arena), nodes, 0);
    return (BinaryBvh){nodes, 2 * bvh->count - 1};
}

// A wide node in the making. A child that is one leaf has no children of its own.
typedef struct {
    int node, count;
    Set sets[BVH_WIDTH];
    int children[BVH_WIDTH];
    BvhNode bounds[BVH_WIDTH];
} Family;

typedef struct {
    Bvh *bvh;
    atomic_int node_count;
    Family root, branches[BVH_WIDTH];
} Builder;

// The largest set of more than one leaf, or else the smallest; or NULL.
static Set *extreme_set(Family *family, bool is_largest) {
    Set *best = NULL;
    for (Set *set = family->sets; set < family->sets + family->count; set++)
        if (set->count > 1 && (!best || (set->count > best->count) == is_largest)) best = set;
    return best;
}

// A set that fits in a node is not split, since that would leave two nodes half empty. Its leaves
// move up where there is room.
static void divide(Builder *builder, Set whole, Family *family) {
    family->node = atomic_fetch_add_explicit(&builder->node_count, 1, memory_order_relaxed);
    family->sets[0] = whole;
    family->count = 1;
    for (Set *set;
         family->count < BVH_WIDTH && (set = extreme_set(family, true)) && set->count > BVH_WIDTH;)
        family->sets[family->count++] = split(builder->bvh->leaves, set);
    for (Set *set;
         (set = extreme_set(family, false)) && family->count + set->count <= BVH_WIDTH + 1;)
        while (set->count > 1)
            family->sets[family->count++] = (Set){set->items + --set->count, .count = 1};
}

static void write_child(WideNode *node, int lane, const BvhNode *bounds, int child) {
    // This much covers what rounding takes from a side.
    const float room = 0x1p-21F;
    for (int axis = 0; axis < 3; axis++) {
        float low = bounds->box.low[axis], high = bounds->box.high[axis];
        node->centres[axis][lane] = (low + high) / 2;
        node->halves[axis][lane] = (high - low) / 2 + room * (fabsf(low) + fabsf(high));
    }
    node->glows[lane] = bounds->glow;
    node->holds[lane] = bounds->holds;
    node->children[lane] = child;
}

// Writes the node once its children are done, and returns their bounds.
static BvhNode finish(const Builder *builder, const Family *family) {
    WideNode *node = &builder->bvh->nodes[family->node];
    *node = (WideNode){0};
    BvhNode all = {box_of_nothing()};
    for (int i = 0; i < family->count; i++) {
        write_child(node, i, &family->bounds[i], family->children[i]);
        all = union_of(&all, &family->bounds[i]);
    }
    return all;
}

static void adopt(const Builder *builder, Family *parent, int index, const Family *child) {
    parent->bounds[index] = finish(builder, child);
    parent->children[index] = child->node;
}

static void build_child(Builder *builder, Family *parent, int index) {
    Set set = parent->sets[index];
    if (set.count == 1) {
        parent->bounds[index] = builder->bvh->leaves[set.items->leaf];
        parent->children[index] = ~parent->bounds[index].instance;
        return;
    }
    Family family;
    for (int i = 0; i < set.count && set.count <= BVH_WIDTH * BVH_WIDTH; i++)
        __builtin_prefetch(&builder->bvh->leaves[set.items[i].leaf]);
    divide(builder, set, &family);
    for (int i = 0; i < family.count; i++) build_child(builder, &family, i);
    adopt(builder, parent, index, &family);
}

static void divide_branch(void *context, int job, int worker) {
    (void)worker;
    Builder *builder = context;
    if (builder->root.sets[job].count > 1)
        divide(builder, builder->root.sets[job], &builder->branches[job]);
    else
        build_child(builder, &builder->root, job);
}

static void build_twig(void *context, int job, int worker) {
    (void)worker;
    Builder *builder = context;
    Family *branch = &builder->branches[job / BVH_WIDTH];
    if (job % BVH_WIDTH < branch->count) build_child(builder, branch, job % BVH_WIDTH);
}

// Threads share out the root's children, and then its grandchildren.
void bvh_build(Bvh *bvh, Arena *arena, Pool *pool) {
    if (bvh->count == 0) return;
    // Most of this is never touched.
    if (!bvh->nodes) bvh->nodes = arena_take(arena, (size_t)bvh->count * sizeof(WideNode));
    ArenaMark mark = arena_mark(arena);
    Builder builder = {bvh};
    divide(&builder, set_of_all(bvh, arena), &builder.root);
    if (bvh->count <= BVH_WIDTH * BVH_WIDTH) pool = NULL;
    pool_run(pool, builder.root.count, divide_branch, &builder);
    pool_run(pool, builder.root.count * BVH_WIDTH, build_twig, &builder);
    for (int i = 0; i < builder.root.count; i++)
        if (builder.branches[i].count > 0) adopt(&builder, &builder.root, i, &builder.branches[i]);
    finish(&builder, &builder.root);
    arena_rewind(arena, mark);
}
