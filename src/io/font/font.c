// Lays out text, and copies the outlines that it uses into an arena. The font is closed again
// before the script goes on, since an error there would jump past any code that frees it.
#include "io/font/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <hb-ft.h>

#include "base/map.h"
#include "base/utf8.h"

typedef struct {
    Arena *arena;
    FT_Face face;
    hb_font_t *font;
    uint64_t path_hash;
    double unit; // The font's own units in a capital's height.
    double spacing;
    Map indices; // From the font's number for a glyph to its place among the outlines.
    Outline outline;
    FT_Vector pen;
    TextLayout layout;
} Typesetter;

static int start_contour(const FT_Vector *to, void *context) {
    Typesetter *setter = context;
    LIST_PUSH(setter->arena, &setter->outline.contours, (Contour){0});
    setter->pen = *to;
    return 0;
}

static int add_curve(Typesetter *setter, const FT_Vector *further, int count) {
    Curve curve = {.count = count + 1};
    for (int i = 0; i <= count; i++) {
        FT_Vector point = i == 0 ? setter->pen : further[i - 1];
        curve.points[i][0] = (double)point.x / (2 * setter->unit);
        curve.points[i][1] = (double)point.y / (2 * setter->unit);
    }
    Contour *contour = &setter->outline.contours.items[setter->outline.contours.count - 1];
    LIST_PUSH(setter->arena, contour, curve);
    setter->pen = further[count - 1];
    return 0;
}

static int add_line(const FT_Vector *to, void *context) {
    return add_curve(context, to, 1);
}

static int add_quadratic(const FT_Vector *control, const FT_Vector *to, void *context) {
    return add_curve(context, (FT_Vector[]){*control, *to}, 2);
}

static int add_cubic(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to,
                     void *context) {
    return add_curve(context, (FT_Vector[]){*first, *second, *to}, 3);
}

// The points are doubled, so that those which TrueType leaves halfway between two are not rounded.
static const FT_Outline_Funcs curve_readers = {start_contour, add_line, add_quadratic, add_cubic,
                                               .shift = 1};

static bool read_outline(Typesetter *setter, unsigned glyph) {
    setter->outline = (Outline){.key = hash_mix(setter->path_hash, glyph)};
    if (FT_Load_Glyph(setter->face, glyph, FT_LOAD_NO_SCALE) != 0) return false;
    FT_Outline *outline = &setter->face->glyph->outline;
    if (FT_Outline_Get_Orientation(outline) == FT_ORIENTATION_TRUETYPE) FT_Outline_Reverse(outline);
    return FT_Outline_Decompose(outline, &curve_readers, setter) == 0;
}

static int outline_index(Typesetter *setter, unsigned glyph) {
    const int *known = map_get(&setter->indices, glyph);
    if (known) return *known;
    if (!read_outline(setter, glyph)) setter->layout.error = "it is damaged";
    int index = setter->layout.outlines.count;
    LIST_PUSH(setter->arena, &setter->layout.outlines, setter->outline);
    map_put(setter->arena, &setter->indices, glyph,
            arena_copy(setter->arena, &index, sizeof index));
    return index;
}

static void report_missing(Typesetter *setter, const char *character) {
    const char *end = character + strlen(character);
    unsigned code = (unsigned)utf8_next(&character, end);
    setter->layout.error = arena_format(setter->arena, "it has no character U+%04X", code);
}

static TextLine place_letters(Typesetter *setter, hb_buffer_t *buffer, const char *text) {
    unsigned count = 0;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &count);
    const hb_glyph_position_t *moves = hb_buffer_get_glyph_positions(buffer, NULL);
    TextLine line = {0};
    for (unsigned i = 0; i < count && !setter->layout.error; i++) {
        if (glyphs[i].codepoint == 0) report_missing(setter, text + glyphs[i].cluster);
        // An accent is in the same cluster as its letter, and must stay over it.
        if (i > 0 && glyphs[i].cluster != glyphs[i - 1].cluster) line.width += setter->spacing;
        Letter letter = {
            .outline = outline_index(setter, glyphs[i].codepoint),
            .place = {line.width + moves[i].x_offset / setter->unit,
                      moves[i].y_offset / setter->unit},
        };
        if (setter->layout.outlines.items[letter.outline].contours.count > 0)
            LIST_PUSH(setter->arena, &line.letters, letter);
        line.width += moves[i].x_advance / setter->unit;
    }
    return line;
}

static void set_line(Typesetter *setter, const char *text) {
    // Letters that are spaced out must not be tied together.
    hb_feature_t ligatures = {HB_TAG('l', 'i', 'g', 'a'), setter->spacing == 0,
                              HB_FEATURE_GLOBAL_START, HB_FEATURE_GLOBAL_END};
    hb_buffer_t *buffer = hb_buffer_create();
    hb_buffer_add_utf8(buffer, text, -1, 0, -1);
    // Otherwise the user's locale would choose between a font's regional forms.
    hb_buffer_set_language(buffer, hb_language_from_string("und", -1));
    hb_buffer_guess_segment_properties(buffer);
    hb_shape(setter->font, buffer, &ligatures, 1);
    TextLine line = place_letters(setter, buffer, text);
    LIST_PUSH(setter->arena, &setter->layout.lines, line);
    hb_buffer_destroy(buffer);
}

// A font with no H, such as one of symbols, gets the usual proportion.
static double capital_height(FT_Face face) {
    bool has_h = FT_Get_Char_Index(face, 'H') && FT_Load_Char(face, 'H', FT_LOAD_NO_SCALE) == 0;
    double height = has_h ? (double)face->glyph->metrics.horiBearingY : 0;
    return height > 0 ? height : 0.7 * face->units_per_EM;
}

static void set_lines(Typesetter *setter, const char *text) {
    hb_face_t *face = hb_ft_face_create(setter->face, NULL);
    setter->font = hb_font_create(face);
    setter->unit = capital_height(setter->face);
    char *rest = arena_string(setter->arena, text, strlen(text));
    while (rest && !setter->layout.error) set_line(setter, strsep(&rest, "\n"));
    hb_font_destroy(setter->font);
    hb_face_destroy(face);
}

TextLayout text_lay_out(Arena *arena, const char *font_path, const char *text, double spacing) {
    Typesetter setter = {
        .arena = arena, .spacing = spacing, .path_hash = hash_bytes(font_path, strlen(font_path))};
    FT_Library library = NULL;
    if (FT_Init_FreeType(&library) != 0 || FT_New_Face(library, font_path, 0, &setter.face) != 0)
        setter.layout.error = "it cannot be read as a TrueType or OpenType font";
    else if (!FT_IS_SCALABLE(setter.face) || !FT_IS_SFNT(setter.face))
        setter.layout.error = "it has no TrueType or OpenType outlines";
    else
        set_lines(&setter, text);
    FT_Done_FreeType(library);
    return setter.layout;
}
