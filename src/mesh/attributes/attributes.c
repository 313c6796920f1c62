// Every format blends colours across a triangle, so an even ramp needs few vertices. They blend in
// different spaces, which agree only over a short range. The other fields are not blended at all.
#include "mesh/attributes/attributes.h"

#include <math.h>
#include <stdlib.h>

// In levels.
enum { UNSEEN = 2, GENTLE = 12 };

enum { COLOR_LEVELS = 3 };

uint8_t look_level(float number) {
    return number > 0 ? (uint8_t)(255 * sqrtf(1 - 1 / (1 + number))) : 0;
}

Contrast look_contrast(const Look *a, const Look *b) {
    if (memcmp(a, b, sizeof *a) == 0) return CONTRAST_NONE;
    Contrast contrast = CONTRAST_NONE;
    for (int i = 0; i < SURFACE_NUMBERS; i++) {
        int difference = abs(a->levels[i] - b->levels[i]);
        if (difference > (i < COLOR_LEVELS ? GENTLE : UNSEEN)) return CONTRAST_STRONG;
        if (difference > UNSEEN) contrast = CONTRAST_GENTLE;
    }
    return contrast;
}

bool look_is_ramp(const Look *const looks[4], const float weights[4]) {
    for (int level = 0; level < COLOR_LEVELS; level++) {
        float sum = 0;
        for (int i = 0; i < 4; i++) sum += weights[i] * (float)looks[i]->levels[level];
        if (!(fabsf(sum) <= UNSEEN)) return false;
    }
    return true;
}
