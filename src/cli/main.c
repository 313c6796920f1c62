// The command: parse the options, compile the script, and hand the scene to the task that was asked
// for. A signal simply ends the program, once it has removed any half-written file.
#include <signal.h>

#include "base/clock.h"
#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/tasks.h"
#include "cpu/render.h"
#include "lsp/server.h"
#include "preview/preview.h"
#include "reference/reference.h"
#include "script/files.h"

static void stop(int signal_number) {
    output_abandon();
    raise(signal_number);
}

static void handle_signals(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction once = {.sa_handler = stop, .sa_flags = SA_RESETHAND}, old;
    for (int i = 0; i < COUNT_OF(stops); i++) {
        // One that is ignored, as under nohup, stays so.
        if (sigaction(stops[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(stops[i], &once, NULL);
    }
    // A closed pipe and a file past its quota are write errors like any other.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void dump(const Options *options, const Scene *scene) {
    if (options->dump == DUMP_SCENE) scene_print(scene, stdout);
    if (options->dump != DUMP_TAPE) return;
    Cpu cpu = cpu_open(options->cpu);
    Renderer *renderer = renderer_new(scene, &cpu);
    renderer_print(renderer, stdout);
    renderer_free(renderer);
    cpu_close(&cpu);
}

static bool use_scene(const Options *options, const Script *script) {
    const char *path = options->operands.items[0];
    report_count("parts", script->scene->instances.count);
    report_count("kernels", script->scene->kernels.count);
    dump(options, script->scene);
    if (options->task != TASK_CHECK && !script->scene->instances.count)
        return report_error("the scene of '%s' has no shapes; a shape joins it by standing alone "
                            "on a line, as in sphere(1)",
                            strcmp(path, "-") == 0 ? STANDARD_INPUT_NAME : path);
    switch (options->task) {
    case TASK_PICTURE:
    case TASK_VIDEO: return task_draw(options, script);
    case TASK_SHADER:
    case TASK_PAGE: return task_write_glsl(options, script);
    case TASK_MESH: return task_write_mesh(options, script);
    case TASK_PROBE: return task_probe(options, script);
    default: return true;
    }
}

static int run_script(const Options *options, const char *path) {
    ScriptOptions script_options = options->script;
    script_options.path = path;
    script_options.is_real_time = options->task == TASK_SHADER && options->target == GLSL_SHADERTOY;
    double started = clock_seconds();
    Script *script = script_compile(&script_options);
    double seconds = clock_seconds() - started;
    report_diagnostics(&script->diagnostics);
    report_time("compile_ms", seconds);
    int status = script->has_bad_define ? STATUS_USAGE : STATUS_FAULT;
    if (script->scene && use_scene(options, script) &&
        (!options->dependency_file || task_write_dependencies(options, script)))
        status = STATUS_DONE;
    script_free(script);
    return status;
}

static int run_scripts(const Options *options) {
    int worst = STATUS_DONE;
    for (int i = 0; i < options->operands.count; i++) {
        int status = run_script(options, options->operands.items[i]);
        if (status > worst) worst = status;
    }
    return worst;
}

static int run_window(const Options *options, const char *path) {
    PreviewOptions preview = {
        options->script,   options->backend_kind,
        options->cpu,      options->script.circles ? options->turn_seconds : 0,
        options->is_quiet, options->prints_stats};
    preview.script.path = path;
    if (options->backend_kind == BACKEND_AUTOMATIC)
        preview.script.keeps_signatures = backend_may_have_gpu();
    PreviewOutcome outcome = preview_run(&preview);
    if (outcome == PREVIEW_BAD_DEFINE) return STATUS_USAGE;
    return outcome == PREVIEW_CLOSED ? STATUS_DONE : STATUS_FAULT;
}

static int run(const Options *options) {
    const char *operand = options->operands.count ? options->operands.items[0] : NULL;
    switch (options->task) {
    case TASK_DOC:
        return reference_print(&options->script, operand, stdout, stderr) ? STATUS_DONE
                                                                          : STATUS_FAULT;
    case TASK_LSP:
        return lsp_serve(stdin, stdout, options->import_folders.items,
                         options->import_folders.count);
    case TASK_WINDOW: return run_window(options, operand);
    default: return run_scripts(options);
    }
}

int main(int count, char **arguments) {
    Arena *arena = arena_new();
    Options options;
    handle_signals();
    options_parse(&options, arena, count, arguments);
    int status = report_finish(run(&options));
    arena_free(arena);
    return status;
}
