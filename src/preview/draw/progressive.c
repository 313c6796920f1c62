// A changed view is first drawn small enough to keep up. Once it rests, it is drawn at full size,
// with more samples in each round, until it is the very picture that `-o` would write.
#include "preview/draw/progressive.h"

#include "base/clock.h"
#include "preview/event.h"

enum { MAX_DRAFT_SAMPLES = 4, CHECKS_ACROSS = 60 };

// A round is kept short because a click must wait for its end.
static const double round_seconds = 0.25;

// A draft gets more than one sample for each pixel if they fit in this time.
static const double spare_seconds = 0.01;

// A draft is sized by what earlier ones cost, even those of an earlier script. One that takes this
// long was misjudged, and a smaller one will be ready sooner.
static const double overdue_seconds = 0.25;

void easel_open(Easel *easel, CpuOptions cpu) {
    *easel = (Easel){.backend = backend_new(cpu), .view.backend_kind = BACKEND_CPU};
}

static void unload(Easel *easel) {
    if (!easel->script) return;
    backend_forget_scene(easel->backend);
    field_free(easel->field);
    frame_free(easel->frame);
    script_free(easel->script);
}

void easel_close(Easel *easel) {
    unload(easel);
    backend_free(easel->backend);
    free(easel->sums);
}

void easel_load(Easel *easel, Script *script) {
    unload(easel);
    easel->script = script;
    easel->frame = frame_new(script->scene, 0, script->scene->width, script->scene->height);
    easel->distance = NULL;
    easel->field = NULL;
    easel->cpu.is_warm = easel->gl.is_warm = false;
}

// The cut's field has these numbers built in.
static void set_shape_uniform(Easel *easel, int slot, float value) {
    if (easel->frame->uniforms[slot] == value) return;
    easel->frame->uniforms[slot] = value;
    field_free(easel->field);
    easel->field = NULL;
}

void easel_set_view(Easel *easel, const View *view, const float *uniforms) {
    if (view->backend_kind != easel->view.backend_kind)
        backend_choose(easel->backend, view->backend_kind);
    easel->view = *view;
    easel->samples_done = 0;
    for (int i = UNIFORM_PARAMS; i < easel->frame->scene->uniform_count; i++)
        set_shape_uniform(easel, i, uniforms[i]);
}

bool easel_is_finished(const Easel *easel) {
    return easel->samples_done == easel->frame->scene->samples;
}

static void pose(Easel *easel, int width, int height) {
    const View *view = &easel->view;
    Frame *frame = easel->frame;
    double time = view_time(view, clock_seconds());
    set_shape_uniform(easel, UNIFORM_TIME, (float)time);
    frame->uniforms[UNIFORM_RESOLUTION] = (float)width;
    frame->uniforms[UNIFORM_RESOLUTION + 1] = (float)height;
    easel->orbit = orbit_of_scene(frame->scene, frame->uniforms);
    if (view->has_orbit)
        easel->orbit.eye = view->orbit.eye, easel->orbit.target = view->orbit.target;
    if (view->turn_seconds) orbit_turn(&easel->orbit, 2 * M_PI * time / view->turn_seconds, 0);
    orbit_apply(&easel->orbit, frame);
}

static const Field *field_of(Easel *easel) {
    const Frame *frame = easel->frame;
    if (!easel->distance) easel->distance = scene_distance(frame->scene, DISTANCE_VALUE, true);
    if (!easel->field)
        easel->field =
            field_new(easel->distance, frame->uniforms, backend_cpu(easel->backend)->engine);
    return easel->field;
}

static bool resize(Picture *picture, int width, int height) {
    if (picture->pixels && picture->width == width && picture->height == height) return true;
    picture_free(picture);
    *picture = (Picture){.width = width, .height = height};
    return picture_allocate(picture);
}

