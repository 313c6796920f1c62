// The BVH: it holds every instance once, and stays shallow however the instances lie.
#include <math.h>
#include <stdlib.h>

#include "base/map.h"
#include "harness/unit.h"
#include "scene/bvh.h"

enum { LEAF_COUNT = 3000, DEEPEST = 40 };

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

static void check_bvh(Placer *place) {
    Arena *arena = arena_new();
    BvhNode *leaves = ARENA_ARRAY(arena, BvhNode, LEAF_COUNT);
    for (int i = 0; i < LEAF_COUNT; i++) {
        leaves[i] =
            (BvhNode){.instance = i, .holds = (uint8_t)(1 << i % 3), .glow = (float)(i % 7)};
        for (int axis = 0; axis < 3; axis++) {
            leaves[i].box.low[axis] = place(i, axis);
            leaves[i].box.high[axis] = place(i, axis) + 1;
        }
    }
    Bvh bvh = bvh_build(leaves, LEAF_COUNT, ARENA_ARRAY(arena, BvhNode, 2 * LEAF_COUNT));
    assert_int_equal(bvh.nodes[0].skip, bvh.count);
    int *visits = ARENA_ARRAY(arena, int, LEAF_COUNT);
    check_node(bvh.nodes, 0, 0, visits);
    for (int i = 0; i < LEAF_COUNT; i++) assert_int_equal(visits[i], 1);
    arena_free(arena);
}

static void holds_each_instance_once(void **state) {
    (void)state;
    check_bvh(scattered);
    check_bvh(coincident);
    check_bvh(ever_further);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(holds_each_instance_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
