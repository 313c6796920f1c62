// Draws frames with either back end, for the window and for files. A painter belongs to the thread
// that first draws with it. Renderers are made when first needed, and kept while the scene stays.
#pragma once

#include "cpu/render.h"

typedef struct Painter Painter;

// The automatic choice is OpenGL if a GPU stands behind it, and otherwise the CPU.
typedef enum { BACKEND_AUTOMATIC, BACKEND_CPU, BACKEND_GL } Backend;

extern const char *const pass_names[PASS_COUNT];

// A quick look for a graphics device. Loading a software driver only to learn that it is one would
// cost a fifth of a second and 100 MB.
bool painter_may_have_gpu(void);

// It starts with the CPU. With 0 threads it takes every core.
Painter *painter_new(int threads);
void painter_free(Painter *painter);
Pool *painter_pool(const Painter *painter);

void painter_choose(Painter *painter, Backend backend);
Backend painter_backend(const Painter *painter);

// Such as "CPU, avx2, 8 threads".
void painter_describe(const Painter *painter, char *text, size_t size);

// Call this before freeing a scene that was drawn.
void painter_forget_scene(Painter *painter);

// If OpenGL fails, the CPU does this job and all later ones, and a sentence about it is returned
// once. Otherwise the result is NULL.
const char *painter_draw(Painter *painter, const Frame *frame, const RenderJob *job);

// The CPU's renderer for a scene, whichever back end is chosen.
Renderer *painter_renderer(Painter *painter, const Scene *scene);
