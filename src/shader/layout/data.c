// What a shader looks up: the table, and pictures. A shader that stands alone holds both as
// constant arrays, so its pictures are small copies that serve until a host binds the real ones.
// Our own hosts hand both over as textures.
#include "shader/layout/data.h"

#include <math.h>

#include "shader/emitter.h"
#include "shader/passes.h"

// All pictures share this many texels, since an array compiles in quadratic time.
enum { MAX_TEXELS = 96 * 96, MIN_TEXELS = 16 * 16, SHADERTOY_CHANNELS = 4 };

static uint32_t pack_color(const double *color) {
    enum { MANTISSA_BITS = 9, LARGEST_MANTISSA = 511, EXPONENT_BIAS = 15, LARGEST_EXPONENT = 16 };
    int exponent = 0;
    frexp(fmax(fmax(color[0], color[1]), fmax(color[2], ldexp(1, -EXPONENT_BIAS - 1))), &exponent);
    if (exponent > LARGEST_EXPONENT) exponent = LARGEST_EXPONENT;
    uint32_t bits = (uint32_t)(exponent + EXPONENT_BIAS);
    for (int i = 2; i >= 0; i--) {
        double mantissa = rint(ldexp(fmax(color[i], 0), MANTISSA_BITS - exponent));
        bits = bits << MANTISSA_BITS | (uint32_t)fmin(mantissa, LARGEST_MANTISSA);
    }
    return bits;
}

// The mean of the original over one texel of the copy.
static uint32_t shrink_texel(const Texture *texture, PackedPicture picture, int x, int y) {
    int taps = (texture->width + picture.width - 1) / picture.width;
    double mean[3] = {0};
    for (int row = 0; row < taps; row++)
        for (int column = 0; column < taps; column++) {
            float u = (float)((x + (column + 0.5) / taps) / picture.width);
            float v = (float)((y + (row + 0.5) / taps) / picture.height), value = 0;
            for (int i = 0; i < 3; i++) {
                texture_sample(texture, i, &u, &v, &value, 1);
                mean[i] += (double)value / (taps * taps);
            }
        }
    return pack_color(mean);
}

PackedPicture data_pack_picture(Arena *arena, const Texture *texture, int max_texels) {
    double scale = fmin(sqrt(max_texels / ((double)texture->width * texture->height)), 1);
    PackedPicture picture = {(int)fmax(texture->width * scale, 1),
                             (int)fmax(texture->height * scale, 1)};
    uint32_t *texels = ARENA_ARRAY(arena, uint32_t, picture.width * picture.height + 3);
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            texels[y * picture.width + x] = shrink_texel(texture, picture, x, y);
    picture.texels = texels;
    return picture;
}

static void set_array(Emitter *emitter, const char *name, const uint32_t *words, Slice slice) {
    Text text = {.arena = emitter->arena};
    for (int i = 0; i < slice.count; i++) {
        const uint32_t *item = words + 4 * (size_t)(slice.first + i * slice.stride);
        text_add(&text, EMITTER_FORMAT(emitter, "uvec4(0x%xu,0x%xu,0x%xu,0x%xu)", item[0], item[1],
                                       item[2], item[3]));
        if (i + 1 < slice.count) text_add(&text, i % 2 ? ",\n" : ",");
    }
    template_set(emitter->template, "words", slice.count ? text_string(&text) : "uvec4(0u)");
    template_number(emitter->template, "length", slice.count ?: 1);
    template_set(emitter->template, "array",
                 printer_global(emitter->printer, EMITTER_FORMAT(emitter, "%s_data", name)));
}

static const char *sampler_name(const Emitter *emitter, int index) {
    if (emitter->host == HOST_PASTE || emitter->target == GLSL_VULKAN) return "";
    if (emitter->target != GLSL_SHADERTOY) return EMITTER_FORMAT(emitter, "u_tex%d", index);
    return index < SHADERTOY_CHANNELS ? EMITTER_FORMAT(emitter, "iChannel%d", index) : "";
}

static double side_of(const UsedPicture *picture) {
    return sqrt((double)picture->texture->width * picture->texture->height);
}

// Texels are shared in proportion to side length, not area, so that small pictures stay usable.
static void embed_picture(Emitter *emitter, const UsedPicture *picture) {
    int room = 4 * LAYOUT_MAX_CONSTANTS - (emitter->layout ? emitter->layout->table.count : 0);
    double sides = 0;
    LIST_EACH (other, &emitter->printer->pictures) sides += side_of(other);
    double share = fmax(fmin(room, MAX_TEXELS) * side_of(picture) / sides, MIN_TEXELS);
    PackedPicture packed = data_pack_picture(emitter->arena, picture->texture, (int)share);
    set_array(emitter, "copy", packed.texels,
              (Slice){0, 1, (packed.width * packed.height + 3) / 4});
    template_number(emitter->template, "width", packed.width);
    template_number(emitter->template, "height", packed.height);
    template_set(emitter->template, "texel", printer_global(emitter->printer, "copy_at"));
}

const char *data_slice(Emitter *emitter, const char *wanted, Slice slice) {
    slice.name = printer_global(emitter->printer, wanted);
    LIST_PUSH(emitter->arena, &emitter->slices, slice);
    return slice.name;
}

// Each column is an array of its own, since Mesa copies a whole array for each place that reads it.
void data_read_row(Emitter *emitter, Block *block, const char *wanted, Slice rows) {
    Text items = {.arena = emitter->arena};
    for (int i = 0; i < rows.stride; i++, rows.first++)
        text_item(&items, EMITTER_FORMAT(emitter, "%s(id)", data_slice(emitter, wanted, rows)));
    text_line(block->text, "uvec4 row[%d] = uvec4[](%s);", rows.stride, text_string(&items));
}

static void write_table(Emitter *emitter, Text *declarations, Text *definitions) {
    Template *template = emitter->template;
    const Words *table = &emitter->layout->table;
    template_flag(template, "is_too_long", layout_is_too_long(emitter->layout));
    template_number(template, "table_width", GLSL_TABLE_WIDTH);
    text_add(declarations, template_fill(template, "table"));
    LIST_EACH (slice, &emitter->slices) {
        if (!emitter_is_hosted(emitter)) set_array(emitter, slice->name, table->items, *slice);
        template_set(template, "name", slice->name);
        template_number(template, "first", slice->first);
        template_number(template, "stride", slice->stride);
        text_line(declarations, "uvec4 %s(int i);", slice->name);
        text_paragraph(definitions, template_fill(template, "slice"));
    }
}

void data_write(Emitter *emitter, Text *declarations, Text *definitions) {
    Text samplers = {.arena = emitter->arena};
    if (emitter->slices.count > 0) write_table(emitter, declarations, definitions);
    for (int i = 0; i < emitter->printer->pictures.count; i++) {
        const UsedPicture *picture = &emitter->printer->pictures.items[i];
        if (!emitter_is_hosted(emitter)) embed_picture(emitter, picture);
        const char *file = text_comment(emitter->arena, basename(picture->texture->path));
        template_set(emitter->template, "name", picture->function);
        template_set(emitter->template, "file", file);
        template_set(emitter->template, "sampler", sampler_name(emitter, i));
        text_add(&samplers, template_fill(emitter->template, "sampler"));
        text_line(declarations, "vec4 %s(vec2 uv); // %s, from the end of this file.",
                  picture->function, file);
        text_paragraph(definitions, template_fill(emitter->template, "picture"));
    }
    template_set(emitter->template, "samplers", text_string(&samplers));
}
