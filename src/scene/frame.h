// A scene at one moment: every operand as a number, and a BVH over the instances.
#pragma once

#include "scene/bvh.h"
#include "scene/scene.h"

typedef struct {
    const Scene *scene;
    float *uniforms;          // The host may change these, and then calls `frame_update`.
    float *operands;          // An instance's data is operands + instance->row.
    Bvh still;                // The instances that neither move nor are endless. Built once.
    Bvh moving;               // Those that move and have an end. Built by each update.
    LIST(int) endless;        // The rest, planes among them.
    struct FrameState *state; // Private.
} Frame;

// A frame at the given time and size, with the params' own values and the script's camera. It
// keeps the pool, which may be NULL, for its updates.
Frame *frame_new(const Scene *scene, double time, int width, int height, Pool *pool);
void frame_free(Frame *frame);

// Works out everything that is live again. Unless `keep_view`, that includes UNIFORM_EYE and
// UNIFORM_TARGET, from the script's camera.
void frame_update(Frame *frame, bool keep_view);
