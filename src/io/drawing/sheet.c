#include "io/drawing/sheet.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <math.h>

#include "base/system/dynamic.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(GEOS_init_r) X(GEOS_finish_r) X(GEOSGeom_destroy_r) X(GEOSGeom_clone_r) \
    X(GEOSCoordSeq_copyFromBuffer_r) X(GEOSCoordSeq_copyToBuffer_r) X(GEOSCoordSeq_isCCW_r) \
    X(GEOSGeom_createLineString_r) X(GEOSGeom_createCollection_r) X(GEOSGeom_getCoordSeq_r) \
    X(GEOSUnaryUnion_r) X(GEOSDifference_r) X(GEOSIntersection_r) X(GEOSPolygonize_r) \
    X(GEOSBufferWithStyle_r) X(GEOSGeom_transformXY_r) X(GEOSPointOnSurface_r) X(GEOSisEmpty_r) \
    X(GEOSGetNumGeometries_r) X(GEOSGetGeometryN_r) X(GEOSGeomTypeId_r) X(GEOSGetExteriorRing_r) \
    X(GEOSGetNumInteriorRings_r) X(GEOSGetInteriorRingN_r) X(GEOSGetNumCoordinates_r) \
    X(GEOSGeomGetX_r) X(GEOSGeomGetY_r)
// clang-format on
DYNAMIC_LIBRARY(geos, GEOS_LIBRARY, USED_FUNCTIONS)

enum { QUARTER_CIRCLE_PIECES = 48, MAX_DASHES = 100000 };

typedef LIST(const Region *) Regions;

struct Sheet {
    Arena *arena;
    GEOSContextHandle_t handle;
    LIST(Region *) owned;
    Regions ink;   // Joined only when something is erased, since one large union is quickest.
    Regions paper; // All that was painted white.
    int erased;    // How many of those have been taken from the ink.
    bool has_failed;
};

static void close_sheet(void *context) {
    Sheet *sheet = context;
    LIST_EACH (region, &sheet->owned) geos.GEOSGeom_destroy_r(sheet->handle, *region);
    geos.GEOS_finish_r(sheet->handle);
}

const char *sheet_open(Arena *arena, Sheet **sheet) {
    const char *problem = geos_load();
    if (problem) return problem;
    *sheet = arena_copy(arena, &(Sheet){arena, geos.GEOS_init_r()}, sizeof(Sheet));
    arena_defer(arena, close_sheet, *sheet);
    return NULL;
}

static Region *own(Sheet *sheet, Region *region) {
    if (region) LIST_PUSH(sheet->arena, &sheet->owned, region);
    sheet->has_failed |= !region;
    return region;
}

static Region *union_of(Sheet *sheet, const Region *const *regions, int count) {
    if (sheet->has_failed) return NULL;
    Region **copies = ARENA_ARRAY(sheet->arena, Region *, count + 1);
    for (int i = 0; i < count; i++) copies[i] = geos.GEOSGeom_clone_r(sheet->handle, regions[i]);
    Region *all =
        geos.GEOSGeom_createCollection_r(sheet->handle, GEOS_GEOMETRYCOLLECTION, copies, count);
    Region *joined = own(sheet, geos.GEOSUnaryUnion_r(sheet->handle, all));
    geos.GEOSGeom_destroy_r(sheet->handle, all);
    return joined;
}

static Region *line_through(Sheet *sheet, Polyline line) {
    return own(sheet,
               geos.GEOSGeom_createLineString_r(
                   sheet->handle, geos.GEOSCoordSeq_copyFromBuffer_r(
                                      sheet->handle, (double *)line.items, line.count, 0, 0)));
}

static int winding_around(Polylines lines, Vec2 point) {
    int winding = 0;
    LIST_EACH (line, &lines)
        for (int i = 0, last = line->count - 1; i < line->count; last = i++) {
            Vec2 a = line->items[last] - point, b = line->items[i] - point;
            if ((a[1] > 0) == (b[1] > 0)) continue;
            if ((vec2_cross(a, b) > 0) == (b[1] > 0)) winding += b[1] > 0 ? 1 : -1;
        }
    return winding;
}

