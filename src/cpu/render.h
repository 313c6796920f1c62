// Draws pictures on the CPU. A pixel depends on the frame and its own place alone: not on the
// number of threads, nor on the region or the order in which samples were asked for.
#pragma once

#include <stdatomic.h>

#include "base/pool.h"
#include "scene/frame.h"

typedef struct Renderer Renderer;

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

// Compiles the scene's functions. The scene and the pool must outlive the renderer.
Renderer *renderer_new(const Scene *scene, Pool *pool);
void renderer_free(Renderer *renderer);

void renderer_draw(Renderer *renderer, const Frame *frame, const RenderJob *job);

// The part seen at a pixel, counted from the top left, or -1; and the point on it.
int renderer_pick(Renderer *renderer, const Frame *frame, int x, int y, float point[3]);

// The material of a part at a point: the numbers of each SurfaceField, in order.
enum { SURFACE_NUMBERS = 15 };
typedef struct {
    float numbers[SURFACE_NUMBERS];
} SurfaceSample;

// The material of the part whose surface is nearest to each point, endless parts aside.
void renderer_surfaces(Renderer *renderer, const Frame *frame, const float (*points)[3],
                       const float (*normals)[3], int count, SurfaceSample *samples);

// For `--dump tape`.
void renderer_print(const Renderer *renderer, FILE *stream);

// The vector instructions in use: "avx512", "avx2" or "portable".
const char *renderer_instruction_set(void);
