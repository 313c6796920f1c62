// Draws a tile with as many samples as each pixel needs, judged by contrast (after Mitchell, 1987).
//
// Where the picture is smooth, a pixel's centre is its mean. Three things show where it is not:
//
// - The centres do not lie on a slope. Every straight edge in a pixel shows so.
// - The scene's lookout finds a shape that may hide between them.
// - A sample differs from what the centres foretell: in a penumbra, a blur or a fine pattern. Every
//   pixel takes one such probe, and neighbours take different ones.
//
// The surprise of the last kind spreads to the pixel's neighbours, whose samples may spread it
// further, so a line that is seen once is followed. Each round packs the samples that are still
// wanted into full batches. Nothing is shared between tiles, so their order does not matter.
#include "cpu/trace/tile.h"

// The centres include a ring of pixels around the tile.
enum { GRID_SIDE = TILE_SIDE + 2, GRID_SIZE = GRID_SIDE * GRID_SIDE, CHANNELS = 4 };

// Contrasts, in levels of 255. A pixel with the first takes a quarter of the samples, with the
// second half, and with the third all.
static const float FAINT = 1.5F, CLEAR = 8, STRONG = 24;

typedef float Color __attribute__((vector_size(CHANNELS * sizeof(float))));
typedef int32_t ColorMask __attribute__((vector_size(sizeof(Color))));

typedef struct {
    Color sum;       // Of the exposed samples.
    Color low, high; // Their levels, and the centre's.
    float contrast;  // The greatest that is known in or near the pixel.
    int taken;
    bool is_smooth; // Its centre lies on a slope with its neighbours', and no shape hides there.
} Pixel;

typedef struct {
    Tracer *tracer;
    const RenderJob *job;
    Slot *slots;
    float left, top;
    int columns, rows; // Within the picture.
    int samples;
    Color centres[GRID_SIZE], levels[GRID_SIZE]; // Exposed, and as they would be stored.
    Pixel pixels[TILE_PIXELS];
    int owners[BATCH_LANES], count; // The pixel of each sample in the batch.
} Tile;

static inline Color color_min(Color a, Color b) {
    for (int i = 0; i < CHANNELS; i++) a[i] = a[i] < b[i] ? a[i] : b[i];
    return a;
}

static inline Color color_max(Color a, Color b) {
    for (int i = 0; i < CHANNELS; i++) a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
}

static inline Color color_abs(Color a) {
    return (Color)((ColorMask)a & INT32_MAX);
}

static inline float peak(Color a) {
    a = color_max(a, (Color){a[2], a[3], a[0], a[1]});
    return a[0] > a[1] ? a[0] : a[1];
}

static inline Color color_at(const Slot *slots, int lane) {
    return (Color){slots[0].lanes[lane], slots[1].lanes[lane], slots[2].lanes[lane],
                   slots[3].lanes[lane]};
}

static inline int grid_place(int pixel) {
    return (pixel / TILE_SIDE + 1) * GRID_SIDE + pixel % TILE_SIDE + 1;
}

static inline void raise_to(float *value, float least) {
    *value = least > *value ? least : *value;
}

// Traces the batch, and gives each sample's exposed color and its levels.
static void trace_batch(const Tile *tile, const Tape *first, int count, Color *colors,
                        Color *levels) {
    const Routines *routines = tile->tracer->routines;
    Slot *slots = tile->slots;
    trace_samples(tile->tracer, tile->job, first, 0, count);
    // With one place for all, they are all dithered alike.
    for (int i = PIXEL_X; i < PIXEL_LIGHT; i++)
        fill(vectors_of(&slots[i]), vectors_for(count), splat(0));
    interpret(NULL, routines->expose, slots, NULL, count);
    for (int i = 0; i < count; i++) colors[i] = color_at(&slots[PIXEL_SUM], i);
    interpret(NULL, routines->encode, slots, &(float){1}, count);
    for (int i = 0; i < count; i++) levels[i] = UINT8_MAX * color_at(&slots[PIXEL_SUM], i);
}

static inline void place(const Tile *tile, int lane, float column, float row) {
    tile->slots[PIXEL_X].lanes[lane] = tile->left + column;
    tile->slots[PIXEL_Y].lanes[lane] = tile->top - row;
}

static void trace_centres(Tile *tile) {
    enum { SHARE = (int)GRID_SIZE <= (int)BATCH_LANES ? GRID_SIZE : GRID_SIZE / 2 };
    for (int first = 0; first < GRID_SIZE; first += SHARE) {
        for (int lane = 0, row = first / GRID_SIDE - 1; lane < SHARE; row++)
            for (int column = -1; column <= TILE_SIDE; column++)
                place(tile, lane++, (float)column, (float)row);
        trace_batch(tile, tile->tracer->routines->first, SHARE, tile->centres + first,
                    tile->levels + first);
    }
}

