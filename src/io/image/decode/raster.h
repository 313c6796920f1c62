// A picture as its file has it, with what the file says of its colours and its orientation.
#pragma once

#include "io/image/read.h"

#define RASTER_DAMAGED "the picture is damaged or cut short"

// The orientations are numbered as in Exif, where 1 is upright. 0 is upright too.
enum { ORIENTATION_COUNT = 9 };

typedef struct {
    Arena *arena; // For the texels, and all else that the decoder leaves.
    int width, height;
    Texels texels; // With no table yet.
    bool is_cmyk;  // The four numbers are inks, inverted as JPEG has them.
    int orientation;
    // The first of these that is given describes the colours. Otherwise they are sRGB.
    const void *profile;
    size_t profile_size;
    double gamma;                // As in PNG: the stored value is the linear one to this power.
    double chromaticities[4][2]; // The x and y of red, green, blue and white.
} Raster;

// Each returns NULL, or why it could not.
typedef const char *RasterDecoder(Raster *raster, const uint8_t *bytes, size_t size);
RasterDecoder raster_from_png, raster_from_jpeg, raster_from_webp, raster_from_exr,
    raster_from_radiance;

// Sets the size and makes room for the texels, unless the picture is empty or too large.
const char *raster_allocate(Raster *raster, int64_t width, int64_t height, TexelKind kind);

// Takes the orientation from an Exif block, with or without its "Exif" heading.
void raster_read_exif(Raster *raster, const uint8_t *exif, size_t size);

// Converts the texels to the primaries of sRGB, and gives them their table.
const char *raster_convert_colors(Raster *raster);

static inline size_t raster_pixels(const Raster *raster) {
    return (size_t)raster->width * (size_t)raster->height;
}
