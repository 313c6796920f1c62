// The encoder for blocks.h. Colors are square roots throughout, which are about as even to the eye
// as sRGB and have no upper limit.
#include "shader/layout/blocks.h"

#include <math.h>

enum { TEXELS = BLOCK_WIDTH * BLOCK_HEIGHT, LEVEL_BITS = 3, LAST_LEVEL = 7, LEVELS_IN_A_WORD = 10 };

// No picture is tried at more texels than this for each word.
enum { DENSEST = 16 };

// How far a texel may be off before its block must be stored.
#define TOLERANCE (4.0 / 255)

// A smaller copy is blurred as it is made and again as it is read, which this much makes up for.
#define SHARPENING 0.15
#define DARKEST_SHARPENED 0.9

typedef struct {
    double colors[TEXELS][3];
} Patch;

static void add_texel(double *sum, PackedPicture picture, int x, int y, double weight) {
    x = (int)fmax(fmin(x, picture.width - 1), 0);
    y = (int)fmax(fmin(y, picture.height - 1), 0);
    double color[3];
    data_unpack_color(picture.texels[y * picture.width + x], color);
    for (int k = 0; k < 3; k++) sum[k] += weight * sqrt(color[k]);
}

static Patch patch_at(PackedPicture picture, int left, int bottom, double sharpening) {
    Patch patch = {0};
    for (int i = 0; i < TEXELS; i++) {
        int x = left + i % BLOCK_WIDTH, y = bottom + i / BLOCK_WIDTH;
        double *color = patch.colors[i], plain[3] = {0};
        add_texel(plain, picture, x, y, 1);
        add_texel(color, picture, x, y, 1 + 4 * sharpening);
        for (int side = -1; side <= 1; side += 2) {
            add_texel(color, picture, x + side, y, -sharpening);
            add_texel(color, picture, x, y + side, -sharpening);
        }
        // Or a sun would get a black ring.
        for (int k = 0; k < 3; k++) color[k] = fmax(color[k], DARKEST_SHARPENED * plain[k]);
    }
    return patch;
}

static bool looks_like(const Patch *a, const Patch *b) {
    for (int i = 0; i < TEXELS; i++)
        for (int k = 0; k < 3; k++)
            if (fabs(a->colors[i][k] - b->colors[i][k]) > TOLERANCE) return false;
    return true;
}

// How far a color lies along the way from one to another, times the square of that way's length.
static double along(const double *from, const double *to, const double *color) {
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += (color[k] - from[k]) * (to[k] - from[k]);
    return sum;
}

// The line joins the two colors that lie furthest apart.
static void add_block(Arena *arena, BlockPicture *picture, const Patch *patch) {
    const double *from = patch->colors[0], *to = from;
    for (int i = 0; i < TEXELS; i++)
        for (int k = 0; k < i; k++) {
            const double *a = patch->colors[i], *b = patch->colors[k];
            if (along(a, b, b) > along(from, to, to)) from = a, to = b;
        }
    uint32_t words[4] = {data_pack_color(from), data_pack_color(to)};
    for (int i = 0; i < TEXELS; i++) {
        double share = along(from, to, patch->colors[i]) / fmax(along(from, to, to), 1e-30);
        uint32_t level = (uint32_t)rint(LAST_LEVEL * fmin(fmax(share, 0), 1));
        words[2 + i / LEVELS_IN_A_WORD] |= level << LEVEL_BITS * (i % LEVELS_IN_A_WORD);
    }
    for (int i = 0; i < 4; i++) LIST_PUSH(arena, &picture->blocks, words[i]);
}

static BlockPicture encode(Arena *arena, PackedPicture plain, bool is_shrunk) {
    BlockPicture picture = {plain.width, plain.height};
    Patch stored = {0};
    for (int y = 0, place = 0; y < plain.height; y += BLOCK_HEIGHT)
        for (int x = 0; x < plain.width; x += BLOCK_WIDTH, place++) {
            Patch patch = patch_at(plain, x, y, is_shrunk ? SHARPENING : 0);
            if (x == 0 || !is_shrunk || !looks_like(&patch, &stored)) {
                stored = patch;
                add_block(arena, &picture, &patch);
            }
            if (place % 2 == 0) LIST_PUSH(arena, &picture.map, 0);
            picture.map.items[place / 2] |= (uint32_t)(picture.blocks.count / 4 - 1)
                                            << 16 * (place % 2);
        }
    while (picture.map.count % 4) LIST_PUSH(arena, &picture.map, 0);
    return picture;
}

// A little fewer texels, which fill whole rows of blocks. That keeps a horizon between two rows.
static int in_whole_rows(const Texture *texture, double texels) {
    double aspect = (double)texture->width / texture->height, height = sqrt(texels / aspect);
    if (height >= texture->height || height < BLOCK_HEIGHT) return (int)texels;
    height = BLOCK_HEIGHT * floor(height / BLOCK_HEIGHT);
    return (int)fmin(aspect * height * height + 1, texels);
}

BlockPicture blocks_compress(Arena *arena, const Texture *texture, int max_words) {
    for (double texels = DENSEST * max_words;;) {
        PackedPicture plain = data_pack_picture(arena, texture, in_whole_rows(texture, texels));
        BlockPicture picture =
            encode(arena, plain, plain.width < texture->width || plain.height < texture->height);
        int words = picture.blocks.count + picture.map.count;
        if (words <= max_words) return picture;
        texels = fmin(texels, (double)plain.width * plain.height) * 0.99 * max_words / words;
    }
}
