// What Assimp passes over in each format: how its text was saved, and whether the file is whole.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *bytes; // Followed by a NUL.
    size_t size;
    long least_faces; // As many as the file says it has.
} ModelFile;

// Each returns NULL, or why the file cannot be read. It may narrow the bytes to those that count.
const char *stl_check(Arena *arena, ModelFile *file);
const char *obj_check(Arena *arena, ModelFile *file);
const char *ply_check(Arena *arena, ModelFile *file);
