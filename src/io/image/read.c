// A file's first bytes choose its decoder. The samples are then turned upright and made linear.
#include "io/image/read.h"

#include <math.h>
#include <stdlib.h>

#include "base/list.h"
#include "base/math/srgb.h"
#include "io/image/raster.h"

static const struct {
    const char *signature;
    Raster (*decode)(const void *bytes, size_t size);
} formats[] = {
    {"\x89PNG", raster_from_png},
    {"\xff\xd8\xff", raster_from_jpeg},
    {"#?R", raster_from_radiance},
};

// For each Exif orientation: the stored picture is first mirrored about its diagonal, then flipped.
static const struct {
    bool swaps, flips_x, flips_y;
} turns[] = {{0, 0, 0}, {0, 0, 0}, {0, 1, 0}, {0, 1, 1}, {0, 0, 1},
             {1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {1, 0, 1}};

static void convert_pixel(const Raster *raster, size_t index, const float *linear, float *texel) {
    if (raster->kind == SAMPLES_LINEAR_FLOATS) {
        memcpy(texel, (const float *)raster->samples + 4 * index, 4 * sizeof(float));
    } else if (raster->kind == SAMPLES_WORDS) {
        const uint16_t *words = (const uint16_t *)raster->samples + 4 * index;
        for (int i = 0; i < 3; i++) texel[i] = linear[words[i]];
        texel[3] = (float)words[3] / UINT16_MAX;
    } else {
        const uint8_t *bytes = (const uint8_t *)raster->samples + 4 * index;
        for (int i = 0; i < 3; i++) texel[i] = linear[bytes[i]];
        texel[3] = (float)bytes[3] / UINT8_MAX;
    }
}

// The linear value of each number that a sample can have.
static const float *linear_table(Arena *arena, SampleKind kind) {
    int max = kind == SAMPLES_WORDS ? UINT16_MAX : UINT8_MAX;
    float *linear = ARENA_ARRAY(arena, float, max + 1);
    for (int i = 0; i <= max; i++) linear[i] = (float)srgb_to_linear((double)i / max);
    return linear;
}

static Image convert(Arena *arena, const Raster *raster) {
    int turn = raster->orientation < COUNT_OF(turns) ? raster->orientation : 0;
    bool swaps = turns[turn].swaps;
    Image image = {swaps ? raster->height : raster->width, swaps ? raster->width : raster->height};
    image.texels = arena_take(arena, image_bytes(&image));
    const float *linear = linear_table(arena, raster->kind);
    float *texel = image.texels;
    for (int y = 0; y < image.height; y++) {
        size_t row = (size_t)(turns[turn].flips_y ? image.height - 1 - y : y);
        for (int x = 0; x < image.width; x++, texel += 4) {
            size_t column = (size_t)(turns[turn].flips_x ? image.width - 1 - x : x);
            size_t stride = (size_t)raster->width;
            convert_pixel(raster, swaps ? column * stride + row : row * stride + column, linear,
                          texel);
        }
    }
    return image;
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
    float max[4] = {0};
    for (int y = top; y < top + height; y++) {
        const float *texel = image->texels + ((size_t)y * image->width + left) * 4;
        for (int x = 0; x < width; x++, texel += 4) {
            for (int i = 0; i < 4; i++) mean[i] += texel[i];
            for (int i = 0; i < 4; i++) max[i] = texel[i] > max[i] ? texel[i] : max[i];
        }
    }
    for (int i = 0; i < 4; i++) mean[i] /= (float)(width * height);
    return fmaxf(fmaxf(max[0], max[1]), fmaxf(max[2], max[3]));
}

static void sum_up(Arena *arena, Image *image) {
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
        if (size < length || memcmp(bytes, formats[i].signature, length) != 0) continue;
        Raster raster = formats[i].decode(bytes, size);
        if (raster_is_too_large(&raster))
            return arena_format(arena, "at %dx%d it is past the limit of %d pixels", raster.width,
                                raster.height, IMAGE_MAX_PIXELS);
        if (!raster.samples) return "the picture is damaged or cut short";
        *image = convert(arena, &raster);
        free(raster.samples);
        sum_up(arena, image);
        return NULL;
    }
    return "it is not a PNG, JPEG or Radiance HDR picture";
}
