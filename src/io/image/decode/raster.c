// What the decoders share.
#include "io/image/decode/raster.h"

#include <inttypes.h>
#include <string.h>

enum { EXIF_ENTRY_BYTES = 12, EXIF_ORIENTATION = 0x112 };

const char *raster_allocate(Raster *raster, int64_t width, int64_t height, TexelKind kind) {
    if (width < 1 || height < 1) return RASTER_DAMAGED;
    if (width > IMAGE_MAX_PIXELS / height)
        return arena_format(raster->arena,
                            "at %" PRId64 "x%" PRId64 " it is past the limit of %d pixels", width,
                            height, IMAGE_MAX_PIXELS);
    raster->width = (int)width;
    raster->height = (int)height;
    raster->texels = (Texels){kind, arena_take(raster->arena, 4 * raster_pixels(raster) * kind)};
    return NULL;
}

// A number in Exif's TIFF block, whose first byte tells the byte order. Past the end it is 0.
static size_t tiff_number(const uint8_t *tiff, size_t size, size_t at, size_t length) {
    size_t number = 0;
    for (size_t i = 0; at + length <= size && i < length; i++)
        number = number << 8 | tiff[at + (tiff[0] == 'M' ? i : length - 1 - i)];
    return number;
}

void raster_read_exif(Raster *raster, const uint8_t *exif, size_t size) {
    static const char heading[] = "Exif\0";
    if (size >= sizeof heading && memcmp(exif, heading, sizeof heading) == 0)
        exif += sizeof heading, size -= sizeof heading;
    if (tiff_number(exif, size, 2, 2) != '*') return;
    size_t table = tiff_number(exif, size, 4, 4);
    for (size_t i = 0; i < tiff_number(exif, size, table, 2); i++) {
        size_t entry = table + 2 + i * EXIF_ENTRY_BYTES;
        size_t value = tiff_number(exif, size, entry + 8, 2);
        if (tiff_number(exif, size, entry, 2) == EXIF_ORIENTATION && value < ORIENTATION_COUNT)
            raster->orientation = (int)value;
    }
}
