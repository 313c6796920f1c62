// What the files that write a shader share. A shader is made of, in this order:
//
//   uniforms.c   the header and the uniforms
//   printer.c    helpers for operations that GLSL leaves undefined
//   fold_code.c  long blends and cuts, from the table
//   instances.c  each instance's place, distance and material
//   queries.c    what shading asks about the scene
//   pixel.c      the library's shading, and `main`
//   data.c       tables and pictures
#pragma once

#include "shader/layout/layout.h"
#include "shader/shader.h"

// Who runs the code. The last two set every uniform, and hand over tables and pictures as textures.
typedef enum { HOST_ANY, HOST_PASTE, HOST_PAGE, HOST_RENDERER } Host;

// Some of the uvec4 of the layout's table, which a shader reads through a function of their own.
typedef struct {
    int first, stride, count;
    const char *name;
} Slice;

typedef struct {
    Arena *arena;
    const Scene *scene;
    const char *title, *prefix;
    GlslTarget target;
    Host host;
    double start_time; // The scene's time when the host's is 0.

    Graph *graph;
    Specializer *specializer;
    const Layout *layout;
    Printer *printer;
    Template *template;          // The printer's.
    const char **param_uniforms; // The name for each param; NULL for those that are fixed.
    const char **kernel_names;   // The script's name for all the instances with a kernel, or NULL.
    const char **instance_ids;   // How the code spells the number of each instance.
    int landing; // The traits among KERNEL_LANDING of every instance, or -1 if they differ.
    LIST(Slice) slices;
    Text preparations; // Calls that `main` makes before the first ray.
} Emitter;

typedef void EmitterStage(Emitter *emitter);

// Takes an emitter with the fields up to `start_time`. `write` adds the code that comes after the
// data.
const char *emitter_run(Emitter *emitter, EmitterStage *write);

// Shorthands for formulas in the emitter's graph, and for text in its arena.
const Node *emitter_op(const Emitter *emitter, Op op, const Node *a, const Node *b);
#define EMITTER_FORMAT(emitter, ...) arena_format((emitter)->arena, __VA_ARGS__)

// Some of the scene's operands, as formulas in the emitter's graph.
const Node **emitter_operands(Emitter *emitter, int first, int count);

static inline bool emitter_is_hosted(const Emitter *emitter) {
    return emitter->host >= HOST_PAGE;
}

// Names the uniforms before any code is written, and declares them afterwards.
void uniforms_name(Emitter *emitter);
const char *uniforms_declare(Emitter *emitter);

// The name of a function from an index to that item of the slice.
const char *data_slice(Emitter *emitter, const char *wanted, Slice slice);

// Data is bulky, so it comes last, and only its functions' prototypes come before the code.
void data_write(Emitter *emitter, Text *declarations, Text *definitions);

// Writes the functions for the layout's folds.
void folds_write(Emitter *emitter);

// Declares `row`: the one at index `id` among some rows of the table.
void data_read_row(Emitter *emitter, Block *block, const char *wanted, Slice rows);

// Writes `instance_at` and `instance_distance`.
void instances_write(Emitter *emitter);

// The name of a function like `instance_distance`, that need only serve instances which understate.
const char *instances_write_source_distance(Emitter *emitter);

// Writes `surface_at`, with those fields.
void instances_write_surface(Emitter *emitter, const bool *fields);

// The results of a kernel, for its first arguments and the single numbers of its operands.
const Node **instances_call_kernel(Emitter *emitter, int kernel, const Node *const *args, int count,
                                   const Node *const *operands, const bool *wanted);

// Declares the struct `Surface` with those fields, and returns one from a block.
void instances_declare_surface(Emitter *emitter, const bool *fields);
void instances_return_surface(Emitter *emitter, Block *block, const Node *const *values,
                              const bool *fields);

// Writes the instances, and the queries that these formulas ask.
void queries_write(Emitter *emitter, const Node *const *roots, int count);
