// A changed view is first drawn small enough to keep up. Once it rests, it is drawn at full size,
// with more samples in each round, until it is the very picture that `-o` would write.
#include "preview/draw/progressive.h"

#include "base/clock.h"
#include "preview/event.h"
#include "render/film.h"

enum { MAX_COARSE_SAMPLES = 4, CHECKS_ACROSS = 60 };

// A round is kept short because a click must wait for its end.
static const double round_seconds = 0.25;

// A picture that takes longer than this to refine shows its progress.
static const double slow_seconds = 2;

// A coarse picture gets more than one sample for each pixel if they fit in this time.
static const double spare_seconds = 0.01;

// A coarse picture that takes this long was sized from a stale cost, and is started again smaller.
static const double overdue_seconds = 0.25;

void progressive_open(Progressive *render, CpuOptions cpu) {
    *render = (Progressive){.backend = backend_new(cpu), .view.backend_kind = BACKEND_CPU};
}

static void unload(Progressive *render) {
    if (!render->script) return;
    backend_forget_scene(render->backend);
    field_free(render->field);
    frame_free(render->frame);
    script_free(render->script);
}

void progressive_close(Progressive *render) {
    unload(render);
    backend_free(render->backend);
    free(render->sums);
}

void progressive_load(Progressive *render, Script *script) {
    unload(render);
    render->script = script;
    render->frame = frame_new(script->scene, 0, script->scene->width, script->scene->height,
                              backend_cpu(render->backend)->pool);
    render->distance = NULL;
    render->field = NULL;
    render->cpu.is_warm = render->gl.is_warm = false;
}

// The cut's field has these numbers built in.
static void set_shape_uniform(Progressive *render, int slot, float value) {
    if (render->frame->uniforms[slot] == value) return;
    render->frame->uniforms[slot] = value;
    field_free(render->field);
    render->field = NULL;
}

void progressive_set_view(Progressive *render, const View *view, const float *uniforms) {
    if (view->backend_kind != render->view.backend_kind)
        backend_choose(render->backend, view->backend_kind);
    render->view = *view;
    render->samples_done = 0;
    for (int i = UNIFORM_PARAMS; i < render->frame->scene->uniform_count; i++)
        set_shape_uniform(render, i, uniforms[i]);
}

bool progressive_is_finished(const Progressive *render) {
    return render->samples_done == render->frame->scene->samples;
}

static void move_frame(void *context, double offset) {
    Progressive *render = context;
    const View *view = &render->view;
    Frame *frame = render->frame;
    double time = view_time(view, clock_seconds()) + offset;
    set_shape_uniform(render, UNIFORM_TIME, (float)time);
    render->orbit = orbit_of_scene(frame->scene, frame->uniforms);
    if (view->has_orbit)
        render->orbit.eye = view->orbit.eye, render->orbit.target = view->orbit.target;
    if (view->turn_seconds) orbit_turn(&render->orbit, 2 * M_PI * time / view->turn_seconds, 0);
    orbit_apply(&render->orbit, frame);
}

static void set_up_frame(Progressive *render, int width, int height) {
    render->frame->uniforms[UNIFORM_RESOLUTION] = (float)width;
    render->frame->uniforms[UNIFORM_RESOLUTION + 1] = (float)height;
    move_frame(render, 0);
}

static const Field *field_of(Progressive *render) {
    const Frame *frame = render->frame;
    if (!render->distance) render->distance = scene_distance(frame->scene, DISTANCE_VALUE, true);
    if (!render->field)
        render->field =
            field_new(render->distance, frame->uniforms, backend_cpu(render->backend)->engine);
    return render->field;
}

static bool resize(Picture *picture, int width, int height) {
    if (picture->pixels && picture->width == width && picture->height == height) return true;
    picture_free(picture);
    *picture = (Picture){.width = width, .height = height};
    return picture_allocate(picture);
}

