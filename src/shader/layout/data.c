// What a shader looks up: the table, and pictures. A shader that stands alone holds both as
// constant arrays, so its pictures are small copies that serve until a host binds the real ones.
// Our own hosts hand both over as textures.
#include "shader/layout/data.h"

#include <math.h>

#include "base/math/srgb.h"
#include "shader/emitter.h"
#include "shader/layout/blocks.h"
#include "shader/layout/polyhedra.h"
#include "shader/passes.h"

// All pictures share this many words, since an array compiles in quadratic time.
enum { PICTURE_WORDS = 11000, MIN_PICTURE_WORDS = 256, SHADERTOY_CHANNELS = 4 };

// The words that the grids of all polyhedra share, and the fewest for one.
enum { CONSTANT_GRID_WORDS = 12000, MIN_GRID_WORDS = 500 };

// What WebGL 2 guarantees. Chromium also refuses any one variable of about 64 KiB.
enum { MAX_SIDE = 2048, MAX_SAMPLERS = 16, MAX_ARRAY_LENGTH = 4000 };

// The places that `mark_of` reads: the R2 sequence of Roberts (2018).
enum { PROBES = 6 };
static const double probe_step[] = {0.7548777, 0.5698403};

typedef LIST(const Texture *) Textures;

static double texel_at(const Texture *texture, int channel, double x, double y) {
    float u = (float)x, v = (float)y, value = 0;
    texture_sample(texture, channel, &u, &v, &value, 1);
    return value;
}

static double to_srgb(double linear) {
    return srgb_from_linear(fmin(fmax(linear, 0), 1));
}

static uint32_t pack_with_alpha(const double *color) {
    uint32_t bits = (uint32_t)rint(UINT8_MAX * fmin(fmax(color[3], 0), 1));
    for (int i = 2; i >= 0; i--) bits = bits << 8 | (uint32_t)rint(UINT8_MAX * to_srgb(color[i]));
    return bits;
}

enum { MANTISSA_BITS = 9, LARGEST_MANTISSA = 511, EXPONENT_BIAS = 15, LARGEST_EXPONENT = 16 };

void data_unpack_color(uint32_t bits, double *color) {
    int exponent = (int)(bits >> 3 * MANTISSA_BITS) - EXPONENT_BIAS - MANTISSA_BITS;
    for (int i = 0; i < 3; i++)
        color[i] = ldexp(bits >> i * MANTISSA_BITS & LARGEST_MANTISSA, exponent);
}

uint32_t data_pack_color(const double *color) {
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
    int columns = (texture->width + picture.width - 1) / picture.width;
    int rows = (texture->height + picture.height - 1) / picture.height;
    double mean[4] = {0};
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            for (int i = 0; i < 3 + picture.has_alpha; i++)
                mean[i] += texel_at(texture, i, (x + (column + 0.5) / columns) / picture.width,
                                    (y + (row + 0.5) / rows) / picture.height) /
                           (columns * rows);
    return picture.has_alpha ? pack_with_alpha(mean) : data_pack_color(mean);
}

PackedPicture data_pack_picture(Arena *arena, const Texture *texture, int max_texels) {
    double scale = fmin(sqrt(max_texels / ((double)texture->width * texture->height)), 1);
    PackedPicture picture = {(int)fmin(fmax(texture->width * scale, 1), MAX_SIDE),
                             (int)fmin(fmax(texture->height * scale, 1), MAX_SIDE),
                             texture->has_alpha};
    uint32_t *texels = ARENA_ARRAY(arena, uint32_t, picture.width * picture.height + 3);
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            texels[y * picture.width + x] = shrink_texel(texture, picture, x, y);
    picture.texels = texels;
    return picture;
}

static const char *add_array(Emitter *emitter, Text *arrays, const char *name,
                             const uint32_t *words, Slice slice) {
    Text text = {.arena = emitter->arena};
    for (int i = 0; i < slice.count; i++) {
        const uint32_t *item = words + 4 * (size_t)(slice.first + i * slice.stride);
        text_add(&text, EMITTER_FORMAT(emitter, "uvec4(0x%xu,0x%xu,0x%xu,0x%xu)", item[0], item[1],
                                       item[2], item[3]));
        if (i + 1 < slice.count) text_add(&text, i % 2 ? ",\n" : ",");
    }
    name = printer_global(emitter->printer, EMITTER_FORMAT(emitter, "%s_data", name));
    template_set(emitter->template, "words", slice.count ? text_string(&text) : "uvec4(0u)");
    template_number(emitter->template, "length", slice.count ?: 1);
    template_set(emitter->template, "array", name);
    text_add(arrays, template_fill(emitter->template, "array"));
    return name;
}

