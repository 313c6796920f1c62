// A libFuzzer target for the picture readers: any bytes must give a reason, or finite texels.
#include <math.h>
#include <stdlib.h>

#include "fuzz.h"
#include "io/image/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Image image;
    if (!image_decode(arena, data, size, &image) && !isfinite(image.brightest)) abort();
    arena_free(arena);
    return 0;
}
