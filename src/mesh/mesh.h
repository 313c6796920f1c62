// A scene's solids as triangles, or its flat shapes as outlines, and the files that hold them. Each
// mesh is a closed, consistently wound 2-manifold whose triangles all have an area and do not
// cross. It is the same for any number of threads.
#pragma once

#include <stdio.h>

#include "base/diagnostics.h"
#include "cpu/cpu.h"
#include "mesh/detail.h"
#include "scene/scene.h"

// One mesh or outline for each part.
typedef struct Model Model;

typedef struct {
    const char *name; // Also the extension, without its dot.
    bool is_shaded;   // It holds normals or materials.
    bool is_z_up;     // It is for printers, and counts in millimetres.
    bool is_flat;     // It holds outlines, in millimetres.
    // Returns false, with errno set, if the file could not be put together. Errors in writing are
    // left on the stream, for whoever closes it.
    bool (*write)(const Model *model, FILE *stream);
} MeshFormat;

// NULL for a name that is no such format's.
const MeshFormat *mesh_format_named(const char *name);

typedef struct {
    const MeshFormat *format; // The one that the model will be written in.
    Detail detail;
    double time;
    // Called now and then on the calling thread, with the share that is done. May be NULL.
    void (*progress)(void *context, double share);
    void *context;
} MeshOptions;

// Warns of all that is left out or lost. Returns NULL after reporting an error.
Model *model_new(const Part *parts, int count, const MeshOptions *options, const Cpu *cpu,
                 Diagnostics *diagnostics);
void model_free(Model *model);

typedef struct {
    const char *name;
    int triangle_count, vertex_count;
    int piece_count, cavity_count; // A flat shape's cavities are its holes.
    double size[3];                // Along the axes of the file.
    double volume;                 // Or a flat shape's area.
    double tolerance, cell;
} MeshSummary;

int model_part_count(const Model *model);

// Of one part, or with -1 of them all.
MeshSummary model_summary(const Model *model, int part);