// Fills in the job's region and pixels. Returns the seconds that it took, or -1 if it did not end.
static double paint(Easel *easel, RenderJob job, Picture *picture) {
    if (!resize(picture, job.width, job.height)) return -1;
    double started = clock_seconds();
    job.pixels = picture->pixels;
    pose(easel, job.width, job.height);
    const char *problem = backend_draw(easel->backend, easel->frame, &job);
    if (problem) event_post_message("%s", problem);
    if (easel->view.cut.is_shown)
        cut_draw(&easel->view.cut, easel->frame, field_of(easel), backend_cpu(easel->backend)->pool,
                 job.cancel, picture);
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

static bool shoot(Easel *easel, RenderJob job, Shot *shot) {
    shot->seconds = paint(easel, job, &shot->picture);
    if (shot->seconds < 0) return false;
    if (easel->frame->scene->is_transparent) lay_over_checks(&shot->picture);
    shot->orbit = easel->orbit;
    shot->samples = job.sample_count;
    shot->is_finished = false;
    shot->backend_kind = backend_kind_of(easel->backend);
    backend_describe(easel->backend, shot->backend, sizeof shot->backend);
    return true;
}

static Hand *hand_of(Easel *easel) {
    return backend_kind_of(easel->backend) == BACKEND_GL ? &easel->gl : &easel->cpu;
}

typedef struct {
    Pace *pace;
    atomic_bool *cancel;
    double started, samples;
} Deadline;

static void give_up_if_overdue(void *context, double share) {
    const Deadline *deadline = context;
    double seconds = clock_seconds() - deadline->started;
    if (seconds < overdue_seconds || share >= 1 || *deadline->cancel) return;
    *deadline->pace = (Pace){0};
    pace_record(deadline->pace, seconds, fmax(share * deadline->samples, 1));
    *deadline->cancel = true;
}

static bool shoot_draft(Easel *easel, int steps, int samples, atomic_bool *cancel, Shot *shot) {
    int width = (easel->view.width * steps + PACE_STEPS - 1) / PACE_STEPS,
        height = (easel->view.height * steps + PACE_STEPS - 1) / PACE_STEPS;
    Deadline deadline = {&hand_of(easel)->pace, cancel, clock_seconds(),
                         (double)width * height * samples};
    RenderJob job = {.width = width,
                     .height = height,
                     .sample_count = samples,
                     .cancel = cancel,
                     .progress = steps > 1 ? give_up_if_overdue : NULL,
                     .context = &deadline};
    if (!shoot(easel, job, shot)) return false;
    pace_record(deadline.pace, shot->seconds, deadline.samples);
    return true;
}

// One pixel gets the compiling out of the way. With no pace to go by, a thumbnail tells the price.
static bool warm_up(Easel *easel, atomic_bool *cancel, Shot *shot) {
    if (hand_of(easel)->is_warm) return true;
    RenderJob pixel = {.width = 1, .height = 1, .sample_count = 1, .cancel = cancel};
    if (!shoot(easel, pixel, shot)) return false;
    Hand *hand = hand_of(easel); // The CPU may just have taken over.
    hand->is_warm = hand->pace.samples > 0 || shoot_draft(easel, 1, 1, cancel, shot);
    return hand->is_warm;
}

bool easel_draft(Easel *easel, atomic_bool *cancel, Shot *shot) {
    if (!warm_up(easel, cancel, shot)) return false;
    Pace *pace = &hand_of(easel)->pace;
    double pixels = (double)easel->view.width * easel->view.height;
    int most = SDL_min(easel->frame->scene->samples, MAX_DRAFT_SAMPLES);
    return shoot_draft(easel, pace_choose_steps(pace, pixels),
                       pace_samples_within(pace, spare_seconds, pixels, most), cancel, shot);
}

bool easel_lacks_shader(const Easel *easel) {
    return backend_kind_of(easel->backend) == BACKEND_GL && !easel->gl.is_warm;
}

bool easel_sketch(Easel *easel, atomic_bool *cancel, Shot *shot) {
    backend_choose(easel->backend, BACKEND_CPU);
    bool is_drawn = easel_draft(easel, cancel, shot);
    backend_choose(easel->backend, BACKEND_GL);
    shot->backend_kind = BACKEND_GL;
    shot->backend[0] = 0;
    return is_drawn;
}

bool easel_refine(Easel *easel, const atomic_bool *cancel, Shot *shot) {
    const View *view = &easel->view;
    size_t pixels = (size_t)view->width * (size_t)view->height, size = 4 * sizeof(float) * pixels;
    if (easel->sums_size != size) easel->sums = memory_resize(easel->sums, easel->sums_size = size);
    Pace *pace = &hand_of(easel)->pace;
    int done = easel->samples_done, left = easel->frame->scene->samples - done;
    int more = done ? pace_samples_within(pace, round_seconds, (double)pixels, left) : 1;
    if (!left) more = 0; // A screenshot has drawn them.
    RenderJob job = {0,    0,           view->width, view->height,
                     done, done + more, easel->sums, .cancel = cancel};
    if (!shoot(easel, job, shot)) return false;
    if (more) pace_record(pace, shot->seconds / more, (double)pixels);
    easel->samples_done += more;
    shot->is_finished = easel_is_finished(easel);
    return true;
}

static void tell_origin(Span span, const float p[3]) {
    if (!span.source) {
        event_post_message("The studio's floor at [%.4g, %.4g, %.4g]", p[0], p[1], p[2]);
        return;
    }
    Position at = source_position(span.source, span.start);
    event_post_message("%s:%d:%d: %.*s at [%.4g, %.4g, %.4g]", span.source->path, at.line,
                       at.column, (int)strcspn(span_text(span), "({ \t\r\n"), span_text(span), p[0],
                       p[1], p[2]);
}

void easel_pick(Easel *easel, double x, double y) {
    const View *view = &easel->view;
    const Scene *scene = easel->frame->scene;
    int column = (int)(x * view->width), row = (int)(y * view->height);
    float p[3], value;
    pose(easel, view->width, view->height);
    if (view->cut.is_shown && cut_pick(&view->cut, easel->frame, column, row, p)) {
        field_probe(field_of(easel), backend_cpu(easel->backend)->pool, (const float(*)[3])p,
                    &value, 1);
        event_post_message("The distance is %.4g at [%.4g, %.4g, %.4g]", value, p[0], p[1], p[2]);
        return;
    }
    int instance =
        renderer_pick(backend_renderer(easel->backend, scene), easel->frame, column, row, p);
    if (instance < 0) return;
    tell_origin(scene_pick(scene, &scene->instances.items[instance], easel->frame->uniforms, p), p);
}

bool easel_finish(Easel *easel, const atomic_bool *cancel, Picture *picture) {
    const Scene *scene = easel->frame->scene;
    RenderJob job = {.width = easel->view.width,
                     .height = easel->view.height,
                     .sample_count = scene->samples,
                     .cancel = cancel};
    // Refining may have done most of the work, or all of it.
    if (easel->samples_done) {
        job.first_sample = easel->samples_done;
        job.sums = easel->sums;
        easel->samples_done = scene->samples;
    }
    if (paint(easel, job, picture) < 0) return false;
    picture->kind = scene->is_transparent ? PICTURE_RGBA : PICTURE_RGB;
    return true;
}
