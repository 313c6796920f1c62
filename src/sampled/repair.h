// Makes a closed surface of the triangles in a file, so that it has an inside.
#pragma once

#include "ir/polyhedron/polyhedron.h"

// Welds corners, turns flipped faces to agree with their neighbours, and caps holes. The result has
// no faces if they enclose nothing.
Faces faces_repair(Arena *arena, Faces faces);
