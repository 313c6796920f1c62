// stb_image does the decoding. Left to itself it pads a file that is cut short with zeros, so it is
// fed through callbacks that notice when it asks for more than there is.
#include "image/read.h"

#include <stb/stb_image.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "image/srgb.h"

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

// The library knows rarer formats too, whose decoders a stranger's file has no need to reach.
static bool has_known_signature(const void *bytes, size_t size) {
    static const char *const signatures[] = {"\x89PNG", "\xff\xd8\xff", "#?R"};
    for (int i = 0; i < COUNT_OF(signatures); i++) {
        size_t length = strlen(signatures[i]);
        if (size >= length && memcmp(bytes, signatures[i], length) == 0) return true;
    }
    return false;
}

static void convert_srgb(const uint16_t *samples, size_t count, float *texels) {
    // An 8-bit file's samples come as multiples of 257, which a small table covers.
    float table[256];
    for (int i = 0; i < COUNT_OF(table); i++) table[i] = (float)srgb_to_linear(i / 255.0);
    for (size_t i = 0; i < count; i++) {
        uint16_t sample = samples[i];
        if (i % 4 == 3)
            texels[i] = (float)sample / UINT16_MAX;
        else if (sample % 257 == 0)
            texels[i] = table[sample / 257];
        else
            texels[i] = (float)srgb_to_linear((double)sample / UINT16_MAX);
    }
}

static bool load(Arena *arena, Reader *reader, Image *image) {
    bool is_linear = is_radiance(reader);
    int *width = &image->width, *height = &image->height;
    void *samples =
        is_linear ? (void *)stbi_loadf_from_callbacks(&callbacks, reader, width, height, NULL, 4)
                  : stbi_load_16_from_callbacks(&callbacks, reader, width, height, NULL, 4);
    bool is_whole = samples && !reader->ran_out;
    if (is_whole) {
        size_t count = 4 * (size_t)*width * (size_t)*height;
        image->texels = ARENA_ARRAY(arena, float, count);
        if (is_linear)
            memcpy(image->texels, samples, count * sizeof(float));
        else
            convert_srgb(samples, count, image->texels);
    }
    stbi_image_free(samples);
    return is_whole;
}

const char *image_decode(Arena *arena, const void *bytes, size_t size, Image *image) {
    static const char damaged[] = "the picture is damaged or cut short";
    if (!has_known_signature(bytes, size)) return "it is not a PNG, JPEG or Radiance HDR picture";
    int width, height;
    Reader header = {.bytes = bytes, .size = size}, whole = header;
    if (!stbi_info_from_callbacks(&callbacks, &header, &width, &height, NULL)) return damaged;
    if (width < 1 || height < 1) return damaged;
    if ((int64_t)width * height > IMAGE_MOST_PIXELS)
        return arena_format(arena, "at %dx%d it is past the limit of %d pixels", width, height,
                            IMAGE_MOST_PIXELS);
    return load(arena, &whole, image) ? NULL : damaged;
}
