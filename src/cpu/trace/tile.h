// What the pixel loops of the two kinds of light share.
#pragma once

#include "cpu/trace/tracer.h"

enum { RAY_DIRECTION_SLOT = 3, RAY_WEIGHT_SLOT = 6, TILE_VECTORS = TILE_PIXELS / LANES };

// The pixels of a tile that lie in the job's region, counted within the tile.
typedef struct {
    int left, right, top, bottom;
    ptrdiff_t origin; // The tile's corner among the region's pixels.
    ptrdiff_t stride; // The region's width.
} Overlap;

#define EACH_PIXEL(overlap, lane, place)                                                           \
    for (int row = (overlap).top; row < (overlap).bottom; row++)                                   \
        for (ptrdiff_t lane = row * TILE_SIDE + (overlap).left,                                    \
                       place = (overlap).origin + row * (overlap).stride + (overlap).left;         \
             (lane) < row * TILE_SIDE + (overlap).right; (lane)++, (place)++)

// Of one vector, the lanes below `count` in which one of three slots is above 0.
static inline unsigned lanes_with_weight(Slot *weights, int v, int count) {
    Floats weight = splat(0);
    for (int i = 0; i < 3; i++) weight = greater(vectors_of(&weights[i])[v], weight);
    return bits_of((weight > 0) & (lane_numbers() < (float)(count - v * LANES)));
}

static inline void load_sums(const RenderJob *job, Overlap overlap, Slot *sums, int channels) {
    for (int i = 0; i < channels; i++) fill(vectors_of(&sums[i]), TILE_VECTORS, splat(0));
    if (job->first_sample == 0) return;
    EACH_PIXEL (overlap, lane, place)
        for (int i = 0; i < channels; i++) sums[i].lanes[lane] = job->sums[channels * place + i];
}

static inline void store_floats(float *to, Overlap overlap, const Slot *slots, int channels) {
    EACH_PIXEL (overlap, lane, place)
        for (int i = 0; i < channels; i++) to[channels * place + i] = slots[i].lanes[lane];
}

// Follows the rays that a tape starts for the pixels in their slots, and leaves their light there.
void trace_samples(Tracer *tracer, const RenderJob *job, const Tape *first, float sample, int count)
    PER_ENGINE(trace_samples);

// Draws a tile with as many of the scene's samples as each pixel needs, and leaves their mean in
// the slots of the sum. `left` and `top` are the centre of its first pixel.
void sample_adaptively(Tracer *tracer, const RenderJob *job, float left, float top)
    PER_ENGINE(sample_adaptively);

// Adds the job's samples of full light to its sums, or traces its photons. The tile's pixels are in
// their slots.
void trace_paths(Tracer *tracer, const RenderJob *job, Overlap overlap) PER_ENGINE(trace_paths);

void answer_photons(Tracer *tracer, const Question *question) PER_ENGINE(answer_photons);
