// PNG encoding would take longer than drawing, were it left to libpng and zlib. So every row gets
// the one filter that suits smooth renders, and libdeflate packs them all in one call.
#include <arpa/inet.h>
#include <libdeflate.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "image/picture.h"

enum { FILTER_UP = 2, LEVEL = 1, MOST_CHUNK_BYTES = 1 << 30 };

static const struct {
    uint8_t bits, color_type, pixel_size;
} layouts[] = {
    [PICTURE_RGB] = {8, 2, 3},
    [PICTURE_RGBA] = {8, 6, 4},
    [PICTURE_DEEP_GREY] = {16, 0, 2},
};

static void write_number(uint32_t number, FILE *stream) {
    fwrite(&(uint32_t){htonl(number)}, sizeof number, 1, stream);
}

static void write_chunk(const char *type, const void *bytes, size_t size, FILE *stream) {
    write_number((uint32_t)size, stream);
    fputs(type, stream);
    fwrite(bytes, 1, size, stream);
    write_number(libdeflate_crc32(libdeflate_crc32(0, type, 4), bytes, size), stream);
}

static void write_header(const Picture *picture, FILE *stream) {
    uint8_t header[13] = {[8] = layouts[picture->kind].bits, layouts[picture->kind].color_type};
    uint32_t size[] = {htonl((uint32_t)picture->width), htonl((uint32_t)picture->height)};
    memcpy(header, size, sizeof size);
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk("IHDR", header, sizeof header, stream);
    if (picture->kind != PICTURE_DEEP_GREY) write_chunk("sRGB", &(uint8_t){0}, 1, stream);
}

// Stores a row as the file has it. The last pixel may spill one byte.
static void pack_row(const Picture *picture, size_t y, uint8_t *row) {
    size_t width = (size_t)picture->width;
    const uint8_t *bytes = (const uint8_t *)picture->pixels + 4 * width * y;
    const uint16_t *words = (const uint16_t *)picture->pixels + 4 * width * y;
    if (picture->kind == PICTURE_RGBA)
        memcpy(row, bytes, 4 * width);
    else if (picture->kind == PICTURE_RGB)
        for (size_t x = 0; x < width; x++) memcpy(row + 3 * x, bytes + 4 * x, 4);
    else
        for (size_t x = 0; x < width; x++) memcpy(row + 2 * x, &(uint16_t){htons(words[4 * x])}, 2);
}

static void subtract_row(uint8_t *restrict row, const uint8_t *restrict above, size_t size) {
    for (size_t i = 0; i < size; i++) row[i] -= above[i];
}

static uint8_t *filter_rows(const Picture *picture, size_t stride) {
    size_t height = (size_t)picture->height;
    uint8_t *rows = memory_resize(NULL, stride * height + 1);
    for (size_t y = 0; y < height; y++) {
        rows[stride * y] = FILTER_UP;
        pack_row(picture, y, rows + stride * y + 1);
    }
    for (size_t y = height - 1; y > 0; y--)
        subtract_row(rows + stride * y + 1, rows + stride * (y - 1) + 1, stride - 1);
    return rows;
}

void picture_write_png(const Picture *picture, FILE *stream) {
    size_t stride = 1 + (size_t)picture->width * layouts[picture->kind].pixel_size;
    size_t size = stride * (size_t)picture->height;
    uint8_t *rows = filter_rows(picture, stride);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *packed = memory_resize(NULL, room);
    size = libdeflate_zlib_compress(compressor, rows, size, packed, room);

    write_header(picture, stream);
    for (size_t at = 0; at < size; at += MOST_CHUNK_BYTES)
        write_chunk("IDAT", packed + at,
                    size - at < MOST_CHUNK_BYTES ? size - at : MOST_CHUNK_BYTES, stream);
    write_chunk("IEND", "", 0, stream);
    libdeflate_free_compressor(compressor);
    free(packed);
    free(rows);
}
