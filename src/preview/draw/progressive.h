// One script on the drawing thread: its frame, its renderers, and how far its picture has come.
#pragma once

#include "preview/draw/pace.h"
#include "preview/view.h"
#include "script/script.h"

// What is known of one back end.
typedef struct {
    Pace pace;
    bool is_warm; // It has drawn this script before.
} Hand;

typedef struct {
    Backend *backend;
    Script *script;
    Frame *frame;
    const Function *distance; // These two are made when the cut plane first needs them.
    Field *field;
    View view;
    Orbit orbit; // Of the frame.
    Hand cpu, gl;
    float *sums;
    size_t sums_size;
    int samples_done; // In the sums, which are at full size.
} Easel;

void easel_open(Easel *easel, CpuOptions cpu);
void easel_close(Easel *easel);

// The easel owns the script from here on.
void easel_load(Easel *easel, Script *script);

// `uniforms` holds the params, at their slots.
void easel_set_view(Easel *easel, const View *view, const float *uniforms);

bool easel_is_finished(const Easel *easel);

// The first draws the view as finely as there is time for, and each call of the second brings it
// nearer to the finished picture. They return false if they were cancelled. A draft that turns out
// far too slow cancels itself, and the next one will be smaller.
bool easel_draft(Easel *easel, atomic_bool *cancel, Shot *shot);
bool easel_refine(Easel *easel, const atomic_bool *cancel, Shot *shot);

// A shader can take seconds to compile. If the next draft would wait for that, the CPU can draw a
// sketch to show meanwhile.
bool easel_lacks_shader(const Easel *easel);
bool easel_sketch(Easel *easel, atomic_bool *cancel, Shot *shot);

// Draws the finished picture in one go, as a file would hold it. The caller frees it.
bool easel_finish(Easel *easel, const atomic_bool *cancel, Picture *picture);

// Answers with an EVENT_MESSAGE. The place is in shares of the picture's width and height.
void easel_pick(Easel *easel, double x, double y);
