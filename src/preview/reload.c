// One compile runs at a time, on a thread of its own. After a save the script is first compiled as
// it is written, since that is the only way to learn which params it now has. Only if the user has
// changed one that steers the script does a second compile follow, with their values as `-D`.
#include "base/clock.h"
#include "base/output.h"
#include "preview/app.h"
#include "preview/event.h"

// A drag would cancel every compile before it finished, so it only cancels one this slow.
static const double patience_seconds = 0.5;

static void *compile_script(void *options) {
    Script *script = script_compile(options);
    event_post(EVENT_COMPILED);
    return script;
}

static void add_values(Compile *compile, const Controls *controls) {
    ScriptOptions *options = &compile->options;
    const char **defines =
        ARENA_ARRAY(compile->arena, const char *, options->define_count + controls->list.count);
    for (int i = 0; i < options->define_count; i++) defines[i] = options->defines[i];
    for (int i = 0; i < controls->list.count; i++) {
        const Control *control = &controls->list.items[i];
        if (control_is_changed(control))
            defines[options->define_count++] = control_define(compile->arena, control);
    }
    options->defines = defines;
    options->print_to = NULL;
}

static void start(App *app) {
    Compile *compile = &app->compile;
    if (compile->running || !compile->wanted) return;
    *compile = (Compile){.running = compile->wanted,
                         .arena = arena_new(),
                         .options = app->options.script,
                         .started = clock_seconds(),
                         .started_on_disk = watch_now()};
    compile->options.cancel = &compile->cancel;
    if (compile->running == COMPILE_WITH_VALUES) add_values(compile, &app->controls);
    pthread_create(&compile->thread, NULL, compile_script, &compile->options);
}

void reload_request(App *app, CompileKind kind) {
    Compile *compile = &app->compile;
    bool is_slow = compile->running == COMPILE_WITH_VALUES &&
                   clock_seconds() > compile->started + patience_seconds;
    if (kind == COMPILE_FRESH || is_slow) compile->cancel = true;
    if (kind == COMPILE_FRESH) app->reload_started = clock_seconds();
    if (kind > compile->wanted) compile->wanted = kind;
    start(app);
}

void reload_follow_controls(App *app) {
    app->has_new_view = app->needs_redraw = true;
    // A running or failed compile had older values than these.
    bool is_unsettled = app->compile.running == COMPILE_WITH_VALUES || app->failed_with_values;
    if (is_unsettled || controls_outdate(&app->controls, app->script->scene))
        reload_request(app, COMPILE_WITH_VALUES);
}

static Script *join(Compile *compile) {
    void *script;
    pthread_join(compile->thread, &script);
    arena_free(compile->arena);
    compile->running = COMPILE_NOTHING;
    return script;
}

void reload_stop(App *app) {
    app->compile.cancel = true;
    if (app->compile.running) script_free(join(&app->compile));
}

static char *error_text(const Diagnostics *diagnostics) {
    if (!diagnostics->error_count) return NULL;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    diagnostics_print(diagnostics, stream, false);
    fclose(stream);
    return text;
}

// Each move of a slider may compile, so only the first error of a drag is printed.
static void print_diagnostics(App *app, const Diagnostics *diagnostics, CompileKind kind) {
    bool is_wanted = diagnostics->error_count ? kind == COMPILE_FRESH || !app->error
                                              : kind == COMPILE_FRESH && !app->options.is_quiet;
    if (!is_wanted) return;
    diagnostics_print(diagnostics, stderr, output_takes_color(stderr));
    if (diagnostics->error_count) return;
    if (diagnostics->list.count) app_say(app, "Warning: %s", diagnostics->list.items[0].message);
    if (app->error) fputs("sdfc: the script compiles again\n", stderr);
}

static void show_diagnostics(App *app, const Diagnostics *diagnostics, CompileKind kind) {
    print_diagnostics(app, diagnostics, kind);
    free(app->error);
    app->error = error_text(diagnostics);
    app->needs_redraw = true;
    app->failed_with_values = app->error && kind == COMPILE_WITH_VALUES;
    if (app->error) app->reload_started = 0;
}

// The user's view is kept across saves, unless the save edits the camera.
// A flat scene cannot be orbited, so the view does not pass between flat and solid either.
static void follow_camera(App *app, const Scene *scene) {
    float *uniforms = ARENA_ARRAY(app->scratch, float, scene->uniform_count);
    uniforms[UNIFORM_RESOLUTION] = (float)scene->width;
    uniforms[UNIFORM_RESOLUTION + 1] = (float)scene->height;
    controls_fill(&(Controls){0}, scene, uniforms);
    Orbit camera = orbit_of_scene(scene, uniforms), old = app->written_camera;
    bool has_moved = vec_wide_length(camera.eye - old.eye) > 0 ||
                     vec_wide_length(camera.target - old.target) > 0;
    if (scene->camera_call.source && has_moved) app->view.has_orbit = false;
    if (scene->camera_call.source) app->written_camera = camera;
    if (scene->instances.count && scene->is_flat != app->was_flat) {
        app->view.has_orbit = false;
        app->was_flat = scene->is_flat;
    }
    app->view.orbit.up = camera.up;
    app->view.orbit.fov = camera.fov;
    app->script_camera = camera;
}

// Returns whether the scene can be shown as it is.
static bool adopt_fresh(App *app, const Scene *scene) {
    if (app->drag.kind == DRAG_SLIDER) app->drag.kind = DRAG_NONE;
    render_thread_cancel_coarse(app->render_thread);
    controls_adopt(&app->controls, scene);
    follow_camera(app, scene);
    if (!controls_outdate(&app->controls, scene)) return true;
    if (!app->compile.wanted) app->compile.wanted = COMPILE_WITH_VALUES;
    return false;
}

// Returns whether the render thread has taken the script.
static bool receive(App *app, Script *script, CompileKind kind) {
    show_diagnostics(app, &script->diagnostics, kind);
    app_stat(app, "compile_ms", 1000 * (clock_seconds() - app->compile.started));
    if (script->has_bad_define && !app->script) {
        app->outcome = PREVIEW_BAD_DEFINE;
        app->is_over = true;
    }
    if (!script->scene || (kind == COMPILE_FRESH && !adopt_fresh(app, script->scene))) return false;
    app_show(app, script);
    return true;
}

void reload_finish(App *app) {
    Compile *compile = &app->compile;
    CompileKind kind = compile->running;
    Script *script = join(compile);
    if (script->files.count)
        watch_set(app->watch, script->files.items, script->files.count, compile->started_on_disk);
    if (compile->cancel || !receive(app, script, kind)) script_free(script);
    start(app);
}
