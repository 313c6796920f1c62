// A flat shape is meshed as a wall that stands on the plane z = 0, and its outline is that wall's
// lower rim. The polygons are then simplified between their corners (Douglas and Peucker, 1973).
#include "mesh/outline/outline.h"

// However small a curve, a chord sags by at most this share of its length: 24 make a circle.
#define MAX_SAG_SHARE 0.04

double polygon_area(const Polygon *polygon) {
    double sum = 0;
    const Point2 *first = polygon->items;
    for (const Point2 *point = first + 1; point + 1 < first + polygon->count; point++)
        sum += (point[0].x - first->x) * (point[1].y - first->y) -
               (point[1].x - first->x) * (point[0].y - first->y);
    return sum / 2;
}

static double distance_to_chord(Point2 from, Point2 to, Point2 point) {
    double x = to.x - from.x, y = to.y - from.y, u = point.x - from.x, v = point.y - from.y;
    double share = fmin(fmax((u * x + v * y) / (x * x + y * y), 0), 1);
    return hypot(u - share * x, v - share * y);
}

typedef struct {
    const Knot *knots;
    int count;
    const Grid *grid;
    bool *is_kept;
} Ring;

// Indices go on past the end. A corner is kept as soon as it is off the chord at all.
static void keep_between(const Ring *ring, int first, int last) {
    while (last - first > 1) {
        Point2 from = ring->knots[first % ring->count].at, to = ring->knots[last % ring->count].at;
        double least = ring->grid->thinnest / 2;
        double limit = fmax(MAX_SAG_SHARE * hypot(to.x - from.x, to.y - from.y), least);
        double farthest[2] = {0, least};
        int best[2] = {-1, -1};
        bool must_split = false;
        for (int i = first + 1; i < last; i++) {
            const Knot *knot = &ring->knots[i % ring->count];
            double distance = distance_to_chord(from, to, knot->at);
            must_split |= distance > fmin(knot->tolerance, limit);
            if (distance > farthest[knot->is_corner])
                farthest[knot->is_corner] = distance, best[knot->is_corner] = i;
        }
        if (best[1] < 0 && !must_split) return;
        int middle = best[1] >= 0 ? best[1] : best[0];
        if (middle < 0) return;
        ring->is_kept[middle % ring->count] = true;
        keep_between(ring, first, middle);
        first = middle;
    }
}

// The start is an extreme point, and a corner if there is one, so that it is a point worth keeping.
static int choose_start(const Knot *knots, int count) {
    int best = 0;
    for (int i = 1; i < count; i++) {
        double gain = knots[i].at.x - knots[best].at.x + 0.618 * (knots[i].at.y - knots[best].at.y);
        if (knots[i].is_corner != knots[best].is_corner ? knots[i].is_corner : gain > 0) best = i;
    }
    return best;
}

void outline_add_polygon(Outline *outline, const Knot *knots, int count, const Grid *grid,
                         Arena *arena) {
    Ring ring = {knots, count, grid, ARENA_ARRAY(arena, bool, count)};
    int start = choose_start(knots, count);
    ring.is_kept[start] = true;
    keep_between(&ring, start, start + count);
    Polygon polygon = {0};
    double step = grid_decimal_step(grid), scale = grid->unit / step, perimeter = 0;
    for (int i = 0; i < count; i++) {
        if (!ring.is_kept[i]) continue;
        Point2 point = {rint(knots[i].at.x * scale) * step + 0.0,
                        rint(knots[i].at.y * scale) * step + 0.0};
        const Point2 *last = polygon.count ? &polygon.items[polygon.count - 1] : NULL;
        double length = last ? hypot(point.x - last->x, point.y - last->y) : 0;
        if (!last || length > 0) LIST_PUSH(arena, &polygon, point);
        perimeter += length;
    }
    if (perimeter > grid->cell * grid->unit &&
        fabs(polygon_area(&polygon)) > perimeter * grid->thinnest * grid->unit / 8)
        LIST_PUSH(arena, outline, polygon);
}

// Seen from outside, a triangle above the plane runs along the rim with the solid to its left.
Outline outline_of_patch(const Patch *patch, const Grid *grid, Arena *arena) {
    int *next = ARENA_ARRAY(arena, int, patch->vertex_count);
    for (int i = 0; i < patch->vertex_count; i++) next[i] = NO_VERTEX;
    for (int corner = 0; corner < patch->corner_count; corner++) {
        int from = patch->corners[corner], to = patch->corners[corner_next(corner)];
        if (patch_is_on_seam(patch, from) && patch_is_on_seam(patch, to)) next[from] = to;
    }
    Outline outline = {0};
    LIST(Knot) knots = {0};
    for (int start = 0; start < patch->vertex_count; start++) {
        knots.count = 0;
        for (int at = start, following; (following = next[at]) != NO_VERTEX;
             next[at] = NO_VERTEX, at = following) {
            const Vertex *vertex = &patch->vertices[at];
            LIST_PUSH(arena, &knots,
                      (Knot){{vertex->position[0], vertex->position[1]},
                             vertex->tolerance / 2,
                             vertex->rank != RANK_SMOOTH});
        }
        if (knots.count >= 3) outline_add_polygon(&outline, knots.items, knots.count, grid, arena);
    }
    return outline;
}
