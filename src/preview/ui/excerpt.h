// What the user has changed in the window, as lines to paste into the script.
#pragma once

#include "preview/ui/controls.h"
#include "render/orbit.h"

// A `camera(…)` line, and a `param` line for each changed control, with no newline at the end.
const char *excerpt_text(Arena *arena, const Scene *scene, const Orbit *camera,
                         const Controls *controls);
