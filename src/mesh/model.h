// What a finished model holds, for the writers of files.
#pragma once

#include "mesh/mesh.h"
#include "mesh/surface.h"

// A vertex as seen from one side. Where faces meet at a sharp edge, each has its own.
typedef struct {
    Vec normal;
    int vertex;
    int corner; // One of those that use it.
} Wedge;

// One part.
typedef struct {
    const char *name; // NULL for what is in no part.
    Surface *surface;
    const Patch *patch; // The surface's.
    double tolerance;   // In the scene's units.
    bool is_z_up;

    // The rest is only there for a format that is shaded.
    LIST(Wedge) wedges;     // In the order of their vertices.
    int *wedge_at;          // For each corner.
    SurfaceSample *samples; // For each wedge if the patch has attributes, else one for all.
} Mesh;

struct Model {
    Arena *arena;
    LIST(Mesh) meshes;
};

// Fills in the wedges and their materials.
void mesh_shade(Mesh *mesh, const Materials *materials);

static inline const SurfaceSample *mesh_sample(const Mesh *mesh, int wedge) {
    return &mesh->samples[mesh->patch->has_attributes ? wedge : 0];
}

// A point or direction in the file's axes. Turning y up into z up is exact, and is no mirroring.
static inline Vec mesh_in_file(const Mesh *mesh, Vec a) {
    return mesh->is_z_up ? (Vec){a[0], 0 - a[2], a[1]} : a;
}

static inline Vec mesh_point(const Mesh *mesh, int vertex) {
    return mesh_in_file(mesh, mesh->patch->vertices[vertex].position * mesh->surface->grid.unit);
}

// Around all the parts, in the file's axes.
Box model_box(const Model *model);
