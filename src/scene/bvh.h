// Bounding volume hierarchies over instances: a wide one for the CPU's vectors, and a binary one
// for shaders.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/math/box.h"
#include "base/pool.h"

// What a set of instances holds, so that a query can pass over whole nodes.
enum { HOLDS_OPAQUE = 1, HOLDS_GLASS = 2, HOLDS_GLOW = 4 };

// An instance, or several.
typedef struct {
    Box box;      // In the world, without halos.
    int instance; // Or -1.
    int skip;     // Only in a binary BVH: the node after everything below this one.
    float glow;   // The longest reach of a halo.
    uint8_t holds;
} BvhNode;

enum { BVH_WIDTH = 8 };

// Has a lane for each child. A box is the half sides about its centre.
typedef struct {
    _Alignas(32) float centres[3][BVH_WIDTH];
    float halves[3][BVH_WIDTH], glows[BVH_WIDTH];
    int children[BVH_WIDTH];  // A node, or the complement of an instance.
    uint8_t holds[BVH_WIDTH]; // 0 where there is no child.
} WideNode;

typedef struct {
    const BvhNode *leaves;
    int count;
    WideNode *nodes; // The root is the first.
} Bvh;

// Makes the nodes anew from the leaves, with the help of the pool if there is one. Only the
// numbering of the nodes depends on that. Memory is taken the first time.
void bvh_build(Bvh *bvh, Arena *arena, Pool *pool);

// In depth-first order: the first child follows its parent, and the second is at the first one's
// `skip`.
typedef struct {
    const BvhNode *nodes;
    int count;
} BinaryBvh;

BinaryBvh bvh_binary(const Bvh *bvh, Arena *arena);
