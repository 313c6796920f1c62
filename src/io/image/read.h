// Reads the pictures that scripts name: PNG, JPEG, WebP, OpenEXR and Radiance HDR.
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/math/texels.h"

// This many (a 16K panorama) take 2 GB as floats.
enum { IMAGE_MAX_PIXELS = 1 << 27 };

enum { THUMBNAIL_WIDTH = 64, THUMBNAIL_HEIGHT = 32 };

typedef struct {
    int width, height;
    Texels texels;    // Upright, and with the primaries of sRGB.
    float *thumbnail; // Linear RGBA, averaged down to the size above.
    float brightest;  // The largest of the texels' values.
    bool has_alpha;   // Some texel is not opaque.
} Image;

static inline size_t image_bytes(const Image *image) {
    return 4 * (size_t)image->texels.kind * (size_t)image->width * (size_t)image->height;
}

// Decodes a file's bytes, whatever its name, into the arena. Returns NULL, or the reason for
// failure as a phrase that can follow "cannot read 'x.png': ". Any thread may call it.
const char *image_decode(Arena *arena, const void *bytes, size_t size, Image *image);
