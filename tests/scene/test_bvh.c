// Each BVH holds every instance once, and stays shallow however the instances lie.
#include <math.h>
#include <string.h>

#include "base/list.h"
#include "base/map.h"
#include "harness/unit.h"
#include "scene/bvh.h"

enum { DEEPEST = 40 };

typedef float Placer(int leaf, int axis);

static float scattered(int leaf, int axis) {
    return (float)(hash_mix(hash_mix(1, (uint64_t)leaf), (uint64_t)axis) % 1000);
}

static float coincident(int leaf, int axis) {
    (void)leaf;
    return (float)axis;
}

// Each split by area would take off just a few of these.
static float ever_further(int leaf, int axis) {
    return axis == 0 ? powf(1.02F, (float)leaf) : 0;
}

static void assert_holds(const BvhNode *outer, const BvhNode *inner) {
    for (int i = 0; i < 3; i++)
        assert_true(outer->box.low[i] <= inner->box.low[i] &&
                    inner->box.high[i] <= outer->box.high[i]);
    assert_int_equal(outer->holds & inner->holds, inner->holds);
    assert_true(outer->glow >= inner->glow);
}

static void check_node(const BvhNode *nodes, int at, int depth, int *visits) {
    const BvhNode *node = &nodes[at];
    assert_true(depth <= DEEPEST);
    if (node->instance >= 0) {
        assert_int_equal(node->skip, at + 1);
        visits[node->instance]++;
        return;
    }
    int children[] = {at + 1, nodes[at + 1].skip};
    assert_int_equal(nodes[children[1]].skip, node->skip);
    for (int i = 0; i < 2; i++) {
        assert_holds(node, &nodes[children[i]]);
        check_node(nodes, children[i], depth + 1, visits);
    }
}

static BvhNode bounds_of(const WideNode *node, int lane) {
    BvhNode bounds = {.glow = node->glows[lane], .holds = node->holds[lane]};
    for (int axis = 0; axis < 3; axis++) {
        bounds.box.low[axis] = node->centres[axis][lane] - node->halves[axis][lane];
        bounds.box.high[axis] = node->centres[axis][lane] + node->halves[axis][lane];
    }
    return bounds;
}

// Checks each leaf against every lane on the way to it, and returns a hash of the tree's form.
static uint64_t check_wide(const Bvh *bvh, const WideNode **path, int *lanes, int depth,
                           int *visits) {
    assert_true(depth < DEEPEST);
    uint64_t hash = 1;
    for (int lane = 0; lane < BVH_WIDTH; lane++) {
        if (!path[depth]->holds[lane]) continue;
        int child = path[depth]->children[lanes[depth] = lane];
        if (child >= 0) {
            path[depth + 1] = &bvh->nodes[child];
            hash = hash_mix(hash, check_wide(bvh, path, lanes, depth + 1, visits));
            continue;
        }
        visits[~child]++;
        hash = hash_mix(hash, (uint64_t)child);
        for (int i = 0; i <= depth; i++) {
            BvhNode outer = bounds_of(path[i], lanes[i]);
            assert_holds(&outer, &bvh->leaves[~child]);
        }
    }
    return hash;
}

static void assert_each_once(int *visits, int count) {
    for (int i = 0; i < count; i++) assert_int_equal(visits[i], 1);
    memset(visits, 0, (size_t)count * sizeof(int));
}

static BvhNode *place_leaves(Arena *arena, Placer *place, int count) {
    BvhNode *leaves = ARENA_ARRAY(arena, BvhNode, count);
    for (int i = 0; i < count; i++) {
        leaves[i] =
            (BvhNode){.instance = i, .holds = (uint8_t)(1 << i % 3), .glow = (float)(i % 7)};
        for (int axis = 0; axis < 3; axis++) {
            leaves[i].box.low[axis] = place(i, axis);
            leaves[i].box.high[axis] = place(i, axis) + 1;
        }
    }
    return leaves;
}

static void check_bvhs(Placer *place, int count, Pool *pool) {
    Arena *arena = arena_new();
    Bvh bvh = {place_leaves(arena, place, count), count};
    int *visits = ARENA_ARRAY(arena, int, count), lanes[DEEPEST];
    BinaryBvh binary = bvh_binary(&bvh, arena);
    assert_int_equal(binary.nodes[0].skip, binary.count);
    check_node(binary.nodes, 0, 0, visits);
    assert_each_once(visits, count);
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        bvh_build(&bvh, arena, i ? pool : NULL);
        const WideNode *path[DEEPEST + 1] = {bvh.nodes};
        hashes[i] = check_wide(&bvh, path, lanes, 0, visits);
        assert_each_once(visits, count);
    }
    assert_int_equal(hashes[0], hashes[1]);
    arena_free(arena);
}

static void hold_each_instance_once_on_any_threads(void **state) {
    (void)state;
    static const int COUNTS[] = {1, 2, 8, 9, 17, 64, 65, 513, 3000};
    Pool *pool = pool_new(4);
    for (int i = 0; i < COUNT_OF(COUNTS); i++) {
        check_bvhs(scattered, COUNTS[i], pool);
        check_bvhs(coincident, COUNTS[i], pool);
        check_bvhs(ever_further, COUNTS[i], pool);
    }
    pool_free(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(hold_each_instance_once_on_any_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
