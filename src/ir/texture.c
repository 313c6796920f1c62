// Bilinear sampling, as OpenGL does it with clamped edges.
#include <math.h>

#include "ir/graph.h"

typedef struct {
    size_t first, second;
    float share; // Of the second.
} Taps;

static inline Taps taps_at(float coordinate, int size) {
    float place = coordinate * (float)size - 0.5F, last = (float)(size - 1);
    // In this order NaN becomes 0.
    place = place > 0 ? place : 0;
    place = place < last ? place : last;
    int first = (int)place;
    return (Taps){(size_t)first, (size_t)(first + (first + 1 < size)), place - (float)first};
}

static inline float across(const Texels *texels, size_t row, Taps x) {
    return texels_value(texels, row + 4 * x.first) * (1 - x.share) +
           texels_value(texels, row + 4 * x.second) * x.share;
}

void texture_sample(const Texture *texture, int channel, const float *u, const float *v,
                    float *values, int count) {
    size_t stride = 4 * (size_t)texture->width;
    Texels texels = texture->texels;
    for (int i = 0; i < count; i++) {
        Taps x = taps_at(u[i], texture->width), y = taps_at(1 - v[i], texture->height);
        values[i] = across(&texels, channel + y.first * stride, x) * (1 - y.share) +
                    across(&texels, channel + y.second * stride, x) * y.share;
    }
}

double texture_steepest(const Texture *texture, int channel) {
    size_t width = (size_t)texture->width, count = width * (size_t)texture->height;
    float along_u = 0, along_v = 0;
    for (size_t i = 0; i < count; i++) {
        const Texels *texels = &texture->texels;
        float here = texels_value(texels, 4 * i + channel);
        if (i % width > 0)
            along_u = fmaxf(along_u, fabsf(here - texels_value(texels, 4 * (i - 1) + channel)));
        if (i >= width)
            along_v = fmaxf(along_v, fabsf(here - texels_value(texels, 4 * (i - width) + channel)));
    }
    return hypot((double)along_u * texture->width, (double)along_v * texture->height);
}
