// Reads 3MF, which Assimp only does in part: it passes over the unit, and fails on the files of
// OpenSCAD and on objects that lie in further model files, as Bambu Studio saves them.
#pragma once

#include "ir/polyhedron/polyhedron.h"

// The faces of all that is to be built, in the file's axes and in millimetres. Returns NULL, or the
// reason for failure.
const char *threemf_decode(Arena *arena, const char *bytes, size_t size, Faces *faces);
