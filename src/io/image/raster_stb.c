// PNG and Radiance files, through stb_image. Left to itself it pads a file that is cut short with
// zeros, so it is fed through callbacks that notice when it asks for more than there is. Nor does
// it look at a PNG's checksums.
#include <arpa/inet.h>
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "io/image/raster.h"

enum { PNG_SIGNATURE_BYTES = 8, CHUNK_FRAME_BYTES = 12 };

typedef struct {
    const char *bytes;
    size_t size, at;
    bool ran_out;
} Reader;

static bool is_radiance(const Reader *reader) {
    return reader->bytes[0] == '#';
}

static size_t advance(Reader *reader, int wanted) {
    size_t left = reader->size - reader->at;
    size_t count = (size_t)wanted < left ? (size_t)wanted : left;
    reader->at += count;
    return count;
}

static int read_bytes(void *context, char *buffer, int wanted) {
    Reader *reader = context;
    const char *from = reader->bytes + reader->at;
    size_t count = advance(reader, wanted);
    memcpy(buffer, from, count);
    if (count > 0 || wanted == 0) return (int)count;
    reader->ran_out = true;
    if (!is_radiance(reader)) return 0;
    // That decoder would take the zeros for runs of no length, and never come to an end.
    buffer[0] = 1;
    return 1;
}

static void skip_bytes(void *context, int count) {
    advance(context, count);
}

static int is_at_end(void *context) {
    const Reader *reader = context;
    return reader->at == reader->size;
}

static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};

static Raster load(const void *bytes, size_t size, SampleKind kind) {
    Raster raster = {.kind = kind};
    Reader header = {bytes, size}, reader = header;
    int *width = &raster.width, *height = &raster.height;
    if (!stbi_info_from_callbacks(&callbacks, &header, width, height, NULL)) return (Raster){0};
    if (*width < 1 || *height < 1 || raster_is_too_large(&raster)) return raster;
    if (kind == SAMPLES_BYTES)
        raster.samples = stbi_load_from_callbacks(&callbacks, &reader, width, height, NULL, 4);
    else if (kind == SAMPLES_WORDS)
        raster.samples = stbi_load_16_from_callbacks(&callbacks, &reader, width, height, NULL, 4);
    else
        raster.samples = stbi_loadf_from_callbacks(&callbacks, &reader, width, height, NULL, 4);
    if (!reader.ran_out) return raster;
    free(raster.samples);
    return (Raster){0};
}

static uint32_t number_at(const uint8_t *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return ntohl(number);
}

// A chunk is its length, its name, its data and a checksum. One with a small initial can be lost.
static bool has_garbled_chunk(const uint8_t *bytes, size_t size) {
    for (size_t at = PNG_SIGNATURE_BYTES; at + CHUNK_FRAME_BYTES <= size;) {
        size_t length = number_at(bytes + at);
        const uint8_t *name = bytes + at + 4;
        at += CHUNK_FRAME_BYTES + length;
        if (at > size || memcmp(name, "IEND", 4) == 0) return false;
        if (name[0] < 'a' && crc32_z(0, name, 4 + length) != number_at(name + 4 + length))
            return true;
    }
    return false;
}

Raster raster_from_png(const void *bytes, size_t size) {
    if (has_garbled_chunk(bytes, size)) return (Raster){0};
    bool is_deep = stbi_is_16_bit_from_callbacks(&callbacks, &(Reader){bytes, size});
    return load(bytes, size, is_deep ? SAMPLES_WORDS : SAMPLES_BYTES);
}

Raster raster_from_radiance(const void *bytes, size_t size) {
    return load(bytes, size, SAMPLES_LINEAR_FLOATS);
}
