// Sorts a mesh's triangles into a few materials, for formats that have no other way to vary them.
#pragma once

#include "mesh/model.h"

typedef struct {
    SurfaceSample sample;
    LIST(int) triangles; // As their first corners.
} PaletteEntry;

typedef struct {
    LIST(PaletteEntry *) entries;
    bool has_vertex_colors; // Colours were too many, and are left to the vertices.
} Palette;

Palette palette_of(const Mesh *mesh, Arena *arena);