static void start_pixels(Tile *tile) {
    for (int i = 0; i < TILE_PIXELS; i++) {
        const Color *at = &tile->levels[grid_place(i)];
        Color twice = 2 * *at;
        Color straight = color_max(color_abs(at[-1] + at[1] - twice),
                                   color_abs(at[-GRID_SIDE] + at[GRID_SIDE] - twice));
        Color slanted = color_max(color_abs(at[-GRID_SIDE - 1] + at[GRID_SIDE + 1] - twice),
                                  color_abs(at[-GRID_SIDE + 1] + at[GRID_SIDE - 1] - twice));
        float bend = peak(color_max(straight, slanted / 2));
        tile->pixels[i] =
            (Pixel){.low = *at, .high = *at, .contrast = bend / 2, .is_smooth = bend / 2 < FAINT};
    }
}

static void insist(Pixel *pixel) {
    pixel->contrast = STRONG;
    pixel->is_smooth = false;
}

static void look_out(Tile *tile) {
    enum { SIDE = TILE_SIDE / 2 };
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            place(tile, row * SIDE + column, 2 * (float)column + 0.5F, 2 * (float)row + 0.5F);
    interpret(tile->tracer, tile->tracer->routines->lookout, tile->slots, NULL, SIDE * SIDE);
    for (int i = 0; i < TILE_PIXELS; i++)
        if (tile->slots[PIXEL_LIGHT].lanes[i / (2 * TILE_SIDE) * SIDE + i % TILE_SIDE / 2] > 0)
            insist(&tile->pixels[i]);
}

static void flush(Tile *tile) {
    Color colors[BATCH_LANES], levels[BATCH_LANES];
    if (tile->count == 0) return;
    trace_batch(tile, tile->tracer->routines->mixed, tile->count, colors, levels);
    for (int i = 0; i < tile->count; i++) {
        Pixel *pixel = &tile->pixels[tile->owners[i]];
        pixel->sum += colors[i];
        pixel->low = color_min(levels[i], pixel->low);
        pixel->high = color_max(levels[i], pixel->high);
    }
    tile->count = 0;
}

// Each pixel starts at its own place in the round of samples. As in a sudoku, every row, column and
// square of 16 pixels has all 16 places, so a line is met wherever in its pixels it runs.
static void take_samples(Tile *tile, int index, int wanted) {
    int row = index / TILE_SIDE, column = index % TILE_SIDE;
    int start = (column + 4 * row + row / 4) * tile->samples / TILE_SIDE;
    for (int *taken = &tile->pixels[index].taken; *taken < wanted; ++*taken) {
        place(tile, tile->count, (float)column, (float)row);
        tile->slots[PIXEL_SAMPLE].lanes[tile->count] = (float)((start + *taken) % tile->samples);
        tile->owners[tile->count++] = index;
        if (tile->count == BATCH_LANES) flush(tile);
    }
}

// How far a pixel's samples lie beyond what the centres around it foretell. For a probe that is
// their slope. At an edge it is all from the second darkest to the second brightest: the very
// darkest and brightest may be lucky hits on a thin line.
static float surprise_of(const Tile *tile, int index) {
    const Pixel *pixel = &tile->pixels[index];
    const Color *at = &tile->levels[grid_place(index)];
    if (pixel->taken == 1) {
        Color slope = color_abs(at[1] - at[-1]) + color_abs(at[GRID_SIDE] - at[-GRID_SIDE]);
        float beyond = peak(pixel->high - pixel->low - slope / 4);
        if (beyond < FAINT || pixel->contrast < STRONG) return beyond;
    }
    Color least = *at, most = *at, low = *at + UINT8_MAX, high = *at - UINT8_MAX;
    for (int row = -1; row <= 1; row++)
        for (int column = -1; column <= 1; column += row ? 1 : 2) {
            Color level = at[row * GRID_SIDE + column];
            low = color_min(low, color_max(least, level));
            high = color_max(high, color_min(most, level));
            least = color_min(least, level);
            most = color_max(most, level);
        }
    return peak(color_max(color_min(low, *at) - pixel->low, pixel->high - color_max(high, *at)));
}

// The pixel itself and those that touch it within the tile. Returns how many they are.
static int pixels_around(int index, int around[9]) {
    int row = index / TILE_SIDE, column = index % TILE_SIDE, count = 0;
    for (int y = row - (row > 0); y <= row + (row < TILE_SIDE - 1); y++)
        for (int x = column - (column > 0); x <= column + (column < TILE_SIDE - 1); x++)
            around[count++] = y * TILE_SIDE + x;
    return count;
}

static inline float range_of(const Pixel *pixel) {
    return peak(pixel->high - pixel->low);
}