// Sets `arrays` to the declarations of a slice, and `item` to the expression for its item `i`.
static void set_arrays(Emitter *emitter, const char *name, const uint32_t *words, Slice slice) {
    Text arrays = {.arena = emitter->arena}, item = {.arena = emitter->arena};
    for (int start = 0; start == 0 || start < slice.count; start += MAX_ARRAY_LENGTH) {
        int end = (int)fmin(start + MAX_ARRAY_LENGTH, slice.count);
        Slice piece = {slice.first + start * slice.stride, slice.stride, end - start};
        if (end < slice.count) text_add(&item, EMITTER_FORMAT(emitter, "i < %d ? ", end));
        text_add(&item, add_array(emitter, &arrays, name, words, piece));
        text_add(&item, start ? EMITTER_FORMAT(emitter, "[i - %d]", start) : "[i]");
        if (end < slice.count) text_add(&item, " : ");
    }
    template_set(emitter->template, "arrays", text_string(&arrays));
    template_set(emitter->template, "item", text_string(&item));
}

// The pictures that a host can bind, in the order of their samplers. It has no blurred ones.
static Textures bindable_textures(const Emitter *emitter) {
    int room = emitter->target == GLSL_SHADERTOY ? SHADERTOY_CHANNELS : MAX_SAMPLERS;
    if (emitter->host == HOST_PASTE || emitter->target == GLSL_VULKAN) room = 0;
    Textures textures = {0};
    LIST_EACH (picture, &emitter->printer->pictures)
        if (emitter_is_hosted(emitter) || (!picture->texture->is_blurred && textures.count < room))
            LIST_PUSH(emitter->arena, &textures, picture->texture);
    return textures;
}

// What `mark_of` gives for a sampler that holds this picture.
static const char *mark_text(Arena *arena, const Texture *texture) {
    double mark[4] = {[3] = (double)texture->width / texture->height};
    for (int i = 1; i <= PROBES; i++) {
        double x = (floor(fmod(i * probe_step[0], 1) * texture->width) + 0.5) / texture->width;
        double y = (floor(fmod(i * probe_step[1], 1) * texture->height) + 0.5) / texture->height;
        for (int k = 0; k < 3; k++) mark[k] += i * to_srgb(texel_at(texture, k, x, y));
    }
    return text_vector(arena, mark, 4);
}

// Shadertoy gives each sampler a unit of its own.
static bool may_share_unit(const Emitter *emitter, Textures bindable) {
    return bindable.count > 1 && emitter->host == HOST_ANY && emitter->target != GLSL_SHADERTOY;
}

static void set_sampler(Emitter *emitter, Textures bindable, const Texture *texture) {
    int index = bindable.count - 1;
    while (index >= 0 && bindable.items[index] != texture) index--;
    const char *stem = emitter->target == GLSL_SHADERTOY ? "iChannel" : "u_tex";
    template_set(emitter->template, "sampler",
                 index < 0 ? "" : EMITTER_FORMAT(emitter, "%s%d", stem, index));
    Text test = {.arena = emitter->arena};
    for (int other = 0; other < bindable.count && may_share_unit(emitter, bindable); other++)
        if (other != index)
            text_add(&test, EMITTER_FORMAT(emitter,
                                           " && may_be(mark_of(u_tex%d), %s, mark_of(u_tex%d), %s)",
                                           index, mark_text(emitter->arena, texture), other,
                                           mark_text(emitter->arena, bindable.items[other])));
    template_set(emitter->template, "is_own", text_string(&test));
}

static double side_of(const UsedPicture *picture) {
    return sqrt((double)picture->texture->width * picture->texture->height);
}

static void embed_plain(Emitter *emitter, const Texture *texture, int words) {
    PackedPicture packed = data_pack_picture(emitter->arena, texture, words);
    set_arrays(emitter, "copy", packed.texels,
               (Slice){0, 1, (packed.width * packed.height + 3) / 4});
    template_number(emitter->template, "width", packed.width);
    template_number(emitter->template, "height", packed.height);
}

static void embed_blocks(Emitter *emitter, const Texture *texture, int words) {
    Template *template = emitter->template;
    BlockPicture picture = blocks_compress(emitter->arena, texture, words);
    set_arrays(emitter, "map", picture.map.items, (Slice){0, 1, picture.map.count / 4});
    template_set(template, "map_reader", printer_global(emitter->printer, "block_at"));
    template_number(template, "columns", (picture.width + BLOCK_WIDTH - 1) / BLOCK_WIDTH);
    template_set(template, "block_map", template_fill(template, "block map"));
    set_arrays(emitter, "copy", picture.blocks.items, (Slice){0, 1, picture.blocks.count / 4});
    template_number(template, "width", picture.width);
    template_number(template, "height", picture.height);
}

