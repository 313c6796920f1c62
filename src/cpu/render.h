// Draws pictures on the CPU. A pixel depends on the frame and its own place alone: not on the
// number of threads, nor on the region or the order in which samples were asked for.
#pragma once

#include "cpu/cpu.h"
#include "render/job.h"
#include "scene/frame.h"

typedef struct Renderer Renderer;

// Compiles the scene's functions. The scene and the CPU's pool must outlive the renderer.
Renderer *renderer_new(const Scene *scene, const Cpu *cpu);
void renderer_free(Renderer *renderer);

void renderer_draw(Renderer *renderer, const Frame *frame, const RenderJob *job);

// Traces the photons of so many of a job's tiles, from the `first` on, each into its own list of
// `job->deposits`. The job is a whole picture.
void renderer_emit(Renderer *renderer, const Frame *frame, const RenderJob *job, int first,
                   int count);
int renderer_tile_count(const RenderJob *job);

// Whether any ray so far has met a shape other than a plane.
bool renderer_has_met_shape(const Renderer *renderer);

// The instance seen at a pixel, counted from the top left, or -1; and the point on it.
int renderer_pick(Renderer *renderer, const Frame *frame, int x, int y, float point[3]);

// The material of an instance at a point: the numbers of each SurfaceField, in order.
typedef struct {
    float numbers[SURFACE_NUMBERS];
} SurfaceSample;

// The material of the instance whose surface is nearest to each point, endless instances aside.
// Bumps and brushing are left at 0, since they are no colours for a mesh to keep.
void renderer_surfaces(Renderer *renderer, const Frame *frame, const float (*points)[3],
                       const float (*normals)[3], int count, SurfaceSample *samples);

// For `--dump tape`.
void renderer_print(const Renderer *renderer, FILE *stream);
