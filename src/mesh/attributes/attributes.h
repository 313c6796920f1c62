// A material in brief, to tell where a mesh needs vertices to show it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ir/query.h"

// A level for each number of a SurfaceSample. The colour comes first.
typedef struct {
    uint8_t levels[SURFACE_NUMBERS];
} Look;

typedef enum {
    CONTRAST_NONE,
    CONTRAST_GENTLE, // Only in colour, and little enough for triangles to shade smoothly across.
    CONTRAST_STRONG,
} Contrast;

// A number as a level from 0 to 255, in steps that look about equal.
uint8_t look_level(float number);

Contrast look_contrast(const Look *a, const Look *b);

// Whether four points' colours lie on one even ramp. The weights are those with which the points
// themselves sum to nothing, and the greatest that matters is 1.
bool look_is_ramp(const Look *const looks[4], const float weights[4]);