// Words are shared in proportion to side length, not area, so that small pictures stay usable.
static void embed_picture(Emitter *emitter, const UsedPicture *picture) {
    const Texture *texture = picture->texture;
    int room = 4 * LAYOUT_MAX_CONSTANTS - (emitter->layout ? emitter->layout->table.count : 0);
    double sides = 0;
    LIST_EACH (other, &emitter->printer->pictures) sides += side_of(other);
    int words = (int)fmax(fmin(room, PICTURE_WORDS) * side_of(picture) / sides, MIN_PICTURE_WORDS);
    bool has_blocks = !texture->has_alpha &&
                      fmin(texture->width, MAX_SIDE) * fmin(texture->height, MAX_SIDE) > words;
    template_flag(emitter->template, "has_alpha", texture->has_alpha);
    template_flag(emitter->template, "has_blocks", has_blocks);
    (has_blocks ? embed_blocks : embed_plain)(emitter, texture, words);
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
        if (!emitter_is_hosted(emitter)) set_arrays(emitter, slice->name, table->items, *slice);
        template_set(template, "name", slice->name);
        template_number(template, "first", slice->first);
        template_number(template, "stride", slice->stride);
        text_line(declarations, "uvec4 %s(int i);", slice->name);
        text_paragraph(definitions, template_fill(template, "slice"));
    }
}

static void write_picture_helpers(Emitter *emitter, Textures bindable, Text *definitions) {
    Template *template = emitter->template;
    bool needs_srgb = bindable.count > 0;
    LIST_EACH (picture, &emitter->printer->pictures) needs_srgb |= picture->texture->has_alpha;
    if (needs_srgb) text_paragraph(definitions, template_fill(template, "from_srgb"));
    template_number(template, "probes", PROBES);
    template_set(template, "probe_step", text_vector(emitter->arena, probe_step, 2));
    if (may_share_unit(emitter, bindable))
        text_paragraph(definitions, template_fill(template, "mark_of"));
}

static int room_for_grid(const Emitter *emitter) {
    int count = 0,
        room = 4 * LAYOUT_MAX_CONSTANTS - (emitter->layout ? emitter->layout->table.count : 0);
    room = (int)fmin(room - (emitter->printer->pictures.count ? PICTURE_WORDS : 0),
                     CONSTANT_GRID_WORDS);
    LIST_EACH (used, &emitter->printer->polyhedra) count += !polyhedron_is_looped(used->texture);
    return (int)fmax(room / fmax(count, 1), MIN_GRID_WORDS);
}

static void write_polyhedron(Emitter *emitter, const UsedPicture *used, Text *declarations,
                             Text *definitions) {
    Arena *arena = emitter->arena;
    Template *template = emitter->template;
    const PackedPolyhedron *tabled =
        emitter->layout ? map_get(&emitter->layout->polyhedra, (uintptr_t)used->texture) : NULL;
    PackedPolyhedron packed =
        tabled ? *tabled : polyhedron_pack(arena, used->texture, room_for_grid(emitter));
    template_flag(template, "is_tabled", tabled != NULL);
    template_number(template, "first", packed.first_row);
    if (!tabled) {
        set_arrays(emitter, used->function, packed.words, (Slice){0, 1, packed.word_count / 4});
    }
    template_set(template, "name", used->function);
    template_set(template, "row", printer_global(emitter->printer, "polyhedron_row"));
    template_set(template, "part",
                 printer_global(emitter->printer, packed.face_count ? "to_edge" : "grid_at"));
    template_set(template, "faces",
                 packed.face_count ? EMITTER_FORMAT(emitter, "%d", packed.face_count) : "");
    template_set(template, "sides", text_vector(arena, packed.sides, 3));
    template_set(template, "origin", text_vector(arena, packed.origin, 3));
    template_set(template, "cell", text_vector(arena, &packed.cell, 1));
    template_set(template, "unit", text_vector(arena, &packed.unit, 1));
    text_line(declarations, "vec4 %s(vec3 p); // The distance to %s, from the end of this file.",
              used->function, text_comment(arena, basename(used->texture->path)));
    text_paragraph(definitions, template_fill(template, "polyhedron"));
}

void data_write(Emitter *emitter, Text *declarations, Text *definitions) {
    Text samplers = {.arena = emitter->arena};
    if (emitter->slices.count > 0 ||
        (emitter_is_hosted(emitter) && emitter->printer->polyhedra.count > 0))
        write_table(emitter, declarations, definitions);
    LIST_EACH (used, &emitter->printer->polyhedra)
        write_polyhedron(emitter, used, declarations, definitions);
    Textures bindable = bindable_textures(emitter);
    if (!emitter_is_hosted(emitter)) write_picture_helpers(emitter, bindable, definitions);
    LIST_EACH (picture, &emitter->printer->pictures) {
        if (!emitter_is_hosted(emitter)) embed_picture(emitter, picture);
        const char *file = text_comment(emitter->arena, basename(picture->texture->path));
        template_set(emitter->template, "name", picture->function);
        template_set(emitter->template, "file", file);
        set_sampler(emitter, bindable, picture->texture);
        text_add(&samplers, template_fill(emitter->template, "sampler"));
        text_line(declarations, "vec4 %s(vec2 uv); // %s, from the end of this file.",
                  picture->function, file);
        text_paragraph(definitions, template_fill(emitter->template, "picture"));
    }
    template_set(emitter->template, "samplers", text_string(&samplers));
}
