// OpenGL always runs in a context of its own and hands back pixels, as the CPU does. So the window
// has one way to show a picture, and a failing driver cannot take the window with it.
#include "preview/painter.h"

#include <glob.h>
#include <stdlib.h>

#include "gl/context.h"
#include "gl/renderer.h"

const char *const pass_names[PASS_COUNT] = {"color", "depth", "normal", "steps"};

struct Painter {
    Pool *pool;
    Renderer *cpu;
    GlContext *context;
    GlRenderer *gl;
    Backend backend;
    char problem[512];
};

Painter *painter_new(int threads) {
    Painter *painter = memory_resize(NULL, sizeof *painter);
    *painter = (Painter){.pool = pool_new(threads), .backend = BACKEND_CPU};
    return painter;
}

void painter_free(Painter *painter) {
    painter_forget_scene(painter);
    if (painter->context) gl_context_free(painter->context);
    pool_free(painter->pool);
    free(painter);
}

Pool *painter_pool(const Painter *painter) {
    return painter->pool;
}

bool painter_may_have_gpu(void) {
    glob_t found;
    bool has_one = glob("/dev/{dri/renderD*,nvidiactl,dxg}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return has_one;
}

static bool open_context(Painter *painter, const char **problem) {
    if (!painter->context) painter->context = gl_context_new(problem);
    return painter->context != NULL;
}

void painter_choose(Painter *painter, Backend backend) {
    const char *problem;
    if (backend == BACKEND_AUTOMATIC)
        backend =
            painter_may_have_gpu() && open_context(painter, &problem) && gl_driver_is_hardware()
                ? BACKEND_GL
                : BACKEND_CPU;
    painter->backend = backend;
}

Backend painter_backend(const Painter *painter) {
    return painter->backend;
}

void painter_describe(const Painter *painter, char *text, size_t size) {
    int threads = pool_size(painter->pool);
    if (painter->backend == BACKEND_GL && painter->context)
        snprintf(text, size, "OpenGL, %s", gl_driver_name());
    else
        snprintf(text, size, "CPU, %s, %d thread%s", renderer_instruction_set(), threads,
                 threads == 1 ? "" : "s");
}

void painter_forget_scene(Painter *painter) {
    if (painter->cpu) renderer_free(painter->cpu);
    if (painter->gl) gl_renderer_free(painter->gl);
    painter->cpu = NULL;
    painter->gl = NULL;
}

Renderer *painter_renderer(Painter *painter, const Scene *scene) {
    if (!painter->cpu) painter->cpu = renderer_new(scene, painter->pool);
    return painter->cpu;
}

// Returns NULL, or why it failed.
static const char *draw_with_gl(Painter *painter, const Frame *frame, const RenderJob *job) {
    const char *problem;
    if (!open_context(painter, &problem)) return problem;
    if (!painter->gl) painter->gl = gl_renderer_new(frame->scene);
    return gl_renderer_draw(painter->gl, frame, job) ? NULL : gl_renderer_problem(painter->gl);
}

const char *painter_draw(Painter *painter, const Frame *frame, const RenderJob *job) {
    if (painter->backend == BACKEND_CPU) {
        renderer_draw(painter_renderer(painter, frame->scene), frame, job);
        return NULL;
    }
    const char *problem = draw_with_gl(painter, frame, job);
    if (!problem) return NULL;
    snprintf(painter->problem, sizeof painter->problem, "OpenGL failed, so the CPU draws: %s",
             problem);
    painter->backend = BACKEND_CPU;
    RenderJob again = *job;
    again.first_sample = 0;
    renderer_draw(painter_renderer(painter, frame->scene), frame, &again);
    return painter->problem;
}
