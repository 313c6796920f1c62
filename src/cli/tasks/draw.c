// Pictures, numbered pictures and videos: a still is an animation of one frame. A frame depends on
// its own number and never on the range that it was asked for in, so work can be split freely.
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/stamp.h"
#include "cli/tasks/tasks.h"
#include "io/video/video.h"
#include "render/orbit.h"

typedef struct {
    const Options *options;
    const Scene *scene;
    Region region;
    LIST(int) numbers; // The frames to draw.
    uint64_t stamp;
    int done, number; // The second is that of the frame in hand.
    int samples;      // In the last frame.
    Backend *backend;
    Frame *frame;
    Picture picture;
    Video video;
    double drawing_seconds;
} Drawing;

static void choose_region(Drawing *drawing) {
    int width = drawing->scene->width, height = drawing->scene->height;
    Region region = drawing->options->region;
    drawing->region = region.width ? region : (Region){0, 0, width, height};
    if (region.x + region.width <= width && region.y + region.height <= height) return;
    report_usage("--region %d,%d,%d,%d reaches out of the %dx%d picture", region.x, region.y,
                 region.width, region.height, width, height);
}

static const char *path_of_frame(const Options *options, int number) {
    if (options->task == TASK_VIDEO) return options->output;
    return path_with_number(options->arena, options->output, number);
}

// Only the pictures that a later run may want to resume are stamped.
static bool is_stamped(const Options *options) {
    return options->task == TASK_PICTURE && (options->resumes || options->is_animation);
}

// A file only gets its name once it is whole, so one with the right stamp is finished.
static bool is_finished(const Drawing *drawing, int number, const char *path) {
    const Options *options = drawing->options;
    return options->resumes && is_stamped(options) &&
           stamp_is_in_file(stamp_text(options->arena, drawing->stamp, number), path);
}

static bool choose_frames(Drawing *drawing, const Script *script) {
    const Options *options = drawing->options;
    int outdated = 0;
    if (is_stamped(options)) drawing->stamp = stamp_of_run(options, script);
    for (int i = 0; i < options->frame_count; i++) {
        int number = options->first_frame + i;
        ArenaMark mark = arena_mark(options->arena);
        const char *path = path_of_frame(options, number);
        bool is_wanted = !is_finished(drawing, number, path), exists = access(path, F_OK) == 0;
        outdated += is_wanted && exists;
        // Trying the folder once is enough, but any file that exists could be an input.
        bool is_suspect = !drawing->numbers.count || (path != options->output && exists);
        if (is_wanted && is_suspect && !task_may_write(script, path)) return false;
        arena_rewind(options->arena, mark);
        if (is_wanted) LIST_PUSH(options->arena, &drawing->numbers, number);
    }
    int skipped = options->frame_count - drawing->numbers.count;
    if (skipped)
        report_note("sdfc: skipping %d of %d, drawn before", skipped, options->frame_count);
    if (outdated && options->resumes && is_stamped(options))
        report_note("sdfc: drawing %d again, made from another script or other options", outdated);
    return true;
}

static bool is_png(const Options *options) {
    return options->task == TASK_PICTURE && options->format->kind == FORMAT_PNG;
}

static bool keeps_alpha(const Options *options) {
    if (options->task == TASK_VIDEO) return video_keeps_alpha((VideoFormat)options->format->kind);
    return options->format->kind != FORMAT_JPEG;
}

static bool allocate_picture(Drawing *drawing) {
    const Options *options = drawing->options;
    Picture *picture = &drawing->picture;
    *picture = (Picture){.width = drawing->region.width, .height = drawing->region.height};
    picture->holds_data = options->script.pass != PASS_COLOR && options->script.pass != PASS_ALBEDO;
    if (drawing->scene->is_transparent) picture->kind = PICTURE_RGBA;
    if (options->script.pass == PASS_DEPTH && is_png(options)) picture->kind = PICTURE_DEEP_GREY;
    if (options->script.is_linear) picture->kind = PICTURE_LINEAR;
    if (picture->kind == PICTURE_RGBA && !keeps_alpha(options))
        report_warning(
            "only PNG, EXR, MOV and WebM keep a transparent background, so it will be white");
    return picture_allocate(picture) ||
           report_error("there is not enough memory for a %dx%d picture; draw it in parts with "
                        "--region",
                        picture->width, picture->height);
}

static void move_frame(void *context, double offset) {
    Drawing *drawing = context;
    const Options *options = drawing->options;
    const Scene *scene = drawing->scene;
    double seconds = drawing->number / options->fps + offset, time = options->script.time + seconds;
    if (drawing->frame) {
        drawing->frame->uniforms[UNIFORM_TIME] = (float)time;
        frame_update(drawing->frame, false);
    } else {
        drawing->frame = frame_new(scene, time, scene->width, scene->height,
                                   backend_cpu(drawing->backend)->pool);
    }
    if (!options->script.circles) return;
    Orbit orbit = orbit_of_scene(scene, drawing->frame->uniforms);
    orbit_turn(&orbit, 2 * M_PI * seconds / options->turn_seconds, 0);
    orbit_apply(&orbit, drawing->frame);
}

static void show_progress(void *context, double share) {
    const Drawing *drawing = context;
    report_progress((drawing->done + share) / drawing->numbers.count);
}

