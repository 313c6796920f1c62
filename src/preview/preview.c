// The main loop. It sleeps until an event comes, from the user or from the threads that watch,
// compile and draw. It takes all that are waiting, and then asks for one picture and draws once.
#include <signal.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "preview/app.h"
#include "preview/event.h"
#include "script/files.h"

enum { USUAL_WIDTH = 960, USUAL_HEIGHT = 540 };

// The window waits this long for the script's size, and slower work gets a message.
static const double patience_seconds = 0.5, message_seconds = 4;

void app_say(App *app, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
    app->message_ends = clock_seconds() + message_seconds;
    app->needs_redraw = true;
}

void app_report(App *app, const char *text) {
    app_say(app, "%s", text);
    utf8_print_safely(stdout, text, strlen(text));
    putchar('\n');
    fflush(stdout);
}

void app_stat(const App *app, const char *name, double value) {
    if (app->options.prints_stats) fprintf(stderr, "%s: %g\n", name, value);
}

bool app_is_animated(const App *app) {
    return app->script && (app->script->scene->is_animated || app->view.turn_seconds);
}

double app_time(const App *app) {
    return view_time(&app->view, clock_seconds());
}

void app_set_time(App *app, double time) {
    app->view.time = time;
    app->view.clock = clock_seconds();
    app->has_new_view = true;
}

const Orbit *app_camera(const App *app) {
    if (app->view.has_orbit) return &app->view.orbit;
    return app->result.generation ? &app->result.orbit : &app->script_camera;
}

Orbit *app_take_camera(App *app) {
    View *view = &app->view;
    view->orbit = *app_camera(app);
    view->has_orbit = app->has_new_view = true;
    view->turn_seconds = 0;
    return &view->orbit;
}

// The picture keeps the scene's shape, so that it shows just what a file would.
static void fit_picture(App *app) {
    const Scene *scene = app->script->scene;
    float scale = canvas_pixels_per_point(app->canvas);
    float width = roundf(app->window.w * scale), height = roundf(app->window.h * scale);
    float zoom = fminf(width / (float)scene->width, height / (float)scene->height);
    float w = fmaxf(roundf(zoom * (float)scene->width), 1),
          h = fmaxf(roundf(zoom * (float)scene->height), 1);
    app->view.width = (int)w;
    app->view.height = (int)h;
    app->picture = (Rect){floorf((width - w) / 2) / scale, floorf((height - h) / 2) / scale,
                          w / scale, h / scale};
}

static bool open_window(App *app) {
    const ScriptOptions *options = &app->options.script;
    int width = options->width ? options->width : USUAL_WIDTH;
    int height = options->height ? options->height : USUAL_HEIGHT;
    if (app->script) width = app->script->scene->width, height = app->script->scene->height;
    const char *title = arena_format(app->scratch, "%s - sdfc", basename(options->path));
    if (!canvas_window(app->canvas) && !canvas_open(app->canvas, title, width, height)) {
        app->outcome = PREVIEW_FAILED;
        app->is_over = true;
        return false;
    }
    app->window = canvas_measure(app->canvas);
    return true;
}

void app_show(App *app, Script *script) {
    if (script) {
        if (app->result.generation == app->generation) app->unseen_since = clock_seconds();
        app->script = script;
        app->generation++;
        cut_fit(&app->view.cut, script->scene, app_camera(app));
    }
    const Scene *scene = app->script->scene;
    app_set_time(app, app_time(app));
    app->view.pass = app->options.script.pass;
    app->view.is_playing =
        app_is_animated(app) && !app->is_paused && !app->is_hidden && app->drag.kind != DRAG_TIME;
    if (open_window(app)) fit_picture(app);
    float *uniforms = ARENA_ARRAY(app->scratch, float, scene->uniform_count);
    controls_fill(&app->controls, scene, uniforms);
    render_thread_show(app->render_thread, script, &app->view, uniforms);
    app->has_new_view = false;
}

static void name_backend(App *app, const RenderResult *result) {
    bool is_first = !app->backend[0];
    memcpy(app->backend, result->backend, sizeof app->backend);
    if (!app->options.is_quiet) fprintf(stderr, "sdfc: drawing with %s\n", result->backend);
    // Do not replace a warning, or the reason why OpenGL failed.
    if (!app->message[0] || (!is_first && result->backend_kind == app->view.backend_kind))
        app_say(app, is_first ? "%s  ·  press H for help" : "%s", result->backend);
}

static void take_result(App *app) {
    const RenderResult *result = render_thread_take_result(app->render_thread);
    if (!result) return;
    if (result->backend[0] && strcmp(result->backend, app->backend) != 0) name_backend(app, result);
    app->result = *result;
    app->unseen_since = clock_seconds();
    canvas_set_picture(app->canvas, &result->picture);
    app->needs_redraw = true;
}

static void handle_window(App *app, const SDL_WindowEvent *event) {
    switch (event->event) {
    case SDL_WINDOWEVENT_MINIMIZED:
    case SDL_WINDOWEVENT_RESTORED:
    case SDL_WINDOWEVENT_MAXIMIZED:
        app->is_hidden = event->event == SDL_WINDOWEVENT_MINIMIZED;
        app->has_new_view = true;
        break;
    case SDL_WINDOWEVENT_SIZE_CHANGED:
    case SDL_WINDOWEVENT_DISPLAY_CHANGED:
        app->window = canvas_measure(app->canvas);
        app->has_new_view = app->needs_redraw = true;
        break;
    case SDL_WINDOWEVENT_EXPOSED: app->needs_redraw = true; break;
    default: break;
    }
}

