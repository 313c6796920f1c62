// Draws pictures with the generated shader, from the same inputs as the CPU does. It draws off
// screen and reads the pixels back, in tiles and passes that are short enough for any driver.
//
// Every call needs the same OpenGL 3.3 core context current on the calling thread: either one from
// gl/context.h, or one from SDL_GL_CreateContext that nothing else draws with.
#pragma once

#include "render/job.h"
#include "scene/frame.h"

typedef struct GlRenderer GlRenderer;

// Compiles the scene's shader, which can take seconds. The scene must outlive the renderer. This
// never returns NULL: see `gl_renderer_problem`.
GlRenderer *gl_renderer_new(const Scene *scene);
void gl_renderer_free(GlRenderer *renderer);

// False if the driver has failed, now or earlier. The pixels and the sums are then of no use.
bool gl_renderer_draw(GlRenderer *renderer, const Frame *frame, const RenderJob *job);

// Why the driver failed, or NULL if it has not. The text lives as long as the renderer.
const char *gl_renderer_problem(const GlRenderer *renderer);
