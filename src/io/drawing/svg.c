// Paints the elements of a plain SVG on a sheet. White is the paper, and any other colour is ink.
// A hairline is a cut, as for a laser: it has no width, and the shape is what closed ones enclose.
#include "io/drawing/svg.h"

#include <glib.h>
#include <math.h>

#include "base/map.h"
#include "io/drawing/plain_svg.h"

#define WIDEST_HAIRLINE 0.1005 // In millimetres.
#define DARKEST_WHITE 97.0     // In percent.

typedef struct {
    Arena *arena;
    Sheet *sheet;
    Map elements; // By the hash of their `id`.
    Polylines cuts;
    double hairline; // In the elements' coordinates.
    int point_count;
    bool has_bitmaps;
    const char *problem;
} Painter;

// What an element takes from those around it.
typedef struct {
    Matrix2 matrix;
    const Region *clip;
    const char *fill;
} Setting;

typedef LIST(double) Numbers;

static Numbers numbers_in(Arena *arena, const char *text) {
    Numbers numbers = {0};
    while (*(text += strcspn(text, "-0123456789"))) {
        char *end = NULL;
        LIST_PUSH(arena, &numbers, g_ascii_strtod(text, &end));
        text = end > text ? end : text + 1;
    }
    return numbers;
}

static double number_of(const Element *element, const char *name, const char *fallback) {
    return g_ascii_strtod(element_get(element, name, fallback), NULL);
}

static bool is_set_to(const Element *element, const char *name, const char *value) {
    return strcmp(element_get(element, name, ""), value) == 0;
}

static void index_elements(Painter *painter, const Element *element) {
    const char *id = element_get(element, "id", NULL);
    if (id) map_put(painter->arena, &painter->elements, hash_bytes(id, strlen(id)), element);
    LIST_EACH (child, &element->children) index_elements(painter, *child);
}

// The element that a property such as "url(#a)" or "#a" names, or NULL.
static const Element *referred_to(const Painter *painter, const Element *element,
                                  const char *name) {
    const char *id = strchr(element_get(element, name, ""), '#');
    return id ? map_get(&painter->elements, hash_bytes(id + 1, strcspn(id + 1, ")"))) : NULL;
}

static Matrix2 matrix_of(Painter *painter, const Element *element, Matrix2 outer) {
    Numbers numbers = numbers_in(painter->arena, element_get(element, "transform", ""));
    const double *n = numbers.items;
    if (numbers.count == 6)
        outer = matrix2_compose(outer, (Matrix2){{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}});
    Vec2 place = {number_of(element, "x", "0"), number_of(element, "y", "0")};
    return matrix2_compose(outer, (Matrix2){{1, 0}, {0, 1}, place});
}

static Polylines rectangle(Arena *arena, double width, double height) {
    Vec2 corners[] = {{0, 0}, {width, 0}, {width, height}, {0, height}, {0, 0}};
    Polyline line = {arena_copy(arena, corners, sizeof corners), 5, 5, true};
    return (Polylines){arena_copy(arena, &line, sizeof line), 1, 1};
}

static Polylines lines_of(Painter *painter, const Element *element) {
    if (strcmp(element->name, "rect") == 0)
        return rectangle(painter->arena, number_of(element, "width", "0"),
                         number_of(element, "height", "0"));
    Polylines lines = {0};
    const char *problem = path_parse(painter->arena, element_get(element, "d", ""), &lines);
    LIST_EACH (line, &lines) painter->point_count += line->count;
    if (painter->point_count > DRAWING_MAX_POINTS) problem = "it has too many curves";
    if (problem) painter->problem = problem;
    return problem ? (Polylines){0} : lines;
}

static Setting enter(Painter *painter, const Element *element, Setting setting) {
    const Element *clip = referred_to(painter, element, "clip-path");
    setting.matrix = matrix_of(painter, element, setting.matrix);
    setting.fill = element_get(element, "fill", setting.fill);
    if (!clip || clip->children.count == 0) return setting;
    const Element *border = clip->children.items[0];
    bool is_even_odd =
        is_set_to(element, "clip-rule", "evenodd") || is_set_to(border, "clip-rule", "evenodd");
    const Region *inside = sheet_fill(painter->sheet, lines_of(painter, border), is_even_odd);
    inside = sheet_transform(painter->sheet, inside, matrix_of(painter, border, setting.matrix));
    setting.clip = sheet_clip(painter->sheet, inside, setting.clip);
    return setting;
}

static bool is_white(Painter *painter, const char *color) {
    if (!g_str_has_prefix(color, "rgb")) return false;
    Numbers percents = numbers_in(painter->arena, color);
    LIST_EACH (percent, &percents)
        if (*percent < DARKEST_WHITE) return false;
    return true;
}

