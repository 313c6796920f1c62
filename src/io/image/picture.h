// Finished pixels, and their encoding as PNG, JPEG or EXR. The writers leave errors in the stream,
// for whoever closes it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/pool.h"

enum { PICTURE_MAX_SIDE = 32768 };

// What a file keeps of the four channels.
typedef enum {
    PICTURE_RGB,
    PICTURE_RGBA,
    PICTURE_DEEP_GREY, // Channels are uint16_t and not bytes, and the first one is kept.
    PICTURE_LINEAR,    // Channels are floats, and the colour is already multiplied by the alpha.
} PictureKind;

typedef struct {
    int width, height;
    PictureKind kind;
    void *pixels;        // RGBA, top row first.
    bool holds_data;     // Its numbers are no colours, so the file names no colour space.
    const char *comment; // Goes near the start of the file, unless it is NULL.
} Picture;

// Gives the picture memory for its size and kind, or returns false. The pixels are not cleared.
bool picture_allocate(Picture *picture);
void picture_free(Picture *picture);
size_t picture_size(const Picture *picture);

// Lays a PICTURE_RGBA over white, for the formats that have no alpha.
void picture_flatten(Picture *picture);

void picture_write_png(const Picture *picture, Pool *pool, FILE *stream);

// The picture must not be deep, and its alpha is ignored.
void picture_write_jpeg(const Picture *picture, FILE *stream);

// For a PICTURE_LINEAR. Returns NULL, or why it could not be encoded.
const char *picture_write_exr(const Picture *picture, FILE *stream);
