// A scene's solids as triangles, and the files that hold them. A mesh is a closed, consistently
// wound 2-manifold whose vertices all lie apart and whose triangles all have an area. It is the
// same for any number of threads.
#pragma once

#include <stdio.h>

#include "base/diagnostics.h"
#include "cpu/cpu.h"
#include "scene/scene.h"

typedef struct Mesh Mesh;

typedef struct {
    const char *name; // Also the extension, without its dot.
    bool is_shaded;   // It holds normals or materials.
    bool is_z_up;     // It is for printers, and counts in millimetres.
    // Returns false, with errno set, if the file could not be put together. Errors in writing are
    // left on the stream, for whoever closes it.
    bool (*write)(const Mesh *mesh, FILE *stream);
} MeshFormat;

// "stl", "obj", "ply", "3mf" or "glb"; NULL for any other name.
const MeshFormat *mesh_format_named(const char *name);

typedef struct {
    const MeshFormat *format; // The one that the mesh will be written in.
    double cell; // The spacing of the samples. With 0, one is chosen to suit the scene.
    double time;
    // Called now and then on the calling thread, with the share that is done. May be NULL.
    void (*progress)(void *context, double share);
    void *context;
} MeshOptions;

// Warns of each shape that is left out. Returns NULL after reporting an error.
Mesh *mesh_new(const Scene *scene, const MeshOptions *options, const Cpu *cpu,
               Diagnostics *diagnostics);
void mesh_free(Mesh *mesh);

typedef struct {
    int triangle_count, vertex_count;
    double size[3]; // Along the axes of the file.
    double volume, cell;
} MeshSummary;

MeshSummary mesh_summary(const Mesh *mesh);
