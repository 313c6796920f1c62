// Block compression, after BC1, for the pictures that a shader holds as constants.
//
// A block is 5 x 4 texels in four words: the square roots of two colors, and then three bits for
// each texel, which place it on the line between them. Where room is short, a block that looks
// like the one before it is not stored again, which is most of a sky. A map gives each place its
// block, in 16 bits.
#pragma once

#include "shader/layout/data.h"

enum { BLOCK_WIDTH = 5, BLOCK_HEIGHT = 4 };

typedef struct {
    int width, height;
    LIST(uint32_t) blocks, map; // Each is a whole number of uvec4.
} BlockPicture;

// About the largest copy of an opaque picture that fits in so many words.
BlockPicture blocks_compress(Arena *arena, const Texture *texture, int max_words);
