// Colours are counted in cells of seven bits a channel. The cluster with the largest variance is
// split until the palette is full (Heckbert, "Color Image Quantization for Frame Buffer Display",
// 1982), and Lloyd's k-means refines the centres. A cell weighs the square root of its count, so
// that large areas leave colours for small ones. Ordered dither then mixes the two entries around
// each cell, since error diffusion would flicker in an animation.
#include "io/video/palette.h"

#include <math.h>

#include "base/list.h"

enum { CELL_BITS = 7, CELL_COUNT = 1 << 3 * CELL_BITS, LLOYD_ITERATIONS = 4 };

typedef struct {
    float rgb[3], weight;
    int cell;
} Color;

typedef struct {
    Color *colors;
    int count, widest;
    double mean[3], error;
} Cluster;

// `other` is shown in `share` of 256 pixels.
typedef struct {
    uint8_t nearest, other, share;
} Mix;

struct Palette {
    Arena *arena;
    LIST(Color) colors;
    float entries[PALETTE_MAX_COLORS][3];
    int size;
    uint32_t counts[CELL_COUNT];
    Mix mixes[CELL_COUNT];
};

Palette *palette_new(Arena *arena) {
    Palette *palette = ARENA_NEW(arena, Palette);
    palette->arena = arena;
    return palette;
}

static int cell_of(const uint8_t *pixel) {
    int cell = 0;
    for (int i = 0; i < 3; i++) cell = cell << CELL_BITS | pixel[i] >> (8 - CELL_BITS);
    return cell;
}

void palette_count(Palette *palette, const Picture *picture) {
    const uint8_t *end = (const uint8_t *)picture->pixels + picture_size(picture);
    for (const uint8_t *pixel = picture->pixels; pixel < end; pixel += 4) {
        uint32_t *count = &palette->counts[cell_of(pixel)];
        *count += *count < UINT32_MAX;
    }
}

static void gather_colors(Palette *palette) {
    const int max = (1 << CELL_BITS) - 1;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (!palette->counts[cell]) continue;
        Color color = {.weight = sqrtf((float)palette->counts[cell]), .cell = cell};
        for (int i = 0; i < 3; i++)
            color.rgb[i] = roundf((float)(cell >> (2 - i) * CELL_BITS & max) * 255 / (float)max);
        LIST_PUSH(palette->arena, &palette->colors, color);
    }
}

static Cluster cluster_of(Color *colors, int count) {
    Cluster cluster = {colors, count};
    for (int i = 0; i < 3; i++) {
        double weight = 0, sum = 0, squares = 0;
        for (const Color *color = colors; color < colors + count; color++) {
            weight += color->weight;
            sum += (double)color->weight * color->rgb[i];
            squares += (double)color->weight * color->rgb[i] * color->rgb[i];
        }
        cluster.mean[i] = sum / weight;
        double error = squares - sum * cluster.mean[i];
        if (count > 1 && error > cluster.error) cluster.error = error, cluster.widest = i;
    }
    return cluster;
}

// Leaves the lower half in place, and returns the upper.
static Cluster split(Cluster *cluster) {
    Color *colors = cluster->colors;
    int lower = 0, count = cluster->count;
    for (int i = 0; i < count; i++) {
        Color color = colors[i];
        if (color.rgb[cluster->widest] > cluster->mean[cluster->widest]) continue;
        colors[i] = colors[lower];
        colors[lower++] = color;
    }
    *cluster = cluster_of(colors, lower);
    return cluster_of(colors + lower, count - lower);
}

static void seed_entries(Palette *palette) {
    Cluster clusters[PALETTE_MAX_COLORS] = {
        cluster_of(palette->colors.items, palette->colors.count)};
    for (palette->size = 1; palette->size < PALETTE_MAX_COLORS; palette->size++) {
        Cluster *worst = clusters;
        for (int i = 1; i < palette->size; i++)
            if (clusters[i].error > worst->error) worst = &clusters[i];
        if (worst->error == 0) break;
        clusters[palette->size] = split(worst);
    }
    for (int entry = 0; entry < palette->size; entry++)
        for (int i = 0; i < 3; i++)
            palette->entries[entry][i] = (float)round(clusters[entry].mean[i]);
}

static int nearest_entry(const Palette *palette, const float rgb[3], int left_out) {
    int nearest = 0;
    float min = INFINITY;
    for (int entry = 0; entry < palette->size; entry++) {
        const float *other = palette->entries[entry];
        float r = other[0] - rgb[0], g = other[1] - rgb[1], b = other[2] - rgb[2];
        float distance = r * r + g * g + b * b;
        if (distance < min && entry != left_out) min = distance, nearest = entry;
    }
    return nearest;
}

static void refine_entries(Palette *palette) {
    double sums[PALETTE_MAX_COLORS][3] = {0}, weights[PALETTE_MAX_COLORS] = {0};
    LIST_EACH (color, &palette->colors) {
        int entry = nearest_entry(palette, color->rgb, -1);
        weights[entry] += color->weight;
        for (int i = 0; i < 3; i++) sums[entry][i] += (double)color->weight * color->rgb[i];
    }
    for (int entry = 0; entry < palette->size; entry++)
        for (int i = 0; i < 3 && weights[entry] > 0; i++)
            palette->entries[entry][i] = (float)round(sums[entry][i] / weights[entry]);
}

// The second entry is the one nearest to the first one's mirror image in the colour.
static Mix mix_of(const Palette *palette, const float rgb[3]) {
    int nearest = nearest_entry(palette, rgb, -1);
    const float *first = palette->entries[nearest];
    float beyond[3], along = 0, length = 0;
    for (int i = 0; i < 3; i++) beyond[i] = 2 * rgb[i] - first[i];
    int other = nearest_entry(palette, beyond, nearest);
    for (int i = 0; i < 3; i++) {
        float step = palette->entries[other][i] - first[i];
        along += step * (rgb[i] - first[i]);
        length += step * step;
    }
    return (Mix){(uint8_t)nearest, (uint8_t)other, along > 0 ? (uint8_t)(256 * along / length) : 0};
}

int palette_choose(Palette *palette, uint8_t colors[PALETTE_MAX_COLORS][3]) {
    gather_colors(palette);
    seed_entries(palette);
    for (int i = 0; i < LLOYD_ITERATIONS; i++) refine_entries(palette);
    LIST_EACH (color, &palette->colors) palette->mixes[color->cell] = mix_of(palette, color->rgb);
    for (int entry = 0; entry < palette->size; entry++)
        for (int i = 0; i < 3; i++) colors[entry][i] = (uint8_t)palette->entries[entry][i];
    return palette->size;
}

// Bayer's 8 by 8 matrix, as thresholds between 0 and 256.
static int threshold_at(int x, int y) {
    int rank = 0;
    for (int bit = 0; bit < 3; bit++) rank = rank << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    return 4 * rank + 2;
}

void palette_dither(const Palette *palette, const Picture *picture, uint8_t *indices) {
    const uint8_t *pixel = picture->pixels;
    for (int y = 0; y < picture->height; y++) {
        int thresholds[8];
        for (int x = 0; x < COUNT_OF(thresholds); x++) thresholds[x] = threshold_at(x, y);
        for (int x = 0; x < picture->width; x++, pixel += 4) {
            Mix mix = palette->mixes[cell_of(pixel)];
            *indices++ = mix.share > thresholds[x % COUNT_OF(thresholds)] ? mix.other : mix.nearest;
        }
    }
}
