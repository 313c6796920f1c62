// The built-in behind `text` and `letters`. It hands a layout to the library as lists, and the
// library makes the shapes; see library/shapes/text.sdf.
#include "base/map.h"
#include "io/font/font.h"
#include "script/builtins/sampled/sampled.h"

enum { TEXT_MAX_BYTES = 100000 };

static Value curve_value(Eval *eval, const Curve *curve) {
    Value points[4];
    for (int i = 0; i < curve->count; i++) points[i] = value_vector(eval, curve->points[i], 2);
    return value_list(eval, points, curve->count);
}

Value contour_value(Eval *eval, const Contour *contour) {
    Value *curves = ARENA_ARRAY(eval_arena(eval), Value, contour->count);
    for (int i = 0; i < contour->count; i++) curves[i] = curve_value(eval, &contour->items[i]);
    return value_list(eval, curves, contour->count);
}

static Value outline_value(Eval *eval, const Outline *outline) {
    Value *contours = ARENA_ARRAY(eval_arena(eval), Value, outline->contours.count);
    for (int i = 0; i < outline->contours.count; i++)
        contours[i] = contour_value(eval, &outline->contours.items[i]);
    return value_list(eval, contours, outline->contours.count);
}

// Makes a glyph's shape once in a run of the script, however many calls of `text` use it.
static Value glyph_value(Eval *eval, const Outline *outline, Value make_glyph) {
    void **state = eval_state(eval, text_builtins);
    if (!*state) *state = ARENA_NEW(eval_arena(eval), Map);
    Value *glyph = map_get(*state, outline->key);
    if (glyph) return *glyph;
    Outline clean = outline_remove_overlaps(eval_arena(eval), outline);
    Value contours = outline_value(eval, &clean);
    glyph = ARENA_NEW(eval_arena(eval), Value);
    *glyph = eval_call(eval, make_glyph, &contours, 1);
    map_put(eval_arena(eval), *state, outline->key, glyph);
    return *glyph;
}

static TextLayout lay_out(Eval *eval, Value string, Value font, Value spacing, Value apart) {
    const char *text = expect_string(eval, string, "the text");
    if (strlen(text) > TEXT_MAX_BYTES)
        eval_fail(eval, "a text can be at most %d bytes long", TEXT_MAX_BYTES);
    const char *path = font.kind == VALUE_NONE
                           ? FONT_FOLDER "/DejaVuSans-Bold.ttf"
                           : eval_find_file(eval, expect_string(eval, font, "`font`"));
    eval_spend(eval, 20000 + 100 * (int64_t)strlen(text));
    TextLayout layout =
        text_lay_out(eval_arena(eval), path, text, expect_number(eval, spacing, "`spacing`"),
                     expect_boolean(eval, apart, "`apart`"));
    if (layout.error) eval_fail(eval, "cannot set this text in %s: %s", path, layout.error);
    return layout;
}

static Value line_value(Eval *eval, const TextLine *line, Value make_glyph) {
    static const char *const names[] = {"place", "glyph", "middle", "index"};
    Value *letters = ARENA_ARRAY(eval_arena(eval), Value, line->letters.count);
    for (int i = 0; i < line->letters.count; i++) {
        const Letter *letter = &line->letters.items[i];
        Value fields[] = {
            value_vector(eval, letter->place, 2), glyph_value(eval, &letter->outline, make_glyph),
            value_number((letter->left + letter->right) / 2), value_number(letter->character)};
        letters[i] = eval_record(eval, names, fields, COUNT_OF(fields));
    }
    Value fields[] = {value_number(line->width), value_list(eval, letters, line->letters.count)};
    return eval_record(eval, (const char *[]){"width", "letters"}, fields, COUNT_OF(fields));
}

static Value typeset(Eval *eval, const Value *args) {
    TextLayout layout = lay_out(eval, args[0], args[1], args[2], args[3]);
    Value *lines = ARENA_ARRAY(eval_arena(eval), Value, layout.lines.count);
    for (int i = 0; i < layout.lines.count; i++)
        lines[i] = line_value(eval, &layout.lines.items[i], args[4]);
    return value_list(eval, lines, layout.lines.count);
}

const Builtin text_builtins[] = {{"_typeset", typeset}, {0}};
