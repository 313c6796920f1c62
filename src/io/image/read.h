// Reads the pictures that scripts name: PNG, JPEG and Radiance HDR.
#pragma once

#include "base/arena.h"

// A decoded pixel takes 16 bytes, so this many (a 16K panorama) take 2 GB.
enum { IMAGE_MAX_PIXELS = 1 << 27 };

enum { THUMBNAIL_WIDTH = 64, THUMBNAIL_HEIGHT = 32 };

typedef struct {
    int width, height;
    float *texels;    // Linear RGBA, top row first. The colour is not multiplied by the alpha.
    float *thumbnail; // The same, averaged down to the size above.
    float brightest;  // The largest of the texels' numbers.
} Image;

static inline size_t image_bytes(const Image *image) {
    return 4 * sizeof(float) * (size_t)image->width * (size_t)image->height;
}

// Decodes a file's bytes, whatever its name, into the arena. Returns NULL, or the reason for
// failure as a phrase that can follow "cannot read 'x.png': ". Any thread may call it.
const char *image_decode(Arena *arena, const void *bytes, size_t size, Image *image);
