// A scene at one moment: every operand as a number, and a hierarchy of boxes over the parts.
#pragma once

#include "scene/scene.h"

typedef struct {
    float low[3], high[3];
} Box;

// What a set of parts holds, so that a query can pass over whole branches.
enum { HOLDS_OPAQUE = 1, HOLDS_GLASS = 2, HOLDS_GLOW = 4 };

// Branches lie in depth-first order: the first child follows its parent, and the second child is
// at the first one's `skip`.
typedef struct {
    Box box;      // In the world, without halos.
    int skip;     // The branch after everything below this one.
    int part;     // At a leaf; otherwise -1.
    uint8_t axis; // Along which the first child lies before the second.
    uint8_t holds;
    float glow; // The longest reach of a halo below.
} Branch;

typedef struct {
    const Branch *branches;
    int count;
} Hierarchy;

typedef struct {
    const Scene *scene;
    float *uniforms;          // The host may change these, and then calls `frame_update`.
    float *operands;          // A part's row is operands + part->row.
    Hierarchy still;          // The parts that neither move nor are endless. Built once.
    Hierarchy moving;         // Those that move and have an end. Built by each update.
    LIST(int) endless;        // The rest, planes among them.
    struct FrameState *state; // Private.
} Frame;

// A frame at the given time and size, with the params' own values and the script's camera.
Frame *frame_new(const Scene *scene, double time, int width, int height);
void frame_free(Frame *frame);

// Works out everything that is live again. Unless `keep_view`, that includes UNIFORM_EYE and
// UNIFORM_TARGET, from the script's camera.
void frame_update(Frame *frame, bool keep_view);
