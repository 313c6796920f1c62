// Radiance pictures (Ward, "Real Pixels", Graphics Gems II, 1991). Lines of text come first, then
// an empty one, then the size, and then rows of three mantissas and a shared exponent for a pixel.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/image/decode/raster.h"

enum { EXPONENT_BIAS = 128 + 8, RUN_FLAG = 128, MIN_PACKED_WIDTH = 8, MAX_PACKED_WIDTH = 0x7fff };

typedef struct {
    const uint8_t *at, *end;
    double exposure[3]; // What the stored values have been multiplied by.
} Reader;

// NULL at the end of the file.
static char *next_line(Arena *arena, Reader *reader) {
    const uint8_t *start = reader->at, *end = memchr(start, '\n', (size_t)(reader->end - start));
    if (!end) return NULL;
    reader->at = end + 1;
    return arena_string(arena, (const char *)start, (size_t)(end - start));
}

// Reads the numbers of a line that starts with `name`, and tells whether all are above 0.
static bool read_numbers(char *line, const char *name, double *numbers, int count) {
    if (strncmp(line, name, strlen(name)) != 0) return false;
    line += strlen(name);
    for (int i = 0; i < count; i++)
        if (!((numbers[i] = strtod(line, &line)) > 0)) return false;
    return true;
}

static const char *read_header(Raster *raster, Reader *reader) {
    for (char *line; (line = next_line(raster->arena, reader));) {
        double n[8];
        if (!*line) return NULL;
        if (strncmp(line, "FORMAT=", strlen("FORMAT=")) == 0 && !strstr(line, "rgbe"))
            return "it is in XYZ; save it as RGB";
        if (read_numbers(line, "EXPOSURE=", n, 1))
            for (int i = 0; i < 3; i++) reader->exposure[i] *= n[0];
        if (read_numbers(line, "COLORCORR=", n, 3))
            for (int i = 0; i < 3; i++) reader->exposure[i] *= n[i];
    }
    return RASTER_DAMAGED;
}

// The usual line is "-Y height +X width": rows run down, and each goes to the right.
static const char *read_size(Raster *raster, Reader *reader) {
    static const char *const orders[ORIENTATION_COUNT] = {"",     "-Y+X", "-Y-X", "+Y-X", "+Y+X",
                                                          "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    char *line = next_line(raster->arena, reader), order[5] = "";
    long long sizes[2];
    for (size_t i = 0; i < 2; i++) {
        if (!line || strlen(line += strspn(line, " ")) < 2) return RASTER_DAMAGED;
        memcpy(order + 2 * i, line, 2);
        sizes[i] = strtoll(line + 2, &line, 10);
    }
    for (int i = 1; i < ORIENTATION_COUNT; i++)
        if (strcmp(orders[i], order) == 0) raster->orientation = i;
    if (!raster->orientation) return RASTER_DAMAGED;
    return raster_allocate(raster, sizes[1], sizes[0], TEXELS_FLOATS);
}

// Each of a row's four channels is a series of runs: one byte repeated, or several as they are.
static bool read_packed_channel(Reader *reader, uint8_t *channel, ptrdiff_t width) {
    for (ptrdiff_t x = 0; x < width;) {
        if (reader->at == reader->end) return false;
        bool repeats = *reader->at > RUN_FLAG;
        int count = *reader->at++ - (repeats ? RUN_FLAG : 0), used = repeats ? 1 : count;
        if (count > width - x || used > reader->end - reader->at) return false;
        for (int i = 0; i < count; i++) channel[4 * x++] = reader->at[repeats ? 0 : i];
        reader->at += used;
    }
    return true;
}

// In the older form, the pixel (1, 1, 1, n) repeats the one before. Several make one larger count.
static bool read_plain_row(Reader *reader, uint8_t *row, ptrdiff_t width) {
    for (ptrdiff_t x = 0, scale = 1; x < width; reader->at += 4) {
        if (reader->end - reader->at < 4) return false;
        bool repeats = x > 0 && memcmp(reader->at, "\1\1\1", 3) == 0;
        ptrdiff_t count = repeats ? reader->at[3] * scale : 1;
        if (count > width - x || scale > IMAGE_MAX_PIXELS) return false;
        for (; count > 0; count--, x++)
            memcpy(row + 4 * x, repeats ? row + 4 * (x - 1) : reader->at, 4);
        scale = repeats ? 256 * scale : 1;
    }
    return true;
}

static bool read_row(Reader *reader, uint8_t *row, int width) {
    const uint8_t mark[] = {2, 2, (uint8_t)(width >> 8), (uint8_t)width};
    if (width < MIN_PACKED_WIDTH || width > MAX_PACKED_WIDTH || reader->end - reader->at < 4 ||
        memcmp(reader->at, mark, sizeof mark) != 0)
        return read_plain_row(reader, row, width);
    reader->at += sizeof mark;
    for (int i = 0; i < 4; i++)
        if (!read_packed_channel(reader, row + i, width)) return false;
    return true;
}

const char *raster_from_radiance(Raster *raster, const uint8_t *bytes, size_t size) {
    Reader reader = {bytes, bytes + size, {1, 1, 1}};
    const char *problem = read_header(raster, &reader);
    if (problem || (problem = read_size(raster, &reader))) return problem;
    float scales[UINT8_MAX + 1][3] = {0}, *texel = raster->texels.numbers;
    for (int exponent = 1; exponent <= UINT8_MAX; exponent++)
        for (int i = 0; i < 3; i++)
            scales[exponent][i] = (float)ldexp(1 / reader.exposure[i], exponent - EXPONENT_BIAS);
    uint8_t *row = arena_take(raster->arena, 4 * (size_t)raster->width);
    for (int y = 0; y < raster->height; y++) {
        if (!read_row(&reader, row, raster->width)) return RASTER_DAMAGED;
        for (const uint8_t *pixel = row; pixel < row + 4 * (size_t)raster->width; pixel += 4) {
            for (int i = 0; i < 3; i++) *texel++ = (float)pixel[i] * scales[pixel[3]][i];
            *texel++ = 1;
        }
    }
    return NULL;
}
