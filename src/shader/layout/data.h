// Pictures as shaders and pages carry them.
#pragma once

#include <stdint.h>

#include "ir/graph.h"

// Texels are in OpenGL's RGB9_E5 format, which holds bright panoramas too, or in SRGB8_ALPHA8.
typedef struct {
    int width, height;
    bool has_alpha;
    const uint32_t *texels; // Bottom row first.
} PackedPicture;

// The picture is made smaller if it has more than `max_texels`, or a side too long for WebGL 2.
PackedPicture data_pack_picture(Arena *arena, const Texture *texture, int max_texels);

// Three numbers as RGB9_E5, and back.
uint32_t data_pack_color(const double *color);
void data_unpack_color(uint32_t bits, double *color);
