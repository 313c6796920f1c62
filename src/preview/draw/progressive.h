// The progressive render of one script: its frame, its back end, and the samples so far.
#pragma once

#include "preview/draw/resolution.h"
#include "preview/view.h"
#include "script/script.h"

// What is known of one back end.
typedef struct {
    Resolution resolution;
    bool is_warm; // It has drawn this script before.
} BackendState;

typedef struct {
    Backend *backend;
    Script *script;
    Frame *frame;
    const Function *distance; // These two are made when the cut plane first needs them.
    Field *field;
    View view;
    Orbit orbit; // Of the frame.
    BackendState cpu, gl;
    float *sums;
    size_t sums_size;
    int samples_done; // In the sums, which are at full size.
} Progressive;

void progressive_open(Progressive *render, CpuOptions cpu);
void progressive_close(Progressive *render);

// Takes ownership of the script.
void progressive_load(Progressive *render, Script *script);

// `uniforms` holds the params, at their slots.
void progressive_set_view(Progressive *render, const View *view, const float *uniforms);

bool progressive_is_finished(const Progressive *render);

// The first draws the view as large as there is time for, and each call of the second adds samples
// at full size. They return false if they were cancelled. A coarse picture that is far too slow
// cancels itself, and the next one will be smaller.
bool progressive_coarse(Progressive *render, atomic_bool *cancel, RenderResult *result);
bool progressive_refine(Progressive *render, const atomic_bool *cancel, RenderResult *result);

// A shader can take seconds to compile. If the next coarse picture would wait for that, the CPU can
// draw a placeholder to show meanwhile.
bool progressive_lacks_shader(const Progressive *render);
bool progressive_placeholder(Progressive *render, atomic_bool *cancel, RenderResult *result);

// Draws the finished picture in one go, as a file would hold it. The caller frees it.
bool progressive_finish(Progressive *render, const atomic_bool *cancel, Picture *picture);

// Answers with an EVENT_MESSAGE. The place is in shares of the picture's width and height.
void progressive_pick(Progressive *render, double x, double y);
