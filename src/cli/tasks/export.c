// Shaders and pages. Each is made in memory first, so its file is open only for a moment.
#include "base/clock.h"
#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/tasks.h"
#include "shader/web/page.h"

bool task_may_write(const Script *script, const char *path) {
    bool is_input = output_is_same_file(path, "/dev/stdin");
    for (int i = 0; i < script->files.count; i++)
        is_input |= output_is_same_file(path, script->files.items[i]);
    if (is_input) return report_error("will not write '%s', since the scene is made from it", path);
    return output_check(path) || report_write_error(path);
}

static const char *title_of(const Options *options) {
    const char *path = options->operands.items[0];
    return strcmp(path, "-") == 0 ? "standard input" : basename(path);
}

static const char *make_page(const Options *options, const Script *script) {
    ScriptOptions script_options = options->script;
    script_options.path = options->operands.items[0];
    Page page = page_new(options->arena, script, &script_options, options->cpu, title_of(options));
    if (page.warning) report_warning("%s", page.warning);
    return page.text;
}

static const char *make_glsl(const Options *options, const Scene *scene) {
    Arena *arena = options->arena;
    const char *title = title_of(options);
    double time = options->script.time;
    const char *warning = glsl_warning(scene, !options->emits_distance);
    if (warning) report_warning("%s", warning);
    if (options->emits_distance)
        return glsl_distance(arena, scene, title, options->prefix ? options->prefix : "", time);
    return glsl_shader(arena, scene, title, options->target, time);
}

static const char *make_shader(const Options *options, const Scene *scene) {
    const char *text = make_glsl(options, scene), *fault = NULL;
    if (options->dialect)
        text = dialect_translate(options->arena, text, options->dialect, options->prefix ?: "",
                                 &fault);
    if (!text) report_error("cannot translate this shader; at %s", fault);
    return text;
}

bool task_write_glsl(const Options *options, const Script *script) {
    if (!task_may_write(script, options->output)) return false;
    double started = clock_seconds();
    const char *text = options->task == TASK_PAGE ? make_page(options, script)
                                                  : make_shader(options, script->scene);
    if (!text) return false;
    report_time("render_ms", clock_seconds() - started);
    Output output;
    if (!output_open(&output, options->output)) return report_write_error(options->output);
    fputs(text, output.stream);
    return output_commit(&output) || report_write_error(options->output);
}