static void judge(Tile *tile, int index) {
    Pixel *pixel = &tile->pixels[index];
    float surprise = surprise_of(tile, index);
    if (pixel->taken > 1) raise_to(&pixel->contrast, range_of(pixel));
    if (!(surprise >= FAINT)) return;
    int around[9];
    for (int i = pixels_around(index, around); i-- > 0;)
        raise_to(&tile->pixels[around[i]].contrast, surprise);
}

// A speck is a pixel whose samples differ strongly, while those of the pixels all around it do not.
static bool has_speck(const Tile *tile) {
    for (int i = 0; i < TILE_PIXELS; i++) {
        if (tile->pixels[i].taken < tile->samples) continue;
        float range = range_of(&tile->pixels[i]);
        if (range < STRONG) continue;
        int around[9], calm = 0;
        for (int k = pixels_around(i, around); k-- > 0;)
            calm += range_of(&tile->pixels[around[k]]) < range / 8;
        if (calm == 8) return true;
    }
    return false;
}

static int samples_wanted(const Tile *tile, float contrast) {
    if (contrast < FAINT) return 1;
    return tile->samples / (contrast < CLEAR ? 4 : contrast < STRONG ? 2 : 1);
}

// Returns whether any pixel took a sample.
static bool run_round(Tile *tile) {
    int sampled[TILE_PIXELS], count = 0;
    for (int row = 0; row < tile->rows; row++)
        for (int i = row * TILE_SIDE; i < row * TILE_SIDE + tile->columns; i++) {
            int taken = tile->pixels[i].taken;
            int wanted = taken ? samples_wanted(tile, tile->pixels[i].contrast) : 1;
            if (wanted <= taken) continue;
            take_samples(tile, i, wanted);
            sampled[count++] = i;
        }
    flush(tile);
    for (int i = 0; i < count; i++) judge(tile, sampled[i]);
    return count > 0;
}

// In a penumbra or a blur, a pixel with some of the samples errs one way and its neighbours
// another, which would show as hatching. But four rows have all the samples between them, so where
// the centres are smooth they pool how far their samples lie from those.
static Color pooled_offset(const Tile *tile, int index) {
    int row = index / TILE_SIDE, column = index % TILE_SIDE;
    int top = row < 2 ? 0 : row > TILE_SIDE - 2 ? TILE_SIDE - 4 : row - 2;
    Color sum = {0};
    float count = 0;
    for (int y = top; y < top + 4; y++)
        for (int x = column - (column > 0); x <= column + (column < TILE_SIDE - 1); x++) {
            const Pixel *other = &tile->pixels[y * TILE_SIDE + x];
            if (!other->is_smooth || !other->taken) continue;
            sum += other->sum / (float)other->taken - tile->centres[grid_place(y * TILE_SIDE + x)];
            count++;
        }
    return sum / count;
}

static Color mean_of(const Tile *tile, int index) {
    const Pixel *pixel = &tile->pixels[index];
    Color centre = tile->centres[grid_place(index)];
    if (pixel->taken <= 1) return centre;
    if (!pixel->is_smooth || pixel->taken == tile->samples) return pixel->sum / (float)pixel->taken;
    Color pooled = color_max(centre + pooled_offset(tile, index), (Color){0});
    return color_min(pooled, (Color){INFINITY, INFINITY, INFINITY, 1});
}

void sample_adaptively(Tracer *tracer, const RenderJob *job, float left, float top) {
    Tile tile; // Left unset for speed.
    tile.tracer = tracer;
    tile.job = job;
    tile.slots = tracer->pixel_slots;
    tile.left = left;
    tile.top = top;
    tile.columns = (int)fminf(tracer->frame->uniforms[UNIFORM_RESOLUTION] - left + 1, TILE_SIDE);
    tile.rows = (int)fminf(top + 1, TILE_SIDE);
    tile.samples = tracer->routines->scene->samples;
    tile.count = 0;
    tracer->has_met_hidden_face = false;
    trace_centres(&tile);
    start_pixels(&tile);
    look_out(&tile);
    run_round(&tile);
    // A hidden face that no centre and no probe has come near darkens nothing that would show.
    tracer->trusts_distances = !tracer->has_met_hidden_face;
    while (run_round(&tile) && !job_is_cancelled(job)) continue;
    // Only luck finds a speck, such as a star in a painted sky, so there may well be more.
    if (has_speck(&tile)) {
        for (int i = 0; i < TILE_PIXELS; i++) insist(&tile.pixels[i]);
        run_round(&tile);
    }
    tracer->trusts_distances = false;
    for (int i = 0; i < TILE_PIXELS; i++) {
        Color mean = mean_of(&tile, i);
        for (int channel = 0; channel < CHANNELS; channel++)
            tile.slots[PIXEL_SUM + channel].lanes[i] = mean[channel];
    }
}
