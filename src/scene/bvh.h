// Building a BVH. Not for use outside this folder.
#pragma once

#include "scene/frame.h"

// Makes a BVH of 2 * count - 1 nodes over some leaves, which it puts in another order.
Bvh bvh_build(BvhNode *leaves, int count, BvhNode *nodes);
