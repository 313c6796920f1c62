// Draws frames with either back end, for the window and for files. A back end belongs to the thread
// that first draws with it. Renderers are made when first needed, and kept while the scene stays.
#pragma once

#include "cpu/render.h"

typedef struct Backend Backend;

// The automatic choice is OpenGL if a GPU stands behind it, and otherwise the CPU.
typedef enum { BACKEND_AUTOMATIC, BACKEND_CPU, BACKEND_GL } BackendKind;

extern const char *const pass_names[PASS_COUNT];

// A quick look for a graphics device. Loading a software driver only to learn that it is one would
// cost a fifth of a second and 100 MB.
bool backend_may_have_gpu(void);

// It starts with the CPU.
Backend *backend_new(CpuOptions cpu);
void backend_free(Backend *backend);
const Cpu *backend_cpu(const Backend *backend);

void backend_choose(Backend *backend, BackendKind kind);
BackendKind backend_kind_of(const Backend *backend);

// Such as "CPU, avx2, 8 threads".
void backend_describe(const Backend *backend, char *text, size_t size);

// Call this before freeing a scene that was drawn.
void backend_forget_scene(Backend *backend);

// Draws a job through the film; see film.h. If OpenGL fails, the CPU does this job and all later
// ones, and a sentence about it is returned once. Otherwise the result is NULL.
const char *backend_draw(Backend *backend, const Frame *frame, RenderJob *job);

// For the film: draws the job's samples as they come. Returns NULL, or why it failed.
const char *backend_sample(Backend *backend, const Frame *frame, const RenderJob *job);

// The CPU's renderer for a scene, whichever back end is chosen.
Renderer *backend_renderer(Backend *backend, const Scene *scene);
