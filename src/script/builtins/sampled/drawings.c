// The built-ins that read outlines: from an SVG file, from path data and from a picture. They hand
// islands of curves to the library, which makes shapes of them as it does of letters.
#include <math.h>

#include "io/drawing/svg.h"
#include "io/drawing/trace.h"
#include "sampled/fit.h"
#include "script/builtins/sampled/sampled.h"
#include "script/builtins/shading/shading.h"
#include "script/files.h"

enum { MAX_CURVES = 50000 };

// Curves keep to a ring within this share of its size, and to a picture's within this many pixels.
#define FIT_SHARE 1.25e-4
#define FIT_PIXELS 0.25

static double size_of(Polyline ring) {
    Vec2 low = ring.items[0], high = low;
    LIST_EACH (point, &ring)
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fmin(low[axis], (*point)[axis]);
            high[axis] = fmax(high[axis], (*point)[axis]);
        }
    return fmax(high[0] - low[0], high[1] - low[1]);
}

Value islands_value(Eval *eval, Islands islands, double least_tolerance) {
    Arena *arena = eval_arena(eval);
    Value *values = ARENA_ARRAY(arena, Value, islands.count + 1);
    int curve_count = 0;
    for (int i = 0; i < islands.count; i++) {
        Island island = islands.items[i];
        Value *contours = ARENA_ARRAY(arena, Value, island.count);
        for (int k = 0; k < island.count; k++) {
            double tolerance = fmax(FIT_SHARE * size_of(island.items[k]), least_tolerance);
            Contour contour = fit_ring(arena, island.items[k], tolerance);
            eval_spend(eval, 10 * (int64_t)island.items[k].count);
            if ((curve_count += contour.count) > MAX_CURVES)
                eval_fail(eval, "this outline has more than %d curves", MAX_CURVES);
            contours[k] = contour_value(eval, &contour);
        }
        values[i] = value_list(eval, contours, island.count);
    }
    return value_list(eval, values, islands.count);
}

// What a reader leaves in its scratch memory is mostly GEOS's, which the script's budget cannot
// see, so only the islands are kept.
static Islands keep_islands(Eval *eval, Arena *scratch, Islands found, const char **problem) {
    Arena *arena = eval_arena(eval);
    Islands kept = {0};
    for (int i = 0; !*problem && i < found.count; i++) {
        Island island = {0};
        LIST_EACH (ring, &found.items[i]) {
            Vec2 *points = arena_copy(arena, ring->items, ring->count * sizeof(Vec2));
            LIST_PUSH(arena, &island, (Polyline){points, ring->count, ring->count, true});
        }
        LIST_PUSH(arena, &kept, island);
    }
    if (*problem) *problem = arena_format(arena, "%s", *problem);
    arena_free(scratch);
    return kept;
}

Value sampled_svg(Eval *eval, const Value *args) {
    const char *path = eval_find_file(eval, expect_string(eval, args[0], "`file`")), *problem;
    bool has_strokes = expect_boolean(eval, args[1], "`strokes`");
    Arena *scratch = arena_new();
    Drawing drawing = {0};
    const Source *file = files_read(scratch, path, &problem);
    if (file) problem = svg_decode(scratch, file->text, file->size, has_strokes, &drawing);
    Islands islands = keep_islands(eval, scratch, drawing.islands, &problem);
    if (problem) eval_fail(eval, "cannot read '%s': %s", path, problem);
    if (drawing.has_bitmaps)
        eval_warn_at(
            eval, eval_user_span(eval),
            "the pictures, masks and filters in '%s' have no outline, and are passed over\n"
            "`silhouette` traces a picture",
            path);
    if (islands.count == 0) eval_fail(eval, "'%s' paints nothing on its page", path);
    return islands_value(eval, islands, 0);
}

// Fills the lines, or strokes them if there is a stroke.
static const char *paint_lines(Arena *arena, Polylines lines, bool is_even_odd,
                               const Stroke *stroke, Matrix2 matrix, Islands *islands) {
    Sheet *sheet;
    const char *problem = sheet_open(arena, &sheet);
    if (problem) return problem;
    sheet_paint(sheet,
                stroke ? sheet_stroke(sheet, lines, stroke) : sheet_fill(sheet, lines, is_even_odd),
                true);
    return sheet_islands(sheet, matrix, islands);
}

Value sampled_path(Eval *eval, const Value *args) {
    enum { DATA, EVEN_ODD, THICKNESS };
    const char *data = expect_string(eval, args[DATA], "`data`");
    bool is_even_odd = expect_boolean(eval, args[EVEN_ODD], "`even_odd`");
    Stroke stroke = {expect_number(eval, args[THICKNESS], "`thickness`")};
    eval_spend(eval, 20000 + 500 * (int64_t)strlen(data));
    Arena *scratch = arena_new();
    Polylines lines = {0};
    Islands islands = {0};
    const char *problem =
        path_parse(scratch, data, &lines)
            ?: paint_lines(scratch, lines, is_even_odd, stroke.width > 0 ? &stroke : NULL,
                           (Matrix2){{1, 0}, {0, -1}}, &islands);
    islands = keep_islands(eval, scratch, islands, &problem);
    if (problem) eval_fail(eval, "cannot read this path: %s", problem);
    if (islands.count == 0)
        eval_fail(eval, "this path encloses nothing\ngive a `thickness` to draw it as a stroke");
    return islands_value(eval, islands, 0);
}

Value sampled_silhouette(Eval *eval, const Value *args) {
    enum { PICTURE, WIDTH, THRESHOLD, INVERT };
    const Texture *texture = shading_find_texture(eval, args[PICTURE], 0);
    Image image = {texture->width, texture->height, texture->texels,
                   .has_alpha = texture->has_alpha};
    double pixel = expect_number(eval, args[WIDTH], "`width`") / image.width;
    double threshold = expect_number(eval, args[THRESHOLD], "`threshold`");
    bool is_inverted = expect_boolean(eval, args[INVERT], "`invert`");
    eval_spend(eval, (int64_t)image.width * image.height);
    Arena *scratch = arena_new();
    Polylines lines = {0};
    Islands islands = {0};
    const char *problem =
        trace_picture(scratch, &image, threshold, is_inverted, &lines)
            ?: paint_lines(scratch, lines, true, NULL, (Matrix2){{pixel, 0}, {0, pixel}}, &islands);
    islands = keep_islands(eval, scratch, islands, &problem);
    if (problem) eval_fail(eval, "cannot trace '%s': %s", texture->path, problem);
    if (islands.count == 0)
        eval_fail(eval, "'%s' has no ink\ntry a lower `threshold`, or `invert: true`",
                  texture->path);
    return islands_value(eval, islands, FIT_PIXELS * pixel);
}
