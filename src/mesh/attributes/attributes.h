// A vertex's material, quantized to bytes. Comparing these shows which vertices a pattern needs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "ir/query.h"

// A level for each number of a SurfaceSample. The colour comes first.
typedef struct {
    uint8_t levels[SURFACE_NUMBERS];
} Attributes;

typedef enum {
    CONTRAST_NONE,
    CONTRAST_GENTLE, // Only in colour, and little enough for triangles to shade smoothly across.
    CONTRAST_STRONG,
} Contrast;

// A number as a level from 0 to 255, in steps that look about equal.
uint8_t attributes_level(float number);

Contrast attributes_contrast(const Attributes *a, const Attributes *b);

// Whether colour is linear over four points, given weights under which their positions sum to zero.
bool attributes_is_ramp(const Attributes *const attributes[4], const float weights[4]);
