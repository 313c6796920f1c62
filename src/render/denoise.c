// An edge-avoiding à-trous filter, after Schied et al., "Spatiotemporal Variance-Guided Filtering"
// (2017), without the part that needs earlier frames. The light is first divided by the albedo, so
// that patterns stay sharp. Each level then averages a pixel with those that lie on the same
// surface and differ by no more than their noise explains, with taps twice as far apart as at the
// last.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/filters.h"
#include "scene/scene.h"

enum { LEVELS = 5, TAPS_EACH_WAY = 2, PADDING = (TAPS_EACH_WAY << (LEVELS - 1)) + 4, WIDE = 4 };

// Each plane holds one number for each pixel, so that four pixels are filtered at once.
enum { RED, VARIANCE = 3, SIGNAL_PLANES };
// A pixel's tint is how much each colour counts in a difference, as it did in the variance.
enum { NORMAL, DEPTH = 3, SLOPE_X, SLOPE_Y, TINT, GUIDE_PLANES = TINT + 3 };

// Keeps dark albedos from blowing up the noise.
static const float least_albedo = 0.02F;

// How far two pixels may differ before they are hardly averaged: in variances, in the square of the
// difference of their normals, and in their depth as a share of that depth.
static const float color_slack = 12, normal_slack = 0.5F, depth_slack = 0.03F;

// Filtered neighbours share some of their noise, so a level leaves more than independence would.
static const float variance_kept = 1.3F;

typedef struct {
    Plate plate;
    const Vec *sums;
    float share; // Of one sample.
    ptrdiff_t stride, plane;
    float *guides, *from, *to;
    int step;
} Filter;

static Vec load(const float *numbers) {
    return *(const Vec *)numbers;
}

static ptrdiff_t place_of(const Filter *filter, int x, int y) {
    return y * filter->stride + PADDING + x;
}

static const Vec *layers_at(const Filter *filter, int x, int y) {
    return filter->sums + ((ptrdiff_t)y * filter->plate.width + x) * LAYER_COUNT;
}

static Vec albedo_of(const Vec *layers) {
    return (layers[LAYER_ALBEDO] + 1e-3F) / (layers[LAYER_CLEAN][3] + 1e-3F) + least_albedo;
}

// Samples are spread evenly, so the mean of ones that differ little, as in a penumbra, is much
// better than chance would make it. That of a few bright ones is not.
static float variance_of_mean(float spread, Vec mean, float share) {
    return spread * share * fminf(fmaxf(spread / (vec_square(mean) + 1e-20F), 0.2F), 1);
}

static void split_row(void *context, int y, int worker) {
    (void)worker;
    const Filter *filter = context;
    for (int x = -PADDING; x < filter->plate.width + PADDING; x++) {
        Vec signal = {0}, guide = {1e3F, 0, 0, 1}; // No pixel is like one outside the picture.
        if (x >= 0 && x < filter->plate.width) {
            const Vec *layers = layers_at(filter, x, y);
            Vec light = (layers[LAYER_LIGHT] - layers[LAYER_CLEAN]) * filter->share;
            Vec albedo = albedo_of(layers);
            float spread = layers[LAYER_ALBEDO][3] * filter->share - vec_square(light);
            signal = light / albedo;
            signal[VARIANCE] =
                variance_of_mean(fmaxf(spread, 0), light, filter->share) / vec_square(albedo);
            for (int i = 0; i < 3; i++)
                filter->guides[(TINT + i) * filter->plane + place_of(filter, x, y)] =
                    albedo[i] * albedo[i] / vec_square(albedo);
            guide = layers[LAYER_NORMAL] * filter->share;
        }
        for (int i = 0; i < SIGNAL_PLANES; i++) {
            ptrdiff_t at = i * filter->plane + place_of(filter, x, y);
            filter->from[at] = filter->to[at] = signal[i];
            filter->guides[at] = guide[i];
        }
    }
}

// The gentler of the slopes on the two sides, as the other may lead off the surface.
static float slope_at(const float *depth, ptrdiff_t before, ptrdiff_t after) {
    float behind = *depth - depth[before], ahead = depth[after] - *depth;
    return after == 0 || (before != 0 && fabsf(behind) < fabsf(ahead)) ? behind : ahead;
}

// A few samples say little about their own variance, so neighbours share theirs. With very few, the
// differences between the neighbours stand in for it.
static void survey_row(void *context, int y, int worker) {
    (void)worker;
    const Filter *filter = context;
    int width = filter->plate.width;
    ptrdiff_t plane = filter->plane, above = y > 0 ? -filter->stride : 0;
    ptrdiff_t below = y + 1 < filter->plate.height ? filter->stride : 0;
    for (int x = 0; x < width; x++) {
        ptrdiff_t at = place_of(filter, x, y), left = -(x > 0), right = x + 1 < width;
        const ptrdiff_t around[] = {left, right, above, below};
        const float *signal = filter->from + at, *depth = filter->guides + DEPTH * plane + at;
        float variance = signal[VARIANCE * plane] / 3;
        for (int k = 0; k < COUNT_OF(around); k++) {
            float change = 0;
            for (int i = 0; i < 3; i++)
                change += (signal[i * plane + around[k]] - signal[i * plane]) / 3;
            variance += (signal[VARIANCE * plane + around[k]] +
                         change * change * filter->share * filter->share) /
                        6;
        }
        filter->to[VARIANCE * plane + at] = fmaxf(variance, signal[VARIANCE * plane]);
        filter->guides[SLOPE_X * plane + at] = slope_at(depth, left, right);
        filter->guides[SLOPE_Y * plane + at] = slope_at(depth, above, below);
    }
}

