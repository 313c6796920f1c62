// The rules that span several options. They are all checked before any script is read, so that a
// wrong command line never costs a render or a file.
#include <math.h>
#include <unistd.h>

#include "cli/options/options.h"
#include "cli/report.h"
#include "io/video/video.h"
#include "render/orbit.h"

enum { DEFAULT_FPS = 30 };

static bool is_dash(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static const char *hint_for_stray_operand(const Options *options) {
    if (options->script.circles && !options->turn_seconds)
        return "; a turn's time is given as --turntable=8";
    return options->task == TASK_WINDOW ? "; a file to write goes after -o" : "";
}

// Of the operands of `--doc`, one that ends in .sdf is a script, and the other is looked up.
static void take_documented_script(Options *options) {
    for (int i = 0; i < options->operands.count && !options->script.path; i++) {
        const char *operand = options->operands.items[i], *dot = strrchr(operand, '.');
        if (!is_dash(operand) && !(dot && strcasecmp(dot, ".sdf") == 0)) continue;
        options->script.path = operand;
        options->operands.items[i] = options->operands.items[--options->operands.count];
    }
}

static void complete_dependency_file(Options *options) {
    if (!options->lists_dependencies) return;
    if (is_dash(options->output)) report_usage("-MD needs a file after -o, for make to build");
    if (!options->dependency_file)
        options->dependency_file = arena_format(options->arena, "%s.d", options->output);
}

static void check_operands(const Options *options) {
    int count = options->operands.count;
    int max = options->task == TASK_CHECK ? count : options->task != TASK_LSP;
    if (count > max)
        report_usage("'%s' is one argument too many for %s%s", options->operands.items[max],
                     task_name(options->task), hint_for_stray_operand(options));
    if (!count && !(options->task & (TASK_DOC | TASK_LSP))) report_usage("no script is given");
    if (options->task == TASK_PROBE && is_dash(options->operands.items[0]))
        report_usage("--probe reads points from standard input, so the script must be a file");
}

static void check_outputs(const Options *options) {
    if (options->prefix && !options->emits_distance)
        report_usage("--prefix has no effect without --emit distance");
    if (!is_dash(options->output)) return;
    if (options->dump) report_usage("--dump and -o - would both write to standard output");
    if (!options->format->is_text && isatty(STDOUT_FILENO))
        report_usage("a terminal cannot show %s data; send it to a file or a pipe",
                     options->format->name);
}

static void check_picture_frames(const Options *options) {
    bool is_numbered = path_is_numbered(options->output);
    if (is_numbered && !options->is_animation)
        report_usage("'%s' is a name for numbered pictures; say which with --frames",
                     options->output);
    if (options->frame_count > 1 && !is_numbered && !is_dash(options->output))
        report_usage("every frame would go to '%s'; number them, as in -o 'frame%%04d.%s'",
                     options->output, options->format->name);
    if (options->resumes && is_dash(options->output))
        report_usage("--resume needs files, as in -o 'frame%%04d.png'");
}

static void check_video_frames(const Options *options) {
    if (options->names_one_frame)
        report_usage("a video needs its first frame and its last; for 60 frames, --frames 0-59");
    if (options->format->kind == VIDEO_GIF && options->fps > GIF_MAX_FPS)
        report_usage("a GIF plays %d frames a second at most; use .mp4 for more", GIF_MAX_FPS);
}

static void complete_frames(Options *options) {
    options->is_animation =
        options->frame_count || options->script.circles || options->task == TASK_VIDEO;
    if (options->fps && !options->is_animation)
        report_warning("--fps has no effect without --frames");
    if (!options->fps) options->fps = DEFAULT_FPS;
    if (!options->frame_count) {
        double seconds = options->turn_seconds ? options->turn_seconds : ORBIT_TURN_SECONDS;
        double count = options->is_animation ? round(seconds * options->fps) : 1;
        options->frame_count = (int)fmin(fmax(count, 1), MAX_FRAME + 1);
    }
    // A video is one turn, so that it loops. A numbered picture must not depend on the others.
    if (options->task == TASK_VIDEO && !options->turn_seconds)
        options->turn_seconds = options->frame_count / options->fps;
    if (options->task == TASK_PICTURE)
        check_picture_frames(options);
    else
        check_video_frames(options);
}

void options_complete(Options *options) {
    if (options->task == TASK_DOC) take_documented_script(options);
    check_operands(options);
    check_outputs(options);
    complete_dependency_file(options);
    if (options->task & (TASK_PICTURE | TASK_VIDEO)) complete_frames(options);
    if (!options->turn_seconds) options->turn_seconds = ORBIT_TURN_SECONDS;
    options->script.keeps_signatures =
        options->task & (TASK_SHADER | TASK_PAGE) || options->backend_kind == BACKEND_GL;
    options->script.is_linear =
        options->task == TASK_PICTURE && options->format->kind == FORMAT_EXR;
    options->script.has_no_film = options->task & (TASK_SHADER | TASK_PAGE);
    options->script.defines = options->defines.items;
    options->script.define_count = options->defines.count;
    options->script.import_folders = options->import_folders.items;
    options->script.import_folder_count = options->import_folders.count;
    // Standard output may be carrying a file or distances.
    options->script.print_to = stderr;
    options->script.ast_to = options->dump == DUMP_AST ? stdout : NULL;
}
