// Requests overwrite each other in one order, so the thread always draws the latest. Refining is
// given up for any change. A draft is only given up for a save, since during a drag each would be
// overtaken before it was done. Shots rotate through three places, so neither side waits.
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

// Refining starts a moment after a change, in case another follows. There may be no vsync to hold
// playing to the screen's rate.
static const double rest_seconds = 0.03, frame_seconds = 1 / 60.0;

// Nothing can be drawn while a shader compiles, so that waits until the user has paused.
static const double shader_rest_seconds = 0.2;

typedef struct {
    Script *script;
    bool has_view, picks, saves;
    View view;
    double pick_x, pick_y;
} Order;

struct Studio {
    pthread_t thread;
    CpuOptions cpu;
    const char *script_path;
    atomic_bool is_closing, cancels_draft, cancels_refining;

    pthread_mutex_t lock; // For all below, but for the shots that are being drawn and shown.
    pthread_cond_t wake;
    Order order;
    float *uniforms;
    int uniform_count, edition;
    Shot shots[3], *drawn, *waiting, *shown;
    bool has_shot;
};

typedef struct {
    Easel easel;
    int edition;
    double due; // When to draw again without being asked.
    double shader_due;
    bool needs_draft; // The view has had no picture from the chosen back end yet.
} Worker;

static void swap_shots(Shot **a, Shot **b) {
    Shot *first = *a;
    *a = *b;
    *b = first;
}

static void publish(Studio *studio, int edition) {
    studio->drawn->edition = edition;
    pthread_mutex_lock(&studio->lock);
    swap_shots(&studio->drawn, &studio->waiting);
    studio->has_shot = true;
    pthread_mutex_unlock(&studio->lock);
    event_post(EVENT_SHOT);
}

static bool has_work(const Studio *studio) {
    return studio->is_closing || studio->order.has_view || studio->order.picks ||
           studio->order.saves;
}

static void wait_for_work(Studio *studio, double due) {
    while (!has_work(studio) && clock_seconds() < due) {
        double until = fmin(due, INT32_MAX);
        struct timespec deadline = {(time_t)until, (long)(1e9 * (until - floor(until)))};
        pthread_cond_clockwait(&studio->wake, &studio->lock, CLOCK_MONOTONIC, &deadline);
    }
}

// The caller frees the copy of the uniforms.
static Order take_order(Studio *studio, Worker *worker, float **uniforms) {
    pthread_mutex_lock(&studio->lock);
    wait_for_work(studio, worker->due);
    Order order = studio->order;
    studio->order = (Order){0};
    size_t size = sizeof(float) * (size_t)studio->uniform_count;
    *uniforms = order.has_view ? memcpy(memory_resize(NULL, size), studio->uniforms, size) : NULL;
    studio->cancels_draft = studio->is_closing;
    studio->cancels_refining = studio->is_closing;
    worker->edition = studio->edition;
    pthread_mutex_unlock(&studio->lock);
    return order;
}

static void draft(Studio *studio, Worker *worker) {
    Easel *easel = &worker->easel;
    double started = clock_seconds();
    bool is_sketch = easel_lacks_shader(easel) && started < worker->shader_due;
    bool is_drawn =
        (is_sketch ? easel_sketch : easel_draft)(easel, &studio->cancels_draft, studio->drawn);
    if (is_drawn) publish(studio, worker->edition);
    worker->needs_draft = is_sketch || !is_drawn;
    if (!is_drawn)
        worker->due = started;
    else if (easel->view.is_playing)
        worker->due = started + frame_seconds;
    else
        worker->due = is_sketch ? worker->shader_due : clock_seconds() + rest_seconds;
}

static void refine(Studio *studio, Worker *worker) {
    bool is_refined = easel_refine(&worker->easel, &studio->cancels_refining, studio->drawn);
    if (is_refined) publish(studio, worker->edition);
    if (!is_refined || easel_is_finished(&worker->easel)) worker->due = INFINITY;
}

