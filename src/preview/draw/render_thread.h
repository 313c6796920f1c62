// The thread that draws the window's pictures. No call here waits for any drawing.
#pragma once

#include "preview/view.h"
#include "script/script.h"

typedef struct Studio Studio;

// Screenshots are named after the path.
Studio *studio_new(CpuOptions cpu, const char *script_path);
void studio_free(Studio *studio);

// Gives up the draft that is being drawn, since another script is about to be shown.
void studio_drop_draft(Studio *studio);

// Asks for a view, in place of any that is not yet drawn. `script` is NULL to keep the last one.
// The studio frees each script, but not before it is given the next, so the caller may go on
// reading it until then. `uniforms` is the array of the latest script, with the params filled in.
void studio_show(Studio *studio, Script *script, const View *view, const float *uniforms);

// After an EVENT_SHOT: the newest picture, valid until the next call, or NULL if it was taken.
const Shot *studio_take_shot(Studio *studio);

// Both answer with an EVENT_MESSAGE. The place is in shares of the picture's width and height.
void studio_pick(Studio *studio, double x, double y);
void studio_save(Studio *studio);
