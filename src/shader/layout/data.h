// Pictures as shaders and pages carry them.
#pragma once

#include <stdint.h>

#include "ir/graph.h"

// Texels are in OpenGL's RGB9_E5 format, which holds bright panoramas too. Bottom row first.
typedef struct {
    int width, height;
    const uint32_t *texels;
} PackedPicture;

// The picture is made smaller if it has more than `max_texels`.
PackedPicture data_pack_picture(Arena *arena, const Texture *texture, int max_texels);
