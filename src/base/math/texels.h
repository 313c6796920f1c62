// The RGBA numbers of a picture, top row first, as wide as its file had them. Integers are made
// linear by a table as they are read, so a photograph takes a quarter of the memory of floats.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each is the size of one number in bytes.
typedef enum { TEXELS_BYTES = 1, TEXELS_WORDS = 2, TEXELS_FLOATS = 4 } TexelKind;

typedef struct {
    TexelKind kind;
    void *numbers;
    const float *linear; // For integers: the linear value of each that a colour can have.
} Texels;

// The linear value of the number with this index. The colour is not multiplied by the alpha.
static inline float texels_value(const Texels *texels, size_t index) {
    if (texels->kind == TEXELS_BYTES) {
        uint8_t byte = ((const uint8_t *)texels->numbers)[index];
        return index % 4 == 3 ? (float)byte / UINT8_MAX : texels->linear[byte];
    }
    if (texels->kind == TEXELS_FLOATS) return ((const float *)texels->numbers)[index];
    uint16_t word = ((const uint16_t *)texels->numbers)[index];
    return index % 4 == 3 ? (float)word / UINT16_MAX : texels->linear[word];
}
