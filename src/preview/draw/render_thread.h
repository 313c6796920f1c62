// The thread that draws the window's pictures. No call here waits for any drawing.
#pragma once

#include "preview/view.h"
#include "script/script.h"

typedef struct RenderThread RenderThread;

// Screenshots are named after the path.
RenderThread *render_thread_new(CpuOptions cpu, const char *script_path);
void render_thread_free(RenderThread *thread);

// Gives up the coarse picture that is being drawn, since another script is about to be shown.
void render_thread_cancel_coarse(RenderThread *thread);

// Asks for a view, in place of any that is not yet drawn. `script` is NULL to keep the last one.
// The render thread frees each script, but not before it is given the next, so the caller may go on
// reading it until then. `uniforms` is the array of the latest script, with the params filled in.
void render_thread_show(RenderThread *thread, Script *script, const View *view,
                        const float *uniforms);

// After an EVENT_RESULT: the newest picture, valid until the next call, or NULL if it was taken.
const RenderResult *render_thread_take_result(RenderThread *thread);

// Both answer with an EVENT_MESSAGE. The place is in shares of the picture's width and height.
void render_thread_pick(RenderThread *thread, double x, double y);
void render_thread_save(RenderThread *thread);