static void paint(Painter *painter, const Region *region, Setting setting, const char *color) {
    region = sheet_transform(painter->sheet, region, setting.matrix);
    sheet_paint(painter->sheet, sheet_clip(painter->sheet, region, setting.clip),
                !is_white(painter, color));
}

static Stroke stroke_of(Painter *painter, const Element *element) {
    Numbers dashes = numbers_in(painter->arena, element_get(element, "stroke-dasharray", ""));
    return (Stroke){.width = number_of(element, "stroke-width", "1"),
                    .mitre_limit = number_of(element, "stroke-miterlimit", "4"),
                    .cap = is_set_to(element, "stroke-linecap", "round")    ? CAP_ROUND
                           : is_set_to(element, "stroke-linecap", "square") ? CAP_SQUARE
                                                                            : CAP_BUTT,
                    .join = is_set_to(element, "stroke-linejoin", "round")   ? CORNER_ROUND
                            : is_set_to(element, "stroke-linejoin", "bevel") ? CORNER_BEVEL
                                                                             : CORNER_MITRE,
                    .dashes = {dashes.items, dashes.count},
                    .dash_offset = number_of(element, "stroke-dashoffset", "0")};
}

static void add_cuts(Painter *painter, Polylines lines, Matrix2 matrix) {
    LIST_EACH (line, &lines) {
        LIST_EACH (point, line) *point = matrix2_apply(matrix, *point);
        if (line->is_closed || vec2_length(line->items[line->count - 1] - line->items[0]) < 0.01)
            LIST_PUSH(painter->arena, &painter->cuts, *line);
    }
}

static bool shows(const Element *element, const char *color, const char *opacity) {
    return strcmp(color, "none") != 0 && number_of(element, opacity, "1") > 0;
}

static void paint_path(Painter *painter, const Element *element, Setting setting) {
    Polylines lines = lines_of(painter, element);
    bool is_filled = shows(element, setting.fill, "fill-opacity");
    if (is_filled)
        paint(painter,
              sheet_fill(painter->sheet, lines, is_set_to(element, "fill-rule", "evenodd")),
              setting, setting.fill);
    const char *color = element_get(element, "stroke", "none");
    if (!shows(element, color, "stroke-opacity")) return;
    Stroke stroke = stroke_of(painter, element);
    double scale = sqrt(fabs(vec2_cross(setting.matrix.x, setting.matrix.y)));
    if (stroke.width * scale > painter->hairline)
        paint(painter, sheet_stroke(painter->sheet, lines, &stroke), setting, color);
    else if (!is_filled || is_white(painter, setting.fill))
        add_cuts(painter, lines, setting.matrix);
}

static bool holds_bitmap(const Painter *painter, const Element *element) {
    if (!element) return false;
    LIST_EACH (child, &element->children)
        if (holds_bitmap(painter, *child)) return true;
    return strcmp(element->name, "image") == 0 ||
           holds_bitmap(painter, referred_to(painter, element, "xlink:href"));
}

static void paint_element(Painter *painter, const Element *element, Setting setting) {
    if (painter->problem || strcmp(element->name, "defs") == 0) return;
    painter->has_bitmaps |= strcmp(element->name, "image") == 0 ||
                            holds_bitmap(painter, referred_to(painter, element, "mask"));
    setting = enter(painter, element, setting);
    if (strcmp(element->name, "path") == 0 || strcmp(element->name, "rect") == 0)
        paint_path(painter, element, setting);
    const Element *used = referred_to(painter, element, "xlink:href");
    if (used) paint_element(painter, used, setting);
    LIST_EACH (child, &element->children) paint_element(painter, *child, setting);
}

const char *svg_decode(Arena *arena, const char *bytes, size_t size, bool has_strokes,
                       Drawing *drawing) {
    PlainSvg svg;
    Painter painter = {arena};
    const char *problem = plain_svg_new(arena, bytes, size, &svg);
    if (problem || (problem = sheet_open(arena, &painter.sheet))) return problem;
    // OpenSCAD strokes the edges of what it exports, only to show them.
    static const char title[] = "<title>OpenSCAD Model</title>";
    if (memmem(bytes, size, title, strlen(title))) has_strokes = false;
    painter.hairline = has_strokes ? WIDEST_HAIRLINE / svg.to_scene.x[0] : INFINITY;
    index_elements(&painter, svg.root);
    const Region *page =
        sheet_fill(painter.sheet, rectangle(arena, svg.size[0], svg.size[1]), false);
    Setting setting = {MATRIX2_IDENTITY, page, "black"};
    paint_element(&painter, svg.root, setting);
    if (painter.problem) return painter.problem;
    paint(&painter, sheet_fill(painter.sheet, painter.cuts, true), setting, "black");
    *drawing = (Drawing){.has_bitmaps = painter.has_bitmaps};
    return sheet_islands(painter.sheet, svg.to_scene, &drawing->islands);
}
