// OpenGL always runs in a context of its own and hands back pixels, as the CPU does. So the window
// has one way to show a picture, and a failing driver cannot take the window with it.
#include "render/backend.h"

#include <glob.h>
#include <stdlib.h>

#include "gl/context.h"
#include "gl/renderer.h"
#include "render/film.h"

const char *const pass_names[PASS_COUNT] = {"color", "depth", "normal", "steps", "albedo"};

struct Backend {
    Cpu cpu;
    Renderer *renderer;
    GlContext *context;
    GlRenderer *gl;
    Film *film;
    BackendKind kind;
    char problem[512];
};

Backend *backend_new(CpuOptions cpu) {
    Backend *backend = memory_resize(NULL, sizeof *backend);
    *backend = (Backend){.cpu = cpu_open(cpu), .film = film_new(), .kind = BACKEND_CPU};
    return backend;
}

void backend_free(Backend *backend) {
    backend_forget_scene(backend);
    if (backend->context) gl_context_free(backend->context);
    film_free(backend->film);
    cpu_close(&backend->cpu);
    free(backend);
}

const Cpu *backend_cpu(const Backend *backend) {
    return &backend->cpu;
}

bool backend_may_have_gpu(void) {
    glob_t found;
    bool has_one = glob("/dev/{dri/renderD*,nvidiactl,dxg}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return has_one;
}

static bool open_context(Backend *backend, const char **problem) {
    if (!backend->context) backend->context = gl_context_new(problem);
    return backend->context != NULL;
}

void backend_choose(Backend *backend, BackendKind kind) {
    const char *problem;
    if (kind == BACKEND_AUTOMATIC)
        kind = backend_may_have_gpu() && open_context(backend, &problem) && gl_driver_is_hardware()
                   ? BACKEND_GL
                   : BACKEND_CPU;
    backend->kind = kind;
}

BackendKind backend_kind_of(const Backend *backend) {
    return backend->kind;
}

void backend_describe(const Backend *backend, char *text, size_t size) {
    int threads = pool_size(backend->cpu.pool);
    if (backend->kind == BACKEND_GL && backend->context)
        snprintf(text, size, "OpenGL, %s", gl_driver_name());
    else
        snprintf(text, size, "CPU, %s, %d thread%s", cpu_instruction_set(&backend->cpu), threads,
                 threads == 1 ? "" : "s");
}

void backend_forget_scene(Backend *backend) {
    if (backend->renderer) renderer_free(backend->renderer);
    if (backend->gl) gl_renderer_free(backend->gl);
    backend->renderer = NULL;
    backend->gl = NULL;
}

Renderer *backend_renderer(Backend *backend, const Scene *scene) {
    if (!backend->renderer) backend->renderer = renderer_new(scene, &backend->cpu);
    return backend->renderer;
}

const char *backend_sample(Backend *backend, const Frame *frame, const RenderJob *job) {
    if (backend->kind == BACKEND_CPU) {
        renderer_draw(backend_renderer(backend, frame->scene), frame, job);
        return NULL;
    }
    const char *problem;
    if (!open_context(backend, &problem)) return problem;
    if (!backend->gl) backend->gl = gl_renderer_new(frame->scene);
    return gl_renderer_draw(backend->gl, frame, job) ? NULL : gl_renderer_problem(backend->gl);
}

const char *backend_draw(Backend *backend, const Frame *frame, RenderJob *job) {
    const char *problem = film_draw(backend->film, backend, frame, job);
    if (!problem) return NULL;
    snprintf(backend->problem, sizeof backend->problem, "OpenGL failed, so the CPU draws: %s",
             problem);
    backend->kind = BACKEND_CPU;
    job->first_sample = 0;
    film_draw(backend->film, backend, frame, job);
    return backend->problem;
}
