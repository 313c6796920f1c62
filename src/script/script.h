// From text to a scene. This never exits and never prints a diagnostic, whatever the script holds,
// and several scripts may compile at once on different threads.
#pragma once

#include <stdatomic.h>

#include "base/diagnostics.h"
#include "mesh/detail.h"
#include "scene/scene.h"

typedef enum { LIGHT_OF_SCRIPT, LIGHT_FAST, LIGHT_FULL } Light;

typedef struct {
    const char *path; // "-" is standard input.
    const char *text; // In place of the file's contents, if not NULL.
    size_t text_size;
    const char *const *defines; // Each "name=value", as after -D. The last one for a name wins.
    const char *const *import_folders;
    int define_count, import_folder_count;
    double time;       // The moment that the default camera frames.
    int width, height; // These three replace the script's settings unless they are 0.
    int samples;
    const char *part;  // Only this `part` is in the scene, unless it is NULL.
    bool splits_parts; // Each part also gets a scene of its own, for meshing.
    int threads;       // The most that measuring a shape may use, or 0 for all cores.
    Pass pass;
    Light light;
    bool keeps_noise; // Full light is not to be filtered.
    bool has_budget;  // The host stops drawing when its time is up.
    bool is_linear;   // Pixels are floats, with no tone curve.
    bool has_no_film; // A shader draws alone, with no host to filter its sums or to trace photons.
    bool circles;     // The host will take the camera around its target.
    bool keeps_signatures; // For any shader: constant arguments stay arguments; see eval/trace.c.
    bool is_real_time; // Every frame is drawn whole, so a script gets few samples unless it asks.
    FILE *print_to;    // For `print`; NULL discards it.
    FILE *ast_to;      // For `--dump ast`, or NULL.
    const atomic_bool *cancel; // Once set, compiling soon fails. May be NULL.
} ScriptOptions;

typedef struct {
    Arena *arena;         // Holds all of this.
    const Source *source; // The main file, or NULL if it could not be read.
    const Scene *scene;   // NULL if there was an error.
    LIST(Part) parts;     // With `splits_parts`; there is at least one.
    Detail detail;
    Diagnostics diagnostics;
    LIST(const char *) files; // Each script, image and font that was read or looked for.
    bool has_bad_define;      // The error lies in a -D or --part, and not in the script.
} Script;

Script *script_compile(const ScriptOptions *options);
void script_free(Script *script);
