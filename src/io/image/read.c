// A file's first bytes choose its decoder. The texels are then made sRGB and turned upright.
#include "io/image/read.h"

#include <math.h>
#include <stdlib.h>

#include "base/list.h"
#include "io/image/decode/raster.h"

static const struct {
    size_t offset;
    const char *signature;
    RasterDecoder *decode;
} formats[] = {
    {0, "\x89PNG", raster_from_png},  {0, "\xff\xd8\xff", raster_from_jpeg},
    {8, "WEBP", raster_from_webp},    {0, "v/1\x01", raster_from_exr},
    {0, "#?R", raster_from_radiance},
};

// For each Exif orientation: the stored picture is first mirrored about its diagonal, then flipped.
static const struct {
    bool swaps, flips_x, flips_y;
} turns[ORIENTATION_COUNT] = {{0, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1},
                              {1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {1, 0, 1}};

static Image turn_upright(const Raster *raster) {
    int turn = raster->orientation;
    bool swaps = turns[turn].swaps;
    Image image = {swaps ? raster->height : raster->width, swaps ? raster->width : raster->height,
                   raster->texels};
    if (turn <= 1) return image;
    size_t size = 4 * (size_t)image.texels.kind, stride = (size_t)raster->width;
    char *texel = image.texels.numbers;
    char *stored = memcpy(memory_resize(NULL, image_bytes(&image)), texel, image_bytes(&image));
    for (int y = 0; y < image.height; y++) {
        size_t row = (size_t)(turns[turn].flips_y ? image.height - 1 - y : y);
        for (int x = 0; x < image.width; x++, texel += size) {
            size_t column = (size_t)(turns[turn].flips_x ? image.width - 1 - x : x);
            memcpy(texel, stored + size * (swaps ? column * stride + row : row * stride + column),
                   size);
        }
    }
    free(stored);
    return image;
}

static float alpha_at(const Image *image, int x, int y) {
    if (x < 0 || x >= image->width || y < 0 || y >= image->height) return 0;
    return texels_value(&image->texels, 4 * ((size_t)y * image->width + x) + 3);
}

// What a file stores under a wholly transparent texel is not meant to be seen. Next to a visible
// texel it takes that one's colour, since filtering mixes the two. Elsewhere it is white.
static void replace_hidden_color(const Image *image, int x, int y) {
    static const float white_floats[] = {1, 1, 1};
    static const uint16_t white_integers[] = {UINT16_MAX, UINT16_MAX, UINT16_MAX};
    ptrdiff_t size = image->texels.kind;
    char *texel = (char *)image->texels.numbers + 4 * size * ((ptrdiff_t)y * image->width + x);
    const void *color = size == TEXELS_FLOATS ? (const void *)white_floats : white_integers;
    float best = 0;
    for (int down = -1; down <= 1; down++) {
        for (int across = -1; across <= 1; across++) {
            float weight = alpha_at(image, x + across, y + down) / (across && down ? 2.0F : 1.0F);
            if (weight <= best) continue;
            best = weight;
            color = texel + 4 * size * ((ptrdiff_t)down * image->width + across);
        }
    }
    memcpy(texel, color, 3 * (size_t)size);
}

static void inspect_alpha(Image *image) {
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            float alpha = alpha_at(image, x, y);
            image->has_alpha |= alpha < 1;
            if (alpha == 0) replace_hidden_color(image, x, y);
        }
    }
}

// The first texel of the `cell`th of `cells` equal spans, or the end of the last.
static int span_start(int cell, int cells, int size) {
    return (int)((int64_t)cell * size / cells);
}

// Returns the largest number in the cell.
static float average_cell(const Image *image, int column, int row, float *restrict mean) {
    int left = span_start(column, THUMBNAIL_WIDTH, image->width);
    int top = span_start(row, THUMBNAIL_HEIGHT, image->height);
    int right = span_start(column + 1, THUMBNAIL_WIDTH, image->width);
    int bottom = span_start(row + 1, THUMBNAIL_HEIGHT, image->height);
    int width = right > left ? right - left : 1, height = bottom > top ? bottom - top : 1;
    Texels texels = image->texels;
    float max[4] = {0};
    for (int y = top; y < top + height; y++) {
        for (size_t texel = (size_t)y * image->width + left, end = texel + width; texel < end;
             texel++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++) {
                float value = texels_value(&texels, 4 * texel + i);
                mean[i] += value;
                max[i] = value > max[i] ? value : max[i];
            }
        }
    }
    for (int i = 0; i < 4; i++) mean[i] /= (float)(width * height);
    return fmaxf(fmaxf(max[0], max[1]), fmaxf(max[2], max[3]));
}

static void make_thumbnail(Arena *arena, Image *image) {
    const int cells = THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT;
    image->thumbnail = ARENA_ARRAY(arena, float, 4 * cells);
    for (int i = 0; i < cells; i++) {
        float max = average_cell(image, i % THUMBNAIL_WIDTH, i / THUMBNAIL_WIDTH,
                                 image->thumbnail + (size_t)i * 4);
        image->brightest = fmaxf(image->brightest, max);
    }
}

const char *image_decode(Arena *arena, const void *bytes, size_t size, Image *image) {
    for (int i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].signature);
        if (size < formats[i].offset + length ||
            memcmp((const char *)bytes + formats[i].offset, formats[i].signature, length) != 0)
            continue;
        Raster raster = {arena};
        const char *problem = formats[i].decode(&raster, bytes, size);
        if (problem || (problem = raster_convert_colors(&raster))) return problem;
        *image = turn_upright(&raster);
        inspect_alpha(image);
        make_thumbnail(arena, image);
        return NULL;
    }
    return "it is not a PNG, JPEG, WebP, OpenEXR or Radiance HDR picture";
}
