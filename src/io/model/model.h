// Reads the triangles of a model: STL, OBJ, PLY, 3MF, or glTF's GLB.
#pragma once

#include "ir/polyhedron/polyhedron.h"

// Whether a file's name ends as one of these formats does.
bool model_has_extension(const char *path);

// The faces are in the scene's axes and units, which undoes what a mesh writer does. Returns NULL,
// or the reason for failure as a phrase that can follow "cannot read 'x.stl': ".
const char *model_decode(Arena *arena, const char *path, const char *bytes, size_t size,
                         Faces *faces);