// Fills in the job's region and pixels. Returns the seconds that it took, or -1 if it did not end.
static double draw_picture(Progressive *render, RenderJob job, Picture *picture) {
    if (!resize(picture, job.width, job.height)) return -1;
    double started = clock_seconds();
    job.pixels = picture->pixels;
    set_up_frame(render, job.width, job.height);
    const char *problem = backend_draw(render->backend, render->frame, &job);
    if (problem) event_post_message("%s", problem);
    if (render->view.cut.is_shown)
        cut_draw(&render->view.cut, render->frame, field_of(render),
                 backend_cpu(render->backend)->pool, job.cancel, picture);
    return *job.cancel ? -1 : clock_seconds() - started;
}

static void lay_over_checks(Picture *picture) {
    uint8_t *pixel = picture->pixels;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++, pixel += 4) {
            int check = x * CHECKS_ACROSS / picture->width + y * CHECKS_ACROSS / picture->width;
            int grey = check % 2 ? 92 : 112;
            for (int i = 0; i < 3; i++)
                pixel[i] = (uint8_t)(grey + (pixel[i] - grey) * pixel[3] / 255);
        }
    }
}

static bool draw_result(Progressive *render, RenderJob job, RenderResult *result) {
    result->seconds = draw_picture(render, job, &result->picture);
    if (result->seconds < 0) return false;
    if (render->frame->scene->is_transparent) lay_over_checks(&result->picture);
    result->orbit = render->orbit;
    result->samples = job.sample_count;
    result->is_finished = false;
    result->progress = 0;
    result->backend_kind = backend_kind_of(render->backend);
    backend_describe(render->backend, result->backend, sizeof result->backend);
    return true;
}

static BackendState *backend_state(Progressive *render) {
    return backend_kind_of(render->backend) == BACKEND_GL ? &render->gl : &render->cpu;
}

typedef struct {
    Resolution *resolution;
    atomic_bool *cancel;
    double started, samples;
} Deadline;

static void give_up_if_overdue(void *context, double share) {
    const Deadline *deadline = context;
    double seconds = clock_seconds() - deadline->started;
    if (seconds < overdue_seconds || share >= 1 || *deadline->cancel) return;
    *deadline->resolution = (Resolution){0};
    resolution_record(deadline->resolution, seconds, fmax(share * deadline->samples, 1));
    *deadline->cancel = true;
}

static bool draw_coarse(Progressive *render, int steps, int samples, atomic_bool *cancel,
                        RenderResult *result) {
    int width = (render->view.width * steps + RESOLUTION_STEPS - 1) / RESOLUTION_STEPS,
        height = (render->view.height * steps + RESOLUTION_STEPS - 1) / RESOLUTION_STEPS;
    Deadline deadline = {&backend_state(render)->resolution, cancel, clock_seconds(),
                         (double)width * height * samples};
    RenderJob job = {.width = width,
                     .height = height,
                     .sample_count = samples,
                     .cancel = cancel,
                     .progress = steps > 1 ? give_up_if_overdue : NULL,
                     .context = &deadline};
    if (!draw_result(render, job, result)) return false;
    resolution_record(deadline.resolution, result->seconds, deadline.samples);
    return true;
}

// Draws one pixel so that compiling is not timed, and then a thumbnail if the cost is unknown.
static bool warm_up(Progressive *render, atomic_bool *cancel, RenderResult *result) {
    if (backend_state(render)->is_warm) return true;
    RenderJob pixel = {.width = 1, .height = 1, .sample_count = 1, .cancel = cancel};
    if (!draw_result(render, pixel, result)) return false;
    BackendState *state = backend_state(render); // The CPU may just have taken over.
    state->is_warm = state->resolution.samples > 0 || draw_coarse(render, 1, 1, cancel, result);
    return state->is_warm;
}

bool progressive_coarse(Progressive *render, atomic_bool *cancel, RenderResult *result) {
    if (!warm_up(render, cancel, result)) return false;
    Resolution *resolution = &backend_state(render)->resolution;
    double pixels = (double)render->view.width * render->view.height;
    int max = SDL_min(render->frame->scene->samples, MAX_COARSE_SAMPLES);
    return draw_coarse(render, resolution_choose_steps(resolution, pixels),
                       resolution_samples_within(resolution, spare_seconds, pixels, max), cancel,
                       result);
}