static void save(Studio *studio, Easel *easel) {
    Picture picture = {0};
    if (easel_finish(easel, &studio->is_closing, &picture))
        screenshot_write(&picture, backend_cpu(easel->backend)->pool, studio->script_path);
    picture_free(&picture);
}

static void follow_order(Studio *studio, Worker *worker) {
    Easel *easel = &worker->easel;
    float *uniforms;
    Order order = take_order(studio, worker, &uniforms);
    if (order.script) easel_load(easel, order.script);
    if (order.has_view) easel_set_view(easel, &order.view, uniforms);
    if (order.has_view) worker->shader_due = clock_seconds() + shader_rest_seconds;
    free(uniforms);
    if (order.picks) easel_pick(easel, order.pick_x, order.pick_y);
    if (order.saves) save(studio, easel);
    if (!order.has_view && clock_seconds() < worker->due) return;
    if (order.has_view || worker->needs_draft || easel->view.is_playing)
        draft(studio, worker);
    else
        refine(studio, worker);
}

static void *work(void *context) {
    Studio *studio = context;
    Worker worker = {.due = INFINITY};
    // On Linux this is for one thread, and for those that it starts.
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, 0) + NICENESS);
    easel_open(&worker.easel, studio->cpu);
    while (!studio->is_closing) follow_order(studio, &worker);
    easel_close(&worker.easel);
    return NULL;
}

Studio *studio_new(CpuOptions cpu, const char *script_path) {
    Studio *studio = memory_resize(NULL, sizeof *studio);
    *studio = (Studio){.cpu = cpu,
                       .script_path = script_path,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER,
                       .drawn = &studio->shots[0],
                       .waiting = &studio->shots[1],
                       .shown = &studio->shots[2]};
    pthread_create(&studio->thread, NULL, work, studio);
    return studio;
}

static void unlock_and_wake(Studio *studio) {
    pthread_mutex_unlock(&studio->lock);
    pthread_cond_signal(&studio->wake);
}

void studio_free(Studio *studio) {
    pthread_mutex_lock(&studio->lock);
    studio->is_closing = true;
    studio->cancels_draft = true;
    studio->cancels_refining = true;
    unlock_and_wake(studio);
    pthread_join(studio->thread, NULL);
    if (studio->order.script) script_free(studio->order.script);
    for (int i = 0; i < COUNT_OF(studio->shots); i++) picture_free(&studio->shots[i].picture);
    free(studio->uniforms);
    free(studio);
}

void studio_drop_draft(Studio *studio) {
    studio->cancels_draft = true;
}

void studio_show(Studio *studio, Script *script, const View *view, const float *uniforms) {
    pthread_mutex_lock(&studio->lock);
    if (script) {
        if (studio->order.script) script_free(studio->order.script);
        studio->order.script = script;
        studio->uniform_count = script->scene->uniform_count;
        studio->edition++;
    }
    size_t size = sizeof(float) * (size_t)studio->uniform_count;
    studio->uniforms = memcpy(memory_resize(studio->uniforms, size), uniforms, size);
    studio->order.view = *view;
    studio->order.has_view = true;
    studio->cancels_refining = true;
    unlock_and_wake(studio);
}

const Shot *studio_take_shot(Studio *studio) {
    pthread_mutex_lock(&studio->lock);
    bool has_shot = studio->has_shot;
    if (has_shot) swap_shots(&studio->shown, &studio->waiting);
    studio->has_shot = false;
    pthread_mutex_unlock(&studio->lock);
    return has_shot ? studio->shown : NULL;
}

void studio_pick(Studio *studio, double x, double y) {
    pthread_mutex_lock(&studio->lock);
    studio->order.picks = true;
    studio->order.pick_x = x;
    studio->order.pick_y = y;
    unlock_and_wake(studio);
}

void studio_save(Studio *studio) {
    pthread_mutex_lock(&studio->lock);
    studio->order.saves = true;
    unlock_and_wake(studio);
}
