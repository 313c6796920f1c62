// What to draw of a frame, for either back end.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    // The region to draw, from the top left of a picture of the frame's UNIFORM_RESOLUTION.
    int x, y, width, height;
    // Samples `first_sample` up to `sample_count` are drawn. To refine a picture in rounds, pass
    // the same `sums` each time: four floats for each pixel of the region. Otherwise it is NULL.
    int first_sample, sample_count;
    float *sums;
    // RGBA for the region, top row first: bytes, or uint16_t if `is_deep`.
    void *pixels;
    bool is_deep;
    const atomic_bool *cancel; // Once set, the rest is left undrawn. May be NULL.
    // Called now and then on the calling thread, with the share that is done. May be NULL.
    void (*progress)(void *context, double share);
    void *context;
} RenderJob;
