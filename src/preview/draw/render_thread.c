// Requests overwrite each other, so the thread always draws the latest. Any change cancels
// refining. Only a save cancels a coarse picture, since during a drag none would ever finish.
// Pictures are triple-buffered, so neither thread waits for the other.
#include "preview/draw/render_thread.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "preview/draw/progressive.h"
#include "preview/event.h"
#include "preview/screenshot.h"

// Drawing takes every core, but gives way to input, to compiling and to the user's editor.
enum { NICENESS = 4 };

// Refining starts a moment after a change, in case another follows. Animation has its own frame
// limit, as there may be no vsync.
static const double rest_seconds = 0.03, frame_seconds = 1 / 60.0;

// Nothing can be drawn while a shader compiles, so that waits until the user has paused.
static const double shader_rest_seconds = 0.2;

typedef struct {
    Script *script;
    bool has_view, picks, saves;
    View view;
    double pick_x, pick_y;
} Request;

struct RenderThread {
    pthread_t handle;
    CpuOptions cpu;
    const char *script_path;
    atomic_bool is_closing, cancels_coarse, cancels_refining;

    pthread_mutex_t lock; // Guards all below, except *drawn and *shown.
    pthread_cond_t wake;
    Request request;
    float *uniforms;
    int uniform_count, generation;
    RenderResult results[3], *drawn, *waiting, *shown;
    bool has_result;
};

typedef struct {
    Progressive render;
    int generation;
    double due; // When to draw again without being asked.
    double shader_due;
    bool needs_coarse; // The view has had no picture from the chosen back end yet.
} Worker;

static void swap_results(RenderResult **a, RenderResult **b) {
    RenderResult *first = *a;
    *a = *b;
    *b = first;
}

static void publish(RenderThread *thread, int generation) {
    thread->drawn->generation = generation;
    pthread_mutex_lock(&thread->lock);
    swap_results(&thread->drawn, &thread->waiting);
    thread->has_result = true;
    pthread_mutex_unlock(&thread->lock);
    event_post(EVENT_RESULT);
}

static bool has_work(const RenderThread *thread) {
    return thread->is_closing || thread->request.has_view || thread->request.picks ||
           thread->request.saves;
}

static void wait_for_work(RenderThread *thread, double due) {
    while (!has_work(thread) && clock_seconds() < due) {
        double until = fmin(due, INT32_MAX);
        struct timespec deadline = {(time_t)until, (long)(1e9 * (until - floor(until)))};
        pthread_cond_clockwait(&thread->wake, &thread->lock, CLOCK_MONOTONIC, &deadline);
    }
}

// The caller frees the copy of the uniforms.
static Request take_request(RenderThread *thread, Worker *worker, float **uniforms) {
    pthread_mutex_lock(&thread->lock);
    wait_for_work(thread, worker->due);
    Request request = thread->request;
    thread->request = (Request){0};
    size_t size = sizeof(float) * (size_t)thread->uniform_count;
    *uniforms = request.has_view ? memcpy(memory_resize(NULL, size), thread->uniforms, size) : NULL;
    thread->cancels_coarse = thread->is_closing;
    thread->cancels_refining = thread->is_closing;
    worker->generation = thread->generation;
    pthread_mutex_unlock(&thread->lock);
    return request;
}

static void draw_coarse(RenderThread *thread, Worker *worker) {
    Progressive *render = &worker->render;
    double started = clock_seconds();
    bool is_placeholder = progressive_lacks_shader(render) && started < worker->shader_due;
    bool is_drawn = (is_placeholder ? progressive_placeholder : progressive_coarse)(
        render, &thread->cancels_coarse, thread->drawn);
    if (is_drawn) publish(thread, worker->generation);
    worker->needs_coarse = is_placeholder || !is_drawn;
    if (!is_drawn)
        worker->due = started;
    else if (render->view.is_playing)
        worker->due = started + frame_seconds;
    else
        worker->due = is_placeholder ? worker->shader_due : clock_seconds() + rest_seconds;
}

static void refine(RenderThread *thread, Worker *worker) {
    bool is_refined = progressive_refine(&worker->render, &thread->cancels_refining, thread->drawn);
    if (is_refined) publish(thread, worker->generation);
    if (!is_refined || progressive_is_finished(&worker->render)) worker->due = INFINITY;
}

