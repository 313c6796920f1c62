// Stepping through a formula whose values break. Not for use outside this folder.
#pragma once

#include "scene/steps/measure.h"

// Shortens a step at `point`, so that it does not leap over what begins at a break in `function`.
const Node *jumps_limit_step(SceneBuilder *builder, const Slopes *slopes, Closure function,
                             const Node *point, const Node *step);