static bool is_filled(Sheet *sheet, const Region *cell, Polylines lines, bool is_even_odd) {
    const Region *inner = own(sheet, geos.GEOSPointOnSurface_r(sheet->handle, cell));
    double x = 0, y = 0;
    if (!inner || !geos.GEOSGeomGetX_r(sheet->handle, inner, &x)) return false;
    geos.GEOSGeomGetY_r(sheet->handle, inner, &y);
    int winding = winding_around(lines, (Vec2){x, y});
    return is_even_odd ? winding % 2 != 0 : winding != 0;
}

// The lines cut the plane into cells, and the rule says which of them are filled.
Region *sheet_fill(Sheet *sheet, Polylines lines, bool is_even_odd) {
    Regions borders = {0}, filled = {0};
    LIST_EACH (line, &lines) {
        Polyline ring = {0};
        for (int i = 0; i <= line->count; i++)
            LIST_PUSH(sheet->arena, &ring, line->items[i % line->count]);
        LIST_PUSH(sheet->arena, &borders, line_through(sheet, ring));
    }
    const Region *noded = union_of(sheet, borders.items, borders.count);
    const Region *cells =
        noded ? own(sheet, geos.GEOSPolygonize_r(sheet->handle, &noded, 1)) : NULL;
    for (int i = 0; cells && i < geos.GEOSGetNumGeometries_r(sheet->handle, cells); i++) {
        const Region *cell = geos.GEOSGetGeometryN_r(sheet->handle, cells, i);
        if (is_filled(sheet, cell, lines, is_even_odd)) LIST_PUSH(sheet->arena, &filled, cell);
    }
    return union_of(sheet, filled.items, filled.count);
}

static double dash_period(const Stroke *stroke) {
    double period = 0;
    LIST_EACH (dash, &stroke->dashes) period += *dash;
    return stroke->dashes.count % 2 ? 2 * period : period;
}

static void add_dashes(Sheet *sheet, Polyline line, const Stroke *stroke, Polylines *dashes) {
    double period = dash_period(stroke);
    double left = stroke->dashes.items[0] -
                  (stroke->dash_offset - period * floor(stroke->dash_offset / period));
    int number = 0;
    while (left < 0) left += stroke->dashes.items[++number % stroke->dashes.count];
    Polyline dash = {0};
    LIST_PUSH(sheet->arena, &dash, line.items[0]);
    for (int i = 1; i < line.count; i++) {
        Vec2 from = line.items[i - 1], along = line.items[i] - from;
        double length = vec2_length(along);
        for (; left < length && !sheet->has_failed; sheet->has_failed |= number > MAX_DASHES) {
            Vec2 end = from + along * (left / length);
            LIST_PUSH(sheet->arena, &dash, end);
            if (number % 2 == 0) LIST_PUSH(sheet->arena, dashes, dash);
            dash = (Polyline){0};
            LIST_PUSH(sheet->arena, &dash, end);
            left += stroke->dashes.items[++number % stroke->dashes.count];
        }
        left -= length;
        LIST_PUSH(sheet->arena, &dash, line.items[i]);
    }
    if (number % 2 == 0) LIST_PUSH(sheet->arena, dashes, dash);
}

Region *sheet_stroke(Sheet *sheet, Polylines lines, const Stroke *stroke) {
    static const int caps[] = {GEOSBUF_CAP_ROUND, GEOSBUF_CAP_FLAT, GEOSBUF_CAP_SQUARE};
    static const int joins[] = {GEOSBUF_JOIN_ROUND, GEOSBUF_JOIN_MITRE, GEOSBUF_JOIN_BEVEL};
    if (dash_period(stroke) > 0) {
        Polylines dashes = {0};
        LIST_EACH (line, &lines) add_dashes(sheet, *line, stroke, &dashes);
        lines = dashes;
    }
    Regions strokes = {0};
    LIST_EACH (line, &lines) {
        const Region *path = line_through(sheet, *line);
        if (sheet->has_failed) return NULL;
        LIST_PUSH(sheet->arena, &strokes,
                  own(sheet, geos.GEOSBufferWithStyle_r(sheet->handle, path, stroke->width / 2,
                                                        QUARTER_CIRCLE_PIECES, caps[stroke->cap],
                                                        joins[stroke->join], stroke->mitre_limit)));
    }
    return union_of(sheet, strokes.items, strokes.count);
}

static int move_point(double *x, double *y, void *matrix) {
    Vec2 moved = matrix2_apply(*(Matrix2 *)matrix, (Vec2){*x, *y});
    *x = moved[0], *y = moved[1];
    return 1;
}

