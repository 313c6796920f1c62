// Bilinear sampling, as OpenGL does it with clamped edges.
#include <math.h>

#include "formula/graph.h"

typedef struct {
    int index[2];
    float weight[2];
} Taps;

static Taps taps_at(float coordinate, int size) {
    float place = fminf(fmaxf(coordinate * (float)size - 0.5F, 0), (float)(size - 1));
    int first = (int)place;
    float beyond = place - (float)first;
    return (Taps){{first, first + 1 < size ? first + 1 : first}, {1 - beyond, beyond}};
}

void texture_sample(const Texture *texture, float u, float v, float rgba[4]) {
    Taps x = taps_at(u, texture->width), y = taps_at(1 - v, texture->height);
    float sum[4] = {0};
    for (int corner = 0; corner < 4; corner++) {
        int i = corner % 2, k = corner / 2;
        const float *texel =
            texture->texels + 4 * ((size_t)y.index[k] * texture->width + x.index[i]);
        for (int c = 0; c < 4; c++) sum[c] += x.weight[i] * y.weight[k] * texel[c];
    }
    memcpy(rgba, sum, sizeof sum);
}
