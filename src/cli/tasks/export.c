// Shaders, pages and meshes. Each is made in memory first, so its file is open only for a moment.
#include "base/clock.h"
#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/tasks.h"
#include "mesh/mesh.h"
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
    if (options->emits_distance)
        return glsl_distance(arena, scene, title, options->prefix ? options->prefix : "", time);
    const char *warning = glsl_warning(scene);
    if (warning) report_warning("%s", warning);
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

static void show_progress(void *context, double share) {
    (void)context;
    report_progress(share);
}

static Mesh *make_mesh(const Options *options, const Scene *scene, const MeshFormat *format) {
    Diagnostics diagnostics = {.arena = options->arena};
    MeshOptions wanted = {format, options->cell, options->script.time, show_progress};
    double started = clock_seconds();
    Cpu cpu = cpu_open(options->cpu);
    Mesh *mesh = mesh_new(scene, &wanted, &cpu, &diagnostics);
    double seconds = clock_seconds() - started;
    cpu_close(&cpu);
    report_progress_end();
    report_diagnostics(&diagnostics);
    report_time("render_ms", seconds);
    return mesh;
}

static bool write_mesh(const Mesh *mesh, const MeshFormat *format, const char *path) {
    Output output;
    if (!output_open(&output, path)) return report_write_error(path);
    if (format->write(mesh, output.stream))
        return output_commit(&output) || report_write_error(path);
    report_write_error(path);
    output_discard(&output);
    return false;
}

static void summarize_mesh(const Mesh *mesh, const MeshFormat *format) {
    MeshSummary summary = mesh_summary(mesh);
    const char *length_unit = format->is_z_up ? " mm" : "";
    report_count("triangles", summary.triangle_count);
    report_count("vertices", summary.vertex_count);
    report_number("volume", summary.volume);
    report_number("cell", summary.cell);
    report_note("%d triangles, size %.5g x %.5g x %.5g%s, volume %.6g%s, cell %.3g%s",
                summary.triangle_count, summary.size[0], summary.size[1], summary.size[2],
                length_unit, summary.volume, format->is_z_up ? " mm^3" : "", summary.cell,
                length_unit);
}

bool task_write_mesh(const Options *options, const Script *script) {
    if (!task_may_write(script, options->output)) return false;
    const MeshFormat *format = mesh_format_named(options->format->name);
    Mesh *mesh = make_mesh(options, script->scene, format);
    if (!mesh) return false;
    bool is_written = write_mesh(mesh, format, options->output);
    if (is_written) summarize_mesh(mesh, format);
    mesh_free(mesh);
    return is_written;
}
