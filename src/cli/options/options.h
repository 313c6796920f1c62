// The command line, parsed and checked. A mistake in it ends the program with STATUS_USAGE.
#pragma once

#include "cli/options/format.h"
#include "render/backend.h"
#include "script/script.h"
#include "shader/dialect/dialect.h"
#include "shader/shader.h"

enum { STATUS_DONE, STATUS_FAULT, STATUS_USAGE };

enum { MAX_SAMPLES = 65536, MAX_THREADS = 1024, MAX_FRAME = 9999999, MAX_FPS = 1000 };

typedef enum { DUMP_NOTHING, DUMP_AST, DUMP_SCENE, DUMP_TAPE } Dump;

typedef struct {
    int x, y, width, height;
} Region;

// A number that is not given is 0.
typedef struct {
    Arena *arena;
    Task task;
    LIST(const char *) operands; // Scripts, or the name to look up.
    LIST(const char *) defines, import_folders;
    ScriptOptions script; // All but the path.
    const char *output;
    const Format *format;
    const char *dependency_file;
    CpuOptions cpu;
    bool emits_distance;
    bool is_quiet, prints_stats, lists_dependencies;
    Dump dump;

    BackendKind backend_kind;
    Region region;
    double budget; // In seconds for each frame.

    bool is_animation;    // Frames are drawn, and not one still picture.
    bool names_one_frame; // As in `--frames 60`, which could be meant as a count.
    bool resumes;
    int first_frame, frame_count;
    double fps;
    double turn_seconds; // The period of the turntable.
    uint64_t digest;     // Of the options that can change a pixel, in whatever order they came.

    GlslTarget target;
    const char *target_name; // As it was given, or NULL.
    DialectKind dialect;
    const char *prefix;
    Detail detail;
} Options;

// This also answers `--help` and `--version`, and then does not return.
void options_parse(Options *options, Arena *arena, int count, char **arguments);

// The rest serves the parser.

// Checks what no single option shows to be wrong, and works out the defaults that depend on others.
void options_complete(Options *options);
