// Images as textures. Each file is read once for a run of the script. A panorama that lights rough
// or matte surfaces is blurred here, into a small texture, so that shading needs one lookup.
#include <math.h>

#include "io/image/shared.h"
#include "script/builtins/shading/shading.h"
#include "script/files.h"
#include "script/script_limits.h"

// A blur hides any finer detail than this.
enum { BLURRED_WIDTH = THUMBNAIL_WIDTH, BLURRED_HEIGHT = THUMBNAIL_HEIGHT, CHANNELS = 4 };
enum { BLURRED_TEXELS = BLURRED_WIDTH * BLURRED_HEIGHT, ROW_NUMBERS = BLURRED_WIDTH * CHANNELS };

typedef struct {
    const char *path;
    double blur;
    Image image;
    const Texture *texture;
} Loaded;

typedef LIST(Loaded) LoadedList;

static const Texture *make_texture(Arena *arena, const char *path, Image image, bool is_blurred) {
    Texture texture = {.path = path,
                       .is_blurred = is_blurred,
                       .width = image.width,
                       .height = image.height,
                       .texels = image.texels,
                       .excess = fmaxf(image.brightest - 1, 0),
                       .has_alpha = image.has_alpha};
    return arena_copy(arena, &texture, sizeof texture);
}

static Image read_image(Eval *eval, const char *path) {
    // The file's bytes are only needed until they are decoded.
    Arena *scratch = arena_new();
    Image image = {0};
    const char *reason = NULL;
    const Source *file = files_read(scratch, path, &reason);
    if (file) reason = image_share(eval_arena(eval), file->text, file->size, &image);
    if (reason) reason = arena_string(eval_arena(eval), reason, strlen(reason));
    arena_free(scratch);
    if (reason) eval_fail(eval, "cannot read '%s': %s", path, reason);
    return image;
}

static double latitude(int row) {
    return ((row + 0.5) / BLURRED_HEIGHT - 0.5) * M_PI;
}

// The weight of each texel in the blur about the first texel of a row: a power of the cosine
// between them, times its area. A blur of 1 is the plain cosine, which lights a matte surface.
static void blur_weights(int row, double blur, float *weights) {
    float turns[BLURRED_WIDTH], power = (float)(1 / (blur * blur)), total = 0;
    for (int x = 0; x < BLURRED_WIDTH; x++) turns[x] = (float)cos(2 * M_PI * x / BLURRED_WIDTH);
    for (int y = 0; y < BLURRED_HEIGHT; y++) {
        float area = (float)cos(latitude(y)), across = (float)cos(latitude(row)) * area;
        float along = (float)(sin(latitude(row)) * sin(latitude(y)));
        for (int x = 0; x < BLURRED_WIDTH; x++) {
            float cosine = along + across * turns[x];
            total += weights[y * BLURRED_WIDTH + x] = cosine > 0 ? powf(cosine, power) * area : 0;
        }
    }
    for (int i = 0; i < BLURRED_TEXELS; i++) weights[i] /= total;
}

// Each row of the small picture is laid twice end to end, so that no index has to wrap.
static void blur_row(const float *small, const float *weights, float *restrict row) {
    for (size_t y = 0; y < BLURRED_HEIGHT; y++) {
        float twice[2 * ROW_NUMBERS];
        memcpy(twice, small + y * ROW_NUMBERS, sizeof twice / 2);
        memcpy(twice + ROW_NUMBERS, twice, sizeof twice / 2);
        for (size_t x = 0; x < BLURRED_WIDTH; x++) {
            float weight = weights[y * BLURRED_WIDTH + x];
            if (weight < 1e-7F) continue;
            for (size_t i = 0; i < ROW_NUMBERS; i++) row[i] += weight * twice[x * CHANNELS + i];
        }
    }
}

static Image blur_panorama(Eval *eval, const float *small, double blur) {
    eval_spend(eval, 1 << 20);
    float *numbers = ARENA_ARRAY(eval_arena(eval), float, BLURRED_TEXELS *CHANNELS);
    Image image = {BLURRED_WIDTH, BLURRED_HEIGHT, {TEXELS_FLOATS, numbers}};
    for (int row = 0; row < BLURRED_HEIGHT; row++) {
        float weights[BLURRED_TEXELS];
        blur_weights(row, fmax(blur, 0.01), weights);
        blur_row(small, weights, numbers + (size_t)row * ROW_NUMBERS);
    }
    for (int i = 0; i < BLURRED_TEXELS * CHANNELS; i++)
        image.brightest = fmaxf(image.brightest, numbers[i]);
    return image;
}

// Shared texels lie outside the script's arena, which is all that its own budget sees.
static void check_memory(Eval *eval, const LoadedList *loaded) {
    size_t bytes = 0;
    LIST_EACH (each, loaded) bytes += image_bytes(&each->image);
    if (bytes >> 20 > MAX_MEGABYTES)
        eval_fail(eval, "the script's images need more than %d MB of memory", MAX_MEGABYTES);
}

static LoadedList *loaded_images(Eval *eval) {
    static const char key;
    void **state = eval_state(eval, &key);
    if (!*state) *state = ARENA_NEW(eval_arena(eval), LoadedList);
    return *state;
}

// The image's number among those that are loaded.
static int load(Eval *eval, const char *path, double blur) {
    LoadedList *loaded = loaded_images(eval);
    for (int i = 0; i < loaded->count; i++)
        if (loaded->items[i].blur == blur && !strcmp(loaded->items[i].path, path)) return i;
    int sharp = blur > 0 ? load(eval, path, 0) : -1;
    Image image = blur > 0 ? blur_panorama(eval, loaded->items[sharp].image.thumbnail, blur)
                           : read_image(eval, path);
    const char *label = blur > 0 ? arena_format(eval_arena(eval), "%s, blurred", path) : path;
    const Texture *texture = make_texture(eval_arena(eval), label, image, blur > 0);
    LIST_PUSH(eval_arena(eval), loaded, (Loaded){path, blur, image, texture});
    check_memory(eval, loaded);
    return loaded->count - 1;
}

static const char *path_of(Eval *eval, Value image) {
    if (image.kind != VALUE_NUMBER)
        return eval_find_file(eval, expect_string(eval, image, "an image's name"));
    LoadedList *loaded = loaded_images(eval);
    return loaded->items[expect_integer(eval, image, 0, loaded->count - 1, "an image")].path;
}

const Texture *shading_find_texture(Eval *eval, Value image, double blur) {
    int number = load(eval, path_of(eval, image), blur);
    return loaded_images(eval)->items[number].texture;
}

Value shading_image(Eval *eval, const Value *args) {
    return value_number(load(eval, path_of(eval, args[0]), 0));
}

Value shading_texture(Eval *eval, const Value *args) {
    double blur = expect_number(eval, args[2], "`blur`");
    if (blur < 0) eval_fail(eval, "`blur` cannot be negative");
    const Texture *texture = shading_find_texture(eval, args[0], blur);
    const Node *place = expect_node(eval, args[1], 2, false, "the place in an image");
    return value_of_node(eval, ir_texture(eval_graph(eval), texture, place));
}

Value shading_texture_size(Eval *eval, const Value *args) {
    const Texture *texture = shading_find_texture(eval, args[0], 0);
    return value_vector(eval, (double[]){texture->width, texture->height}, 2);
}
