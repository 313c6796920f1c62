// Brings pictures down to the few colours of a GIF: count them all, choose, then dither each.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "io/image/picture.h"

// The last index of the 256 is left free to mean "as in the frame before".
enum { PALETTE_MAX_COLORS = 255 };

typedef struct Palette Palette;

Palette *palette_new(Arena *arena);
void palette_count(Palette *palette, const Picture *picture);

// Returns how many colours it has chosen.
int palette_choose(Palette *palette, uint8_t colors[PALETTE_MAX_COLORS][3]);

// Gives one index for each pixel of a picture that was counted.
void palette_dither(const Palette *palette, const Picture *picture, uint8_t *indices);