static inline Vec squared_change(const Vec *own, const float *other, ptrdiff_t plane, int i) {
    Vec change = load(other + i * plane) - own[i];
    return change * change;
}

// Four pixels in a row, and what they have gathered.
typedef struct {
    Vec signal[SIGNAL_PLANES], guides[GUIDE_PLANES], depth_scale;
    Vec sums[SIGNAL_PLANES], total;
} Quad;

static inline void add_tap(const Filter *filter, Quad *quad, ptrdiff_t at, float x, float y,
                           float weight) {
    ptrdiff_t plane = filter->plane;
    const float *signal = filter->from + at, *guides = filter->guides + at;
    Vec variance = load(signal + VARIANCE * plane);
    Vec off_plane = load(guides + DEPTH * plane) - quad->guides[DEPTH];
    off_plane =
        (off_plane - quad->guides[SLOPE_X] * x - quad->guides[SLOPE_Y] * y) * quad->depth_scale;
    Vec tinted = {0}, turned = {0};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        tinted += quad->guides[TINT + i] * squared_change(quad->signal, signal, plane, i);
        turned += squared_change(quad->guides + NORMAL, guides + NORMAL * plane, plane, i);
    }
    Vec apart = tinted / ((variance + quad->signal[VARIANCE] + 1e-12F) * color_slack) +
                turned * (1 / normal_slack) + off_plane * off_plane;
    typedef int32_t Lanes __attribute__((vector_size(sizeof(Vec))));
    Vec near = (Vec)((Lanes)(1 - apart) & (apart < 1));
    Vec share = near * near * weight;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) quad->sums[i] += share * load(signal + i * plane);
    quad->sums[VARIANCE] += share * share * variance;
    quad->total += share;
}

static void filter_quad(const Filter *filter, int x, int y) {
    static const float spline[] = {1, 4, 6, 4, 1};
    ptrdiff_t at = place_of(filter, x, y), plane = filter->plane;
    Quad quad = {0};
    for (int i = 0; i < SIGNAL_PLANES; i++) quad.signal[i] = load(filter->from + i * plane + at);
    for (int i = 0; i < GUIDE_PLANES; i++) quad.guides[i] = load(filter->guides + i * plane + at);
    quad.depth_scale = 1 / (depth_slack * quad.guides[DEPTH] + 1e-15F);
    for (int j = -TAPS_EACH_WAY; j <= TAPS_EACH_WAY; j++) {
        int down = j * filter->step;
        if (y + down < 0 || y + down >= filter->plate.height) continue;
        for (int i = -TAPS_EACH_WAY; i <= TAPS_EACH_WAY; i++) {
            int across = i * filter->step;
            add_tap(filter, &quad, at + down * filter->stride + across, (float)across, (float)down,
                    spline[i + TAPS_EACH_WAY] * spline[j + TAPS_EACH_WAY]);
        }
    }
    quad.sums[VARIANCE] *= variance_kept / quad.total;
    for (int i = 0; i < SIGNAL_PLANES; i++)
        *(Vec *)(filter->to + i * plane + at) = quad.sums[i] / quad.total;
}

static void filter_row(void *context, int y, int worker) {
    (void)worker;
    const Filter *filter = context;
    for (int x = 0; x < filter->plate.width; x += WIDE) filter_quad(filter, x, y);
}

static void join_row(void *context, int y, int worker) {
    (void)worker;
    const Filter *filter = context;
    for (int x = 0; x < filter->plate.width; x++) {
        const Vec *layers = layers_at(filter, x, y);
        Vec albedo = albedo_of(layers), clean = layers[LAYER_CLEAN] * filter->share;
        Vec *pixel = &filter->plate.pixels[(ptrdiff_t)y * filter->plate.width + x];
        for (int i = 0; i < 3; i++)
            (*pixel)[i] =
                filter->from[i * filter->plane + place_of(filter, x, y)] * albedo[i] + clean[i];
    }
}

void denoise(Plate plate, const Vec *sums, int samples, Pool *pool, const atomic_bool *cancel) {
    Filter filter = {plate, sums, 1 / (float)samples, plate.width + 2 * PADDING};
    filter.plane = filter.stride * plate.height;
    size_t size = (size_t)filter.plane * (GUIDE_PLANES + 2 * SIGNAL_PLANES) * sizeof(float);
    filter.guides = memset(memory_resize(NULL, size), 0, size);
    filter.from = filter.guides + GUIDE_PLANES * filter.plane;
    filter.to = filter.from + SIGNAL_PLANES * filter.plane;
    pool_run(pool, plate.height, split_row, &filter);
    for (int level = -1; level < LEVELS && !(cancel && *cancel); level++) {
        filter.step = level < 0 ? 0 : 1 << level;
        pool_run(pool, plate.height, level < 0 ? survey_row : filter_row, &filter);
        float *filtered = filter.to;
        filter.to = filter.from;
        filter.from = filtered;
    }
    pool_run(pool, plate.height, join_row, &filter);
    free(filter.guides);
}
