// PNG, through libspng.
#include <spng.h>
#include <string.h>

#include "io/image/decode/raster.h"

// A profile is compressed, and could otherwise unpack to any size.
enum { MAX_CHUNK_BYTES = 64 << 20 };

static void read_chunks(Raster *raster, spng_ctx *png) {
    struct spng_exif exif;
    struct spng_iccp icc;
    struct spng_chrm c;
    if (spng_get_exif(png, &exif) == 0)
        raster_read_exif(raster, (const uint8_t *)exif.data, exif.length);
    if (spng_get_iccp(png, &icc) == 0) {
        raster->profile = arena_copy(raster->arena, icc.profile, icc.profile_len);
        raster->profile_size = icc.profile_len;
    }
    if (spng_get_srgb(png, &(uint8_t){0}) == 0) return;
    spng_get_gama(png, &raster->gamma);
    if (spng_get_chrm(png, &c) != 0) return;
    double xy[4][2] = {{c.red_x, c.red_y},
                       {c.green_x, c.green_y},
                       {c.blue_x, c.blue_y},
                       {c.white_point_x, c.white_point_y}};
    memcpy(raster->chromaticities, xy, sizeof xy);
}

static const char *decode(Raster *raster, spng_ctx *png) {
    struct spng_ihdr header;
    if (spng_get_ihdr(png, &header) != 0) return RASTER_DAMAGED;
    TexelKind kind = header.bit_depth == 16 ? TEXELS_WORDS : TEXELS_BYTES;
    const char *problem = raster_allocate(raster, header.width, header.height, kind);
    if (problem) return problem;
    if (spng_decode_image(png, raster->texels.numbers, 4 * raster_pixels(raster) * kind,
                          kind == TEXELS_WORDS ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8,
                          SPNG_DECODE_TRNS) != 0)
        return RASTER_DAMAGED;
    read_chunks(raster, png);
    return NULL;
}

const char *raster_from_png(Raster *raster, const uint8_t *bytes, size_t size) {
    spng_ctx *png = spng_ctx_new(0);
    spng_set_png_buffer(png, bytes, size);
    spng_set_chunk_limits(png, MAX_CHUNK_BYTES, MAX_CHUNK_BYTES);
    const char *problem = decode(raster, png);
    spng_ctx_free(png);
    return problem;
}