bool progressive_lacks_shader(const Progressive *render) {
    return backend_kind_of(render->backend) == BACKEND_GL && !render->gl.is_warm;
}

bool progressive_placeholder(Progressive *render, atomic_bool *cancel, RenderResult *result) {
    backend_choose(render->backend, BACKEND_CPU);
    bool is_drawn = progressive_coarse(render, cancel, result);
    backend_choose(render->backend, BACKEND_GL);
    result->backend_kind = BACKEND_GL;
    result->backend[0] = 0;
    return is_drawn;
}

bool progressive_refine(Progressive *render, const atomic_bool *cancel, RenderResult *result) {
    const View *view = &render->view;
    size_t pixels = (size_t)view->width * (size_t)view->height,
           size = film_sums_size(render->frame->scene, view->width, view->height);
    if (render->sums_size != size)
        render->sums = memory_resize(render->sums, render->sums_size = size);
    Resolution *resolution = &backend_state(render)->resolution;
    int done = render->samples_done, left = render->frame->scene->samples - done;
    int more =
        done ? resolution_samples_within(resolution, round_seconds, (double)pixels, left) : 1;
    if (!left) more = 0; // A screenshot has drawn them.
    RenderJob job = {0,
                     0,
                     view->width,
                     view->height,
                     done,
                     done + more,
                     render->sums,
                     .cancel = cancel,
                     .move = move_frame,
                     .context = render};
    if (!draw_result(render, job, result)) return false;
    if (more) resolution_record(resolution, result->seconds / more, (double)pixels);
    render->samples_done += more;
    result->is_finished = progressive_is_finished(render);
    if (!result->is_finished && result->seconds / more * (done + left) > slow_seconds)
        result->progress = (double)render->samples_done / (done + left);
    return true;
}

static void report_pick(Span span, const float p[3]) {
    if (!span.source) {
        event_post_message("The studio's floor at [%.4g, %.4g, %.4g]", p[0], p[1], p[2]);
        return;
    }
    Position at = source_position(span.source, span.start);
    event_post_message("%s:%d:%d: %.*s at [%.4g, %.4g, %.4g]", span.source->path, at.line,
                       at.column, (int)strcspn(span_text(span), "({ \t\r\n"), span_text(span), p[0],
                       p[1], p[2]);
}

void progressive_pick(Progressive *render, double x, double y) {
    const View *view = &render->view;
    const Scene *scene = render->frame->scene;
    int column = (int)(x * view->width), row = (int)(y * view->height);
    float p[3], value;
    set_up_frame(render, view->width, view->height);
    if (view->cut.is_shown && cut_pick(&view->cut, render->frame, column, row, p)) {
        field_probe(field_of(render), backend_cpu(render->backend)->pool, (const float(*)[3])p,
                    &value, 1);
        event_post_message("The distance is %.4g at [%.4g, %.4g, %.4g]", value, p[0], p[1], p[2]);
        return;
    }
    int instance =
        renderer_pick(backend_renderer(render->backend, scene), render->frame, column, row, p);
    if (instance < 0) return;
    report_pick(scene_pick(scene, &scene->instances.items[instance], render->frame->uniforms, p),
                p);
}

bool progressive_finish(Progressive *render, const atomic_bool *cancel, Picture *picture) {
    const Scene *scene = render->frame->scene;
    RenderJob job = {.width = render->view.width,
                     .height = render->view.height,
                     .sample_count = scene->samples,
                     .cancel = cancel,
                     .move = move_frame,
                     .context = render};
    // Refining may have done most of the work, or all of it.
    if (render->samples_done) {
        job.first_sample = render->samples_done;
        job.sums = render->sums;
        render->samples_done = scene->samples;
    }
    if (draw_picture(render, job, picture) < 0) return false;
    picture->kind = scene->is_transparent ? PICTURE_RGBA : PICTURE_RGB;
    picture->holds_data = render->view.pass != PASS_COLOR;
    return true;
}
