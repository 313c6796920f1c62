// A flat region that is painted in order, as a drawing is: fills and strokes, clipped, in ink or in
// the paper's colour. What is left is a clean outline, with no edge where paint overlapped. GEOS
// does the geometry.
#pragma once

#include "io/drawing/path.h"

typedef struct Sheet Sheet;
typedef struct GEOSGeom_t Region; // NULL stands for one that could not be made.

// Takes p to x * p.x + y * p.y + shift.
typedef struct {
    Vec2 x, y, shift;
} Matrix2;

#define MATRIX2_IDENTITY ((Matrix2){{1, 0}, {0, 1}, {0, 0}})

typedef enum { CAP_ROUND, CAP_BUTT, CAP_SQUARE } LineCap;
typedef enum { CORNER_ROUND, CORNER_MITRE, CORNER_BEVEL } LineJoin;

typedef struct {
    double width, mitre_limit;
    LineCap cap;
    LineJoin join;
    LIST(double) dashes; // Lengths on and off, in turn.
    double dash_offset;
} Stroke;

// An outer ring, counter-clockwise, and then its holes, clockwise. No ring repeats its first point.
typedef Polylines Island;
typedef LIST(Island) Islands;

// The sheet and its regions last as long as the arena. Returns NULL, or why there is none.
const char *sheet_open(Arena *arena, Sheet **sheet);

Region *sheet_fill(Sheet *sheet, Polylines lines, bool is_even_odd);
Region *sheet_stroke(Sheet *sheet, Polylines lines, const Stroke *stroke);
Region *sheet_transform(Sheet *sheet, const Region *region, Matrix2 matrix);
Region *sheet_clip(Sheet *sheet, const Region *region, const Region *clip);

void sheet_paint(Sheet *sheet, const Region *region, bool is_ink);

// What has been inked, or else all that was painted, as of a white logo. Returns NULL or a reason.
const char *sheet_islands(Sheet *sheet, Matrix2 matrix, Islands *islands);

static inline Vec2 matrix2_apply(Matrix2 matrix, Vec2 point) {
    return matrix.x * point[0] + matrix.y * point[1] + matrix.shift;
}

static inline Matrix2 matrix2_compose(Matrix2 outer, Matrix2 inner) {
    Matrix2 linear = {outer.x, outer.y};
    return (Matrix2){matrix2_apply(linear, inner.x), matrix2_apply(linear, inner.y),
                     matrix2_apply(outer, inner.shift)};
}