Region *sheet_transform(Sheet *sheet, const Region *region, Matrix2 matrix) {
    if (!region) return NULL;
    return own(sheet, geos.GEOSGeom_transformXY_r(sheet->handle, region, move_point, &matrix));
}

static void add_polygons(Sheet *sheet, const Region *region, Regions *polygons) {
    int kind = region ? geos.GEOSGeomTypeId_r(sheet->handle, region) : GEOS_POINT;
    if (kind == GEOS_POLYGON && !geos.GEOSisEmpty_r(sheet->handle, region))
        LIST_PUSH(sheet->arena, polygons, region);
    if (kind != GEOS_MULTIPOLYGON && kind != GEOS_GEOMETRYCOLLECTION) return;
    for (int i = 0; i < geos.GEOSGetNumGeometries_r(sheet->handle, region); i++)
        add_polygons(sheet, geos.GEOSGetGeometryN_r(sheet->handle, region, i), polygons);
}

static bool is_empty(Sheet *sheet, const Region *region) {
    return !region || geos.GEOSisEmpty_r(sheet->handle, region);
}

// Where two regions only touch, their intersection has lines and points, which are no paint.
Region *sheet_clip(Sheet *sheet, const Region *region, const Region *clip) {
    Regions polygons = {0};
    if (!is_empty(sheet, region) && !is_empty(sheet, clip))
        add_polygons(sheet, own(sheet, geos.GEOSIntersection_r(sheet->handle, region, clip)),
                     &polygons);
    return union_of(sheet, polygons.items, polygons.count);
}

static void erase(Sheet *sheet) {
    int count = sheet->paper.count - sheet->erased;
    sheet->erased += count;
    if (count == 0 || sheet->ink.count == 0) return;
    const Region *ink = union_of(sheet, sheet->ink.items, sheet->ink.count);
    const Region *paper = union_of(sheet, sheet->paper.items + sheet->erased - count, count);
    sheet->ink.count = 0;
    if (ink && paper)
        add_polygons(sheet, own(sheet, geos.GEOSDifference_r(sheet->handle, ink, paper)),
                     &sheet->ink);
}

void sheet_paint(Sheet *sheet, const Region *region, bool is_ink) {
    if (is_ink) erase(sheet);
    add_polygons(sheet, region, is_ink ? &sheet->ink : &sheet->paper);
}

static Polyline ring_of(Sheet *sheet, const Region *ring, bool is_outer) {
    const GEOSCoordSequence *sequence = geos.GEOSGeom_getCoordSeq_r(sheet->handle, ring);
    int count = geos.GEOSGetNumCoordinates_r(sheet->handle, ring);
    Polyline line = {ARENA_ARRAY(sheet->arena, Vec2, count), count - 1, count, true};
    geos.GEOSCoordSeq_copyToBuffer_r(sheet->handle, sequence, (double *)line.items, 0, 0);
    char is_counter_clockwise = 0;
    geos.GEOSCoordSeq_isCCW_r(sheet->handle, sequence, &is_counter_clockwise);
    for (int i = 0; i < count / 2 && is_counter_clockwise != is_outer; i++) {
        Vec2 point = line.items[i];
        line.items[i] = line.items[count - 1 - i];
        line.items[count - 1 - i] = point;
    }
    return line;
}

const char *sheet_islands(Sheet *sheet, Matrix2 matrix, Islands *islands) {
    erase(sheet);
    Regions painted = sheet->ink.count ? sheet->ink : sheet->paper, polygons = {0};
    add_polygons(sheet,
                 sheet_transform(sheet, union_of(sheet, painted.items, painted.count), matrix),
                 &polygons);
    if (sheet->has_failed) return "its paths are too tangled, or have too many dashes";
    LIST_EACH (polygon, &polygons) {
        Island island = {0};
        const Region *outer = geos.GEOSGetExteriorRing_r(sheet->handle, *polygon);
        LIST_PUSH(sheet->arena, &island, ring_of(sheet, outer, true));
        for (int i = 0; i < geos.GEOSGetNumInteriorRings_r(sheet->handle, *polygon); i++)
            LIST_PUSH(
                sheet->arena, &island,
                ring_of(sheet, geos.GEOSGetInteriorRingN_r(sheet->handle, *polygon, i), false));
        LIST_PUSH(sheet->arena, islands, island);
    }
    return NULL;
}
