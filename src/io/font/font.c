// Lays out text, and copies the outlines that it uses into an arena. The font is closed again
// before the script goes on, since an error there would jump past any code that frees it.
#include "io/font/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <math.h>
#include <raqm.h>

#include "base/map.h"
#include "base/system/dynamic.h"
#include "base/utf8.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(raqm_create) X(raqm_destroy) X(raqm_set_text) X(raqm_set_language) X(raqm_add_font_feature) \
    X(raqm_set_freetype_face) X(raqm_set_freetype_load_flags) X(raqm_layout) X(raqm_get_glyphs)
// clang-format on
DYNAMIC_LIBRARY(raqm, RAQM_LIBRARY, USED_FUNCTIONS)

// Raqm counts in 64ths of a pixel, and here a pixel is one of the font's own units.
enum { SUBPIXELS = 64 };

// Joining letters takes time as the square of how many are piled up.
enum { MAX_LETTERS_IN_ONE_PLACE = 32 };

typedef struct {
    Arena *arena;
    FT_Face face;

    uint64_t path_hash;
    double unit; // The font's own units in a capital's height.
    double spacing;
    bool keeps_apart;
    int line_start; // In characters.
    Map glyphs;     // From the font's number for a glyph to its Letter.
    Map contacts;   // Whether two outlines touch, by their keys and the shift between them.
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

static Letter letter_of(Typesetter *setter, unsigned glyph) {
    const Letter *known = map_get(&setter->glyphs, glyph);
    if (known) return *known;
    if (!read_outline(setter, glyph)) setter->layout.error = "it is damaged";
    FT_BBox box;
    FT_Outline_Get_CBox(&setter->face->glyph->outline, &box);
    Letter letter = {setter->outline, .left = (double)box.xMin / setter->unit,
                     .right = (double)box.xMax / setter->unit};
    map_put(setter->arena, &setter->glyphs, glyph,
            arena_copy(setter->arena, &letter, sizeof letter));
    return letter;
}

static TextLine place_letters(Typesetter *setter, raqm_t *paragraph, const uint32_t *text) {
    size_t count = 0;
    const raqm_glyph_t *glyphs = raqm.raqm_get_glyphs(paragraph, &count);
    double unit = SUBPIXELS * setter->unit;
    TextLine line = {0};
    for (size_t i = 0; i < count && !setter->layout.error; i++) {
        if (glyphs[i].index == 0)
            setter->layout.error =
                arena_format(setter->arena, "it has no character U+%04X", text[glyphs[i].cluster]);
        // An accent is in the same cluster as its letter, and must stay over it.
        if (i > 0 && glyphs[i].cluster != glyphs[i - 1].cluster) line.width += setter->spacing;
        Letter letter = letter_of(setter, glyphs[i].index);
        letter.place[0] = line.width + glyphs[i].x_offset / unit;
        letter.place[1] = glyphs[i].y_offset / unit;
        letter.character = setter->line_start + (int)glyphs[i].cluster;
        if (letter.outline.contours.count > 0) LIST_PUSH(setter->arena, &line.letters, letter);
        line.width += glyphs[i].x_advance / unit;
    }
    return line;
}

// Gives the shift from one letter to the other, and a key for the two together.
static uint64_t pair_key(const Letter *a, const Letter *b, double shift[2]) {
    uint64_t key = hash_mix(hash_mix(0, a->outline.key), b->outline.key);
    for (int i = 0; i < 2; i++) {
        shift[i] = b->place[i] - a->place[i];
        key = hash_mix(key, (uint64_t)llround(shift[i] * 1e7));
    }
    return key;
}

static bool belong_together(Typesetter *setter, const Letter *a, const Letter *b) {
    if (setter->keeps_apart) return a->character == b->character;
    double shift[2];
    uint64_t key = pair_key(a, b, shift);
    if (shift[0] + b->left > a->right + 1e-6 || shift[0] + b->right < a->left - 1e-6) return false;
    if (!map_get(&setter->contacts, key))
        map_put(setter->arena, &setter->contacts, key,
                map_number(1 + outlines_touch(&a->outline, &b->outline, shift)));
    return map_get(&setter->contacts, key) == map_number(2);
}

static int first_of_group(int *links, int index) {
    while (links[index] != index) index = links[index] = links[links[index]];
    return index;
}

// For each letter, an earlier one of its group, or itself.
static int *link_letters(Typesetter *setter, const Letters *letters) {
    int *links = ARENA_ARRAY(setter->arena, int, letters->count);
    for (int i = 0; i < letters->count; i++) {
        links[i] = i;
        for (int k = i - 1; k >= 0 && k >= i - MAX_LETTERS_IN_ONE_PLACE; k--) {
            if (!belong_together(setter, &letters->items[k], &letters->items[i])) continue;
            if (k == i - MAX_LETTERS_IN_ONE_PLACE)
                setter->layout.error = "too many letters lie on top of each other";
            int a = first_of_group(links, i), b = first_of_group(links, k);
            links[a > b ? a : b] = a > b ? b : a;
        }
    }
    return links;
}

static Letters join_letters(Typesetter *setter, Letters letters) {
    int *links = link_letters(setter, &letters);
    bool *is_copied = ARENA_ARRAY(setter->arena, bool, letters.count);
    for (int i = 0; i < letters.count && !setter->layout.error; i++) {
        int index = first_of_group(links, i);
        Letter *first = &letters.items[index], *letter = &letters.items[i];
        if (first == letter) continue;
        // Until now its list is shared with each other use of the glyph.
        if (!is_copied[index]) first->outline.contours.capacity = first->outline.contours.count;
        is_copied[index] = true;
        double shift[2];
        first->outline.key = pair_key(first, letter, shift);
        outline_add(setter->arena, &first->outline, &letter->outline, shift);
        first->left = fmin(first->left, shift[0] + letter->left);
        first->right = fmax(first->right, shift[0] + letter->right);
    }
    Letters joined = {0};
    for (int i = 0; i < letters.count; i++)
        if (links[i] == i) LIST_PUSH(setter->arena, &joined, letters.items[i]);
    return joined;
}

static TextLine set_line(Typesetter *setter, const uint32_t *text, size_t length) {
    raqm_t *paragraph = raqm.raqm_create();
    raqm.raqm_set_text(paragraph, text, length);
    raqm.raqm_set_freetype_face(paragraph, setter->face);
    raqm.raqm_set_freetype_load_flags(paragraph, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP);
    // Otherwise the user's locale would choose between a font's regional forms.
    raqm.raqm_set_language(paragraph, "und", 0, length);
    if (setter->spacing != 0 || setter->keeps_apart)
        raqm.raqm_add_font_feature(paragraph, "-liga", -1);
    if (!raqm.raqm_layout(paragraph)) setter->layout.error = "it cannot be laid out";
    TextLine line = place_letters(setter, paragraph, text);
    raqm.raqm_destroy(paragraph);
    line.letters = join_letters(setter, line.letters);
    return line;
}

// A font with no H, such as one of symbols, gets the usual proportion.
static double capital_height(FT_Face face) {
    bool has_h = FT_Get_Char_Index(face, 'H') && FT_Load_Char(face, 'H', FT_LOAD_NO_SCALE) == 0;
    double height = has_h ? (double)face->glyph->metrics.horiBearingY : 0;
    return height > 0 ? height : 0.7 * face->units_per_EM;
}

static void set_lines(Typesetter *setter, const char *text) {
    setter->unit = capital_height(setter->face);
    FT_Set_Char_Size(setter->face, 0, (FT_F26Dot6)SUBPIXELS * setter->face->units_per_EM, 0, 0);
    uint32_t *characters = ARENA_ARRAY(setter->arena, uint32_t, strlen(text));
    for (const char *end = text; !setter->layout.error && (end == text || *end); text = end + 1) {
        int length = 0;
        for (end = strchrnul(text, '\n'); text < end;)
            characters[length++] = (uint32_t)utf8_next(&text, end);
        TextLine line = length ? set_line(setter, characters, (size_t)length) : (TextLine){0};
        LIST_PUSH(setter->arena, &setter->layout.lines, line);
        setter->line_start += length + 1;
    }
}

TextLayout text_lay_out(Arena *arena, const char *font_path, const char *text, double spacing,
                        bool keeps_apart) {
    Typesetter setter = {.arena = arena,
                         .spacing = spacing,
                         .keeps_apart = keeps_apart,
                         .path_hash = hash_bytes(font_path, strlen(font_path))};
    if ((setter.layout.error = raqm_load())) return setter.layout;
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
