// Sorts a mesh's triangles into a few materials, for formats that have no other way to vary them.
#pragma once

#include "mesh/model.h"

typedef struct {
    SurfaceSample sample;
    LIST(int) triangles; // As their first corners.
} Swatch;

typedef struct {
    LIST(Swatch *) swatches;
    bool has_vertex_colors; // Colours were too many, and are left to the vertices.
} Palette;

Palette swatch_palette(const Mesh *mesh, Arena *arena);
