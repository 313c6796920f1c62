// How a param goes on a slider, in the window and on a page alike.
#pragma once

#include "scene/scene.h"

typedef struct {
    bool is_angle;       // The script wrote it in degrees, so it is shown in them.
    double low, high;    // For a colour, `high` is the value that is shown as white.
    double origin, step; // A slider snaps to `origin` plus whole steps.
} Slider;

Slider slider_of(Arena *arena, const Param *param);