static void handle(App *app, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT: app->is_over = true; break;
    case SDL_WINDOWEVENT: handle_window(app, &event->window); break;
    case SDL_KEYDOWN: keys_handle(app, &event->key); break;
    case EVENT_FILES_CHANGED: reload_request(app, COMPILE_FRESH); break;
    case EVENT_COMPILED: reload_finish(app); break;
    case EVENT_RESULT: take_result(app); break;
    case EVENT_MESSAGE:
        app_report(app, event->user.data1);
        free(event->user.data1);
        break;
    default:
        if (app->script) mouse_handle(app, event);
    }
}

static void report_result(App *app) {
    const RenderResult *result = &app->result;
    if (app->reload_started && result->generation == app->generation && !app->compile.running) {
        app_stat(app, "reload_ms", 1000 * (clock_seconds() - app->reload_started));
        app->reload_started = 0;
    }
    app_stat(app, "width", result->picture.width);
    app_stat(app, "samples", result->samples);
    app_stat(app, "render_ms", 1000 * result->seconds);
    if (result->is_finished) app_stat(app, "finished", result->generation);
    app->result.seconds = 0;
}

static void redraw(App *app) {
    canvas_begin(app->canvas, app->picture);
    panel_draw(app);
    timeline_draw(app);
    notices_draw(app);
    canvas_present(app->canvas);
    app->needs_redraw = false;
    if (app->result.seconds) report_result(app);
}

// What the user is waiting for, if anything, and since when.
static const char *pending_work(const App *app, double *since) {
    *since = app->compile.running ? app->compile.started : app->unseen_since;
    if (app->compile.running) return "The script is still running; the next save stops it";
    return app->result.generation != app->generation ? "Drawing the first picture…" : NULL;
}

// Runs the timers that are due, and returns the milliseconds to the next one, or -1.
static int run_timers(App *app) {
    double now = clock_seconds(), next = INFINITY, since;
    if (app->message[0] && now >= app->message_ends) app->message[0] = 0, app->needs_redraw = true;
    if (app->message[0]) next = app->message_ends;
    const char *work = pending_work(app, &since);
    if (work && now < since + patience_seconds)
        next = fmin(next, since + patience_seconds), work = NULL;
    if (work != app->slow_work) app->needs_redraw = true;
    app->slow_work = work;
    return isinf(next) ? -1 : (int)ceil(1000 * (next - now));
}

static void run_loop(App *app) {
    while (!app->is_over) {
        ArenaMark mark = arena_mark(app->scratch);
        if (app->has_new_view && app->script) app_show(app, NULL);
        int wait_ms = run_timers(app);
        if (app->needs_redraw && (canvas_window(app->canvas) || open_window(app))) redraw(app);
        SDL_Event event;
        if (!app->is_over && sdl.WaitEventTimeout(&event, wait_ms)) {
            do handle(app, &event);
            while (!app->is_over && sdl.PollEvent(&event));
        }
        arena_rewind(app->scratch, mark);
    }
}

// Standard input or a pipe can only be read once, and a new pass or value needs the text again.
// Returns NULL, or why there is nothing to show.
static const char *prepare_script(Arena *arena, ScriptOptions *options) {
    if (strcmp(options->path, "-") != 0 && !files_fault(options->path)) return NULL;
    const char *fault = NULL;
    const Source *source = files_read(arena, options->path, &fault);
    if (!source) return fault;
    options->text = source->text;
    options->text_size = source->size;
    return NULL;
}

static void run_app(App *app) {
    const ScriptOptions *script = &app->options.script;
    app->view = (View){.time = script->time,
                       .turn_seconds = app->options.turn_seconds,
                       .backend_kind = app->options.backend_kind};
    app->render_thread = render_thread_new(app->options.cpu, script->path);
    app->watch = watch_new();
    if (!script->text) watch_set(app->watch, &script->path, 1, watch_now());
    reload_request(app, COMPILE_FRESH);
    run_loop(app);

    // A driver may be deep in a compile, and the user need not watch it end, nor wait for it.
    signal(SIGINT, SIG_DFL);
    if (canvas_window(app->canvas)) sdl.HideWindow(canvas_window(app->canvas));
    reload_stop(app);
    watch_free(app->watch);
    render_thread_free(app->render_thread);
    controls_free(&app->controls);
    free(app->error);
}

PreviewOutcome preview_run(const PreviewOptions *options) {
    App app = {.options = *options, .scratch = arena_new()};
    const char *fault = prepare_script(app.scratch, &app.options.script);
    if (!fault) {
        // SDL turns these into SDL_QUIT, if nobody else has claimed them.
        signal(SIGINT, SIG_DFL);
        signal(SIGTERM, SIG_DFL);
        app.canvas = canvas_new();
    } else {
        fprintf(stderr, "sdfc: error: cannot read '%s': %s\n", options->script.path, fault);
    }
    if (app.canvas) {
        run_app(&app);
        canvas_free(app.canvas);
    }
    arena_free(app.scratch);
    return app.canvas ? app.outcome : PREVIEW_FAILED;
}
