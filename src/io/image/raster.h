// A picture as a decoder leaves it, before read.c converts it to linear values.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "io/image/read.h"

typedef enum { SAMPLES_BYTES, SAMPLES_WORDS, SAMPLES_LINEAR_FLOATS } SampleKind;

// A decoder fills in the size as soon as it knows it. It gives no samples if the picture is too
// large, or is damaged.
typedef struct {
    int width, height;
    int orientation; // How a camera was held, from 1 (upright) to 8, as Exif counts; or 0.
    SampleKind kind;
    void *samples; // RGBA. The caller frees them.
} Raster;

static inline bool raster_is_too_large(const Raster *raster) {
    return (int64_t)raster->width * raster->height > IMAGE_MAX_PIXELS;
}

Raster raster_from_jpeg(const void *bytes, size_t size);
Raster raster_from_png(const void *bytes, size_t size);
Raster raster_from_radiance(const void *bytes, size_t size);
