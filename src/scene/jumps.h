// Stepping through a formula whose values break. Not for use outside this folder.
#pragma once

#include "scene/measure.h"

// Shortens a step at `point`, so that it does not leap over what begins at a break in `function`.
const Node *jumps_limit_step(Modeller *modeller, const Slopes *slopes, Closure function,
                             const Node *point, const Node *step);