static void save(RenderThread *thread, Progressive *render) {
    Picture picture = {0};
    if (progressive_finish(render, &thread->is_closing, &picture))
        screenshot_write(&picture, backend_cpu(render->backend)->pool, thread->script_path);
    picture_free(&picture);
}

static void follow_request(RenderThread *thread, Worker *worker) {
    Progressive *render = &worker->render;
    float *uniforms;
    Request request = take_request(thread, worker, &uniforms);
    if (request.script) progressive_load(render, request.script);
    if (request.has_view) progressive_set_view(render, &request.view, uniforms);
    if (request.has_view) worker->shader_due = clock_seconds() + shader_rest_seconds;
    free(uniforms);
    if (request.picks) progressive_pick(render, request.pick_x, request.pick_y);
    if (request.saves) save(thread, render);
    if (!request.has_view && clock_seconds() < worker->due) return;
    if (request.has_view || worker->needs_coarse || render->view.is_playing)
        draw_coarse(thread, worker);
    else
        refine(thread, worker);
}

static void *work(void *context) {
    RenderThread *thread = context;
    Worker worker = {.due = INFINITY};
    // On Linux this is for one thread, and for those that it starts.
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
    progressive_open(&worker.render, thread->cpu);
    while (!thread->is_closing) follow_request(thread, &worker);
    progressive_close(&worker.render);
    return NULL;
}

RenderThread *render_thread_new(CpuOptions cpu, const char *script_path) {
    RenderThread *thread = memory_resize(NULL, sizeof *thread);
    *thread = (RenderThread){.cpu = cpu,
                             .script_path = script_path,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .wake = PTHREAD_COND_INITIALIZER,
                             .drawn = &thread->results[0],
                             .waiting = &thread->results[1],
                             .shown = &thread->results[2]};
    pthread_create(&thread->handle, NULL, work, thread);
    return thread;
}

static void unlock_and_wake(RenderThread *thread) {
    pthread_mutex_unlock(&thread->lock);
    pthread_cond_signal(&thread->wake);
}

void render_thread_free(RenderThread *thread) {
    pthread_mutex_lock(&thread->lock);
    thread->is_closing = true;
    thread->cancels_coarse = true;
    thread->cancels_refining = true;
    unlock_and_wake(thread);
    pthread_join(thread->handle, NULL);
    if (thread->request.script) script_free(thread->request.script);
    for (int i = 0; i < COUNT_OF(thread->results); i++) picture_free(&thread->results[i].picture);
    free(thread->uniforms);
    free(thread);
}

void render_thread_cancel_coarse(RenderThread *thread) {
    thread->cancels_coarse = true;
}

void render_thread_show(RenderThread *thread, Script *script, const View *view,
                        const float *uniforms) {
    pthread_mutex_lock(&thread->lock);
    if (script) {
        if (thread->request.script) script_free(thread->request.script);
        thread->request.script = script;
        thread->uniform_count = script->scene->uniform_count;
        thread->generation++;
    }
    size_t size = sizeof(float) * (size_t)thread->uniform_count;
    thread->uniforms = memcpy(memory_resize(thread->uniforms, size), uniforms, size);
    thread->request.view = *view;
    thread->request.has_view = true;
    thread->cancels_refining = true;
    unlock_and_wake(thread);
}

const RenderResult *render_thread_take_result(RenderThread *thread) {
    pthread_mutex_lock(&thread->lock);
    bool has_result = thread->has_result;
    if (has_result) swap_results(&thread->shown, &thread->waiting);
    thread->has_result = false;
    pthread_mutex_unlock(&thread->lock);
    return has_result ? thread->shown : NULL;
}

void render_thread_pick(RenderThread *thread, double x, double y) {
    pthread_mutex_lock(&thread->lock);
    thread->request.picks = true;
    thread->request.pick_x = x;
    thread->request.pick_y = y;
    unlock_and_wake(thread);
}

void render_thread_save(RenderThread *thread) {
    pthread_mutex_lock(&thread->lock);
    thread->request.saves = true;
    unlock_and_wake(thread);
}
