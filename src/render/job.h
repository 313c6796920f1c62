// What to draw of a frame, for either back end.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// What a channel of a pixel is: uint8_t, uint16_t or float, each twice as large as the last.
typedef enum { DEPTH_BYTES, DEPTH_WORDS, DEPTH_FLOATS } Depth;

typedef struct {
    // The region to draw, from the top left of a picture of the frame's UNIFORM_RESOLUTION.
    int x, y, width, height;
    // Samples `first_sample` up to `sample_count` are drawn. To refine a picture in rounds, pass
    // the same `sums` each time: for each pixel, four floats for each of the scene's layers.
    // Otherwise it is NULL.
    int first_sample, sample_count;
    float *sums;
    void *pixels; // RGBA for the region, top row first. With NULL, only the sums are made.
    Depth depth;
    const atomic_bool *cancel; // Once set, the rest is left undrawn. May be NULL.
    // Called now and then on the calling thread, with the share that is done. May be NULL.
    void (*progress)(void *context, double share);
    // Moves the frame to so many seconds from its own time, while the shutter is open. May be NULL.
    void (*move)(void *context, double seconds);
    void *context;
    // Unless it is 0, no sample is begun that would end after `clock_seconds` has passed this.
    double deadline;

    // Set by the film; see photons.h.
    const struct PhotonMap *photons;
    struct Deposits *deposits; // The job traces photons into this list, and draws nothing.
} RenderJob;

static inline bool job_is_cancelled(const RenderJob *job) {
    return job->cancel && *job->cancel;
}
