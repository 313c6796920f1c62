// Viewers interpolate colour across a triangle, so a linear ramp needs few vertices. Some do it in
// sRGB and some in linear light, so its steps must stay small. No other field is interpolated.
#include "mesh/attributes/attributes.h"

#include <math.h>
#include <stdlib.h>

// In levels.
enum { INVISIBLE = 2, GENTLE = 12 };

// How far from a ramp one collapse may take a colour, in levels. These errors add up.
#define MAX_BEND 1.25F

enum { COLOR_LEVELS = 3 };

uint8_t attributes_level(float number) {
    return number > 0 ? (uint8_t)(255 * sqrtf(1 - 1 / (1 + number))) : 0;
}

Contrast attributes_contrast(const Attributes *a, const Attributes *b) {
    if (memcmp(a, b, sizeof *a) == 0) return CONTRAST_NONE;
    Contrast contrast = CONTRAST_NONE;
    for (int i = 0; i < SURFACE_NUMBERS; i++) {
        int difference = abs(a->levels[i] - b->levels[i]);
        if (difference > (i < COLOR_LEVELS ? GENTLE : INVISIBLE)) return CONTRAST_STRONG;
        if (difference > INVISIBLE) contrast = CONTRAST_GENTLE;
    }
    return contrast;
}

bool attributes_is_ramp(const Attributes *const attributes[4], const float weights[4]) {
    for (int level = 0; level < COLOR_LEVELS; level++) {
        float sum = 0;
        for (int i = 0; i < 4; i++) sum += weights[i] * (float)attributes[i]->levels[level];
        if (!(fabsf(sum) <= MAX_BEND)) return false;
    }
    return true;
}