static void draw_frame(Drawing *drawing, int number) {
    Region region = drawing->region;
    PictureKind kind = drawing->picture.kind;
    RenderJob job = {region.x,
                     region.y,
                     region.width,
                     region.height,
                     .sample_count = drawing->scene->samples,
                     .pixels = drawing->picture.pixels,
                     .depth = kind == PICTURE_LINEAR      ? DEPTH_FLOATS
                              : kind == PICTURE_DEEP_GREY ? DEPTH_WORDS
                                                          : DEPTH_BYTES,
                     .progress = show_progress,
                     .move = move_frame,
                     .context = drawing};
    double started = clock_seconds();
    if (drawing->options->budget) job.deadline = started + drawing->options->budget;
    drawing->number = number;
    move_frame(drawing, 0);
    show_progress(drawing, 0);
    const char *problem = backend_draw(drawing->backend, drawing->frame, &job);
    drawing->drawing_seconds += clock_seconds() - started;
    drawing->samples = job.sample_count;
    if (problem) report_warning("%s", problem);
}

static bool write_picture(const Drawing *drawing, const char *path) {
    const Picture *picture = &drawing->picture;
    Output output;
    if (!output_open(&output, path)) return report_write_error(path);
    const char *problem = NULL;
    if (is_png(drawing->options))
        picture_write_png(picture, backend_cpu(drawing->backend)->pool, output.stream);
    else if (picture->kind == PICTURE_LINEAR)
        problem = picture_write_exr(picture, output.stream);
    else
        picture_write_jpeg(picture, output.stream);
    if (!problem) return output_commit(&output) || report_write_error(path);
    output_discard(&output);
    return report_write_problem(path, problem);
}

static bool write_frame(Drawing *drawing, int number) {
    const Options *options = drawing->options;
    Picture *picture = &drawing->picture;
    if (picture->kind == PICTURE_RGBA && !keeps_alpha(options)) picture_flatten(picture);
    if (options->task == TASK_VIDEO) return video_add(&drawing->video, picture);
    if (is_stamped(options)) picture->comment = stamp_text(options->arena, drawing->stamp, number);
    return write_picture(drawing, path_of_frame(options, number));
}

static bool draw_frames(Drawing *drawing) {
    LIST_EACH (number, &drawing->numbers) {
        draw_frame(drawing, *number);
        if (!write_frame(drawing, *number)) return false;
        drawing->done++;
    }
    return true;
}

static bool draw_video(Drawing *drawing) {
    const Options *options = drawing->options;
    Output output;
    if (!output_open(&output, options->output)) return report_write_error(options->output);
    if (!drawing->scene->is_animated && !options->script.circles && options->frame_count > 1)
        report_warning("nothing in the scene depends on time; --turntable would move the camera");
    drawing->video = (Video){(VideoFormat)options->format->kind,
                             drawing->region.width,
                             drawing->region.height,
                             options->fps,
                             output.stream,
                             drawing->scene->is_transparent};
    if (video_start(&drawing->video)) draw_frames(drawing);
    if (video_finish(&drawing->video))
        return output_commit(&output) || report_write_error(options->output);
    output_discard(&output);
    return report_write_problem(options->output, drawing->video.problem);
}

static void report_stats(const Drawing *drawing, double seconds) {
    report_time("render_ms", drawing->drawing_seconds);
    report_time("write_ms", seconds - drawing->drawing_seconds);
    report_count("width", drawing->region.width);
    report_count("height", drawing->region.height);
    report_count("samples", drawing->samples);
    report_count("frames", drawing->done);
    report_count("threads", pool_size(backend_cpu(drawing->backend)->pool));
}

// Running the script finds the usual causes. Only drawing can tell of the rest.
static void check_for_shapes(const Drawing *drawing, const Script *script) {
    if (drawing->options->region.width || drawing->options->frame_count > 1 || !drawing->done ||
        script->diagnostics.list.count || backend_kind_of(drawing->backend) != BACKEND_CPU ||
        renderer_has_met_shape(backend_renderer(drawing->backend, drawing->scene)))
        return;
    LIST_EACH (instance, &drawing->scene->instances)
        if (!instance->is_plane) {
            report_warning("no ray met a shape: each is hidden, out of view, smaller than a pixel, "
                           "or a formula that is never below zero");
            return;
        }
}

bool task_draw(const Options *options, const Script *script) {
    Drawing drawing = {
        .options = options, .scene = script->scene, .samples = script->scene->samples};
    choose_region(&drawing);
    if (!choose_frames(&drawing, script)) return false;
    double started = clock_seconds();
    if (!allocate_picture(&drawing)) return false;
    // Files are drawn by the CPU unless asked otherwise, so that they are the same everywhere.
    drawing.backend = backend_new(options->cpu);
    backend_choose(drawing.backend, options->backend_kind == BACKEND_GL ? BACKEND_GL : BACKEND_CPU);
    drawing.drawing_seconds = clock_seconds() - started;

    bool is_done = options->task == TASK_VIDEO ? draw_video(&drawing) : draw_frames(&drawing);
    report_progress_end();
    if (is_done) check_for_shapes(&drawing, script);
    if (is_done) report_stats(&drawing, clock_seconds() - started);
    backend_free(drawing.backend);
    if (drawing.frame) frame_free(drawing.frame);
    picture_free(&drawing.picture);
    return is_done;
}
