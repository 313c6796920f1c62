// A scene at one moment: every operand as a number, and a BVH over the instances.
#pragma once

#include "base/math/box.h"
#include "scene/scene.h"

// What a set of instances holds, so that a query can pass over whole nodes.
enum { HOLDS_OPAQUE = 1, HOLDS_GLASS = 2, HOLDS_GLOW = 4 };

// Nodes lie in depth-first order: the first child follows its parent, and the second child is
// at the first one's `skip`.
typedef struct {
    Box box;      // In the world, without halos.
    int skip;     // The node after everything below this one.
    int instance; // At a leaf; otherwise -1.
    uint8_t axis; // Along which the first child lies before the second.
    uint8_t holds;
    float glow; // The longest reach of a halo below.
} BvhNode;

typedef struct {
    const BvhNode *nodes;
    int count;
} Bvh;

typedef struct {
    const Scene *scene;
    float *uniforms;          // The host may change these, and then calls `frame_update`.
    float *operands;          // An instance's data is operands + instance->row.
    Bvh still;                // The instances that neither move nor are endless. Built once.
    Bvh moving;               // Those that move and have an end. Built by each update.
    LIST(int) endless;        // The rest, planes among them.
    struct FrameState *state; // Private.
} Frame;

// A frame at the given time and size, with the params' own values and the script's camera.
Frame *frame_new(const Scene *scene, double time, int width, int height);
void frame_free(Frame *frame);

// Works out everything that is live again. Unless `keep_view`, that includes UNIFORM_EYE and
// UNIFORM_TARGET, from the script's camera.
void frame_update(Frame *frame, bool keep_view);
