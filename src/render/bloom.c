// The glare of a lens, as the mean of a few blurs that are each three times as wide as the last. A
// blur is a running mean taken forwards and backwards, so its cost does not grow with its width,
// and two of them in a row are nearly round.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "render/filters.h"

enum { LEVELS = 4, ROUNDS = 2, COLUMNS_AT_ONCE = 16 };
static const float first_width = 0.0025F; // In heights of the picture.

typedef struct {
    Plate plate;
    float kept; // Of the running mean, from one pixel to the next.
} Blur;

// Blurs `lines` neighbouring lines of `count` pixels that are `stride` apart.
static void blur_lines(Vec *pixels, int lines, int count, ptrdiff_t stride, float kept) {
    for (int pass = 0; pass < 2 * ROUNDS; pass++, stride = -stride)
        for (int i = 1; i < count; i++) {
            pixels += stride;
            for (int k = 0; k < lines; k++) pixels[k] += (pixels[k - stride] - pixels[k]) * kept;
        }
}

static void blur_row(void *context, int row, int worker) {
    (void)worker;
    const Blur *blur = context;
    int width = blur->plate.width;
    blur_lines(blur->plate.pixels + (ptrdiff_t)row * width, 1, width, 1, blur->kept);
}

static void blur_columns(void *context, int group, int worker) {
    (void)worker;
    const Blur *blur = context;
    Plate plate = blur->plate;
    int first = group * COLUMNS_AT_ONCE;
    blur_lines(plate.pixels + first, (int)fmin(COLUMNS_AT_ONCE, plate.width - first), plate.height,
               plate.width, blur->kept);
}

void bloom(Plate plate, float share, Pool *pool) {
    size_t count = (size_t)plate.width * (size_t)plate.height;
    Blur blur = {plate};
    blur.plate.pixels =
        memcpy(memory_resize(NULL, count * sizeof(Vec)), plate.pixels, count * sizeof(Vec));
    for (size_t i = 0; i < count; i++) plate.pixels[i] *= 1 - share;
    for (int level = 0; level < LEVELS; level++) {
        blur.kept = expf(-1 / (first_width * powf(3, (float)level) * (float)plate.height));
        pool_run(pool, plate.height, blur_row, &blur);
        pool_run(pool, (plate.width + COLUMNS_AT_ONCE - 1) / COLUMNS_AT_ONCE, blur_columns, &blur);
        for (size_t i = 0; i < count; i++)
            plate.pixels[i] += blur.plate.pixels[i] * (share / LEVELS);
    }
    free(blur.plate.pixels);
}
