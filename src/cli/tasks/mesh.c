// Meshes and outlines. A model is made in memory first, so its file is open only for a moment.
#include "base/clock.h"
#include "base/output.h"
#include "cli/report.h"
#include "cli/tasks/tasks.h"
#include "io/mesh/extruders.h"

static void show_progress(void *context, double share) {
    (void)context;
    report_progress(share);
}

static Model *make_model(const Options *options, const Script *script, const MeshFormat *format) {
    Diagnostics diagnostics = {.arena = options->arena};
    Detail given = options->detail, own = script->detail;
    MeshOptions wanted = {format,
                          {given.cell ?: own.cell, given.tolerance ?: own.tolerance,
                           given.triangles ?: own.triangles},
                          options->script.time,
                          show_progress};
    double started = clock_seconds();
    Cpu cpu = cpu_open(options->cpu);
    Model *model = model_new(script->parts.items, script->parts.count, &wanted, &cpu, &diagnostics);
    double seconds = clock_seconds() - started;
    cpu_close(&cpu);
    report_progress_end();
    report_diagnostics(&diagnostics);
    report_time("render_ms", seconds);
    return model;
}

static bool write_model(const Model *model, const MeshFormat *format, const char *path) {
    Output output;
    if (!output_open(&output, path)) return report_write_error(path);
    if (format->write(model, output.stream))
        return output_commit(&output) || report_write_error(path);
    report_write_error(path);
    output_discard(&output);
    return false;
}

static const char *counted(Arena *arena, int count, const char *one, const char *many) {
    return arena_format(arena, "%d %s", count, count == 1 ? one : many);
}

static void print_summary(Arena *arena, const char *label, MeshSummary summary,
                          const MeshFormat *format) {
    const char *pieces = counted(arena, summary.piece_count, "piece", "pieces");
    const char *unit = format->is_z_up ? " mm" : "";
    if (format->is_flat)
        report_note("%s%s, %s, size %.5g x %.5g mm, area %.6g mm^2, tolerance %.2g mm", label,
                    pieces, counted(arena, summary.cavity_count, "hole", "holes"), summary.size[0],
                    summary.size[1], summary.volume, summary.tolerance);
    else
        report_note(
            "%s%d triangles, %s, %s, size %.5g x %.5g x %.5g%s, volume %.6g%s, tolerance %.2g%s",
            label, summary.triangle_count, pieces,
            counted(arena, summary.cavity_count, "cavity", "cavities"), summary.size[0],
            summary.size[1], summary.size[2], unit, summary.volume, format->is_z_up ? " mm^3" : "",
            summary.tolerance, unit);
}

static void print_extruders(Arena *arena, const Model *model) {
    Extruders extruders = extruders_of(model);
    const char *list = "";
    for (int i = 0; i < extruders.count; i++)
        list = arena_format(arena, "%s%s %d is #%02x%02x%02x", list, i ? "," : "", i + 1,
                            extruders.colors[i][0], extruders.colors[i][1], extruders.colors[i][2]);
    if (extruders.count > 1) report_note("in a slicer, extruder%s", list);
}

static void summarize(Arena *arena, const Model *model, const MeshFormat *format) {
    MeshSummary whole = model_summary(model, -1);
    report_count("triangles", whole.triangle_count);
    report_count("vertices", whole.vertex_count);
    report_count("pieces", whole.piece_count);
    report_count("cavities", whole.cavity_count);
    report_number("volume", whole.volume);
    report_number("tolerance", whole.tolerance);
    report_number("cell", whole.cell);
    print_summary(arena, "", whole, format);
    for (int i = 0; model_part_count(model) > 1 && i < model_part_count(model); i++) {
        MeshSummary part = model_summary(model, i);
        print_summary(arena, arena_format(arena, "  %s: ", part.name ?: "the rest"), part, format);
    }
    if (format->is_z_up && format->is_shaded) print_extruders(arena, model);
}

bool task_write_mesh(const Options *options, const Script *script) {
    if (!task_may_write(script, options->output)) return false;
    const MeshFormat *format = mesh_format_named(options->format->name);
    Model *model = make_model(options, script, format);
    if (!model) return false;
    bool is_written = write_model(model, format, options->output);
    if (is_written) summarize(options->arena, model, format);
    model_free(model);
    return is_written;
}
