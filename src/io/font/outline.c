// Overlaps are removed in three steps. Each curve is cut wherever another meets it. A piece is kept
// if it has ink on just one side. The pieces are then linked end to end. All of that is decided on
// one set of fine polylines, so the answers agree with each other even where curves coincide.
#include "io/font/outline.h"

#include <math.h>
#include <stdlib.h>

enum { CURVE_SEGMENTS = 32 };

// Points this close are the same, and the ink is tested that far to each side of a piece.
static const double same_place = 1e-9, beside = 1e-7, shortest_piece = 1e-6;

typedef double Point __attribute__((vector_size(16), aligned(8)));

// A curve as a polyline. A place on it is a number from 0 to `count`.
typedef struct {
    const Curve *curve;
    Point *points, low, high;
    int count;
    LIST(double) cuts;
} Edge;

typedef LIST(Edge *) EdgeList;

// Each unit of x has a list of the edges that reach into it, which keeps a long word's cost linear.
typedef struct {
    Arena *arena;
    LIST(Edge) edges;
    EdgeList *columns;
    double left;
    int column_count;
} Edges;

typedef struct {
    Curve curve;
    bool is_used;
} Piece;

typedef LIST(Piece) Pieces;

static double cross(Point a, Point b) {
    return a[0] * b[1] - a[1] * b[0];
}

static double dot(Point a, Point b) {
    return a[0] * b[0] + a[1] * b[1];
}

static Point point_of(const Curve *curve, int index) {
    return (Point){curve->points[index][0], curve->points[index][1]};
}

// De Casteljau's algorithm, taking `first` for so many rounds and `second` for the rest.
static Point blossom(const Curve *curve, double first, int rounds, double second) {
    Point points[4] = {0};
    for (int i = 0; i < curve->count; i++) points[i] = point_of(curve, i);
    for (int round = 0; round < curve->count - 1; round++) {
        double t = round < rounds ? first : second;
        for (int i = 0; i < curve->count - 1 - round; i++)
            points[i] = points[i] * (1 - t) + points[i + 1] * t;
    }
    return points[0];
}

static Curve curve_between(const Curve *curve, double from, double to) {
    Curve part = {.count = curve->count};
    for (int i = 0; i < curve->count; i++) {
        Point point = blossom(curve, to, i, from);
        memcpy(part.points[i], &point, sizeof point);
    }
    return part;
}

void outline_add(Arena *arena, Outline *outline, const Outline *other, const double shift[2]) {
    LIST_EACH (contour, &other->contours) {
        Contour copy = {arena_copy(arena, contour->items, contour->count * sizeof(Curve)),
                        contour->count, contour->count};
        LIST_EACH (curve, &copy)
            for (int i = 0; i < 2 * curve->count; i++) curve->points[i / 2][i % 2] += shift[i % 2];
        LIST_PUSH(arena, &outline->contours, copy);
    }
}

static Edge flatten(Arena *arena, const Curve *curve) {
    Edge edge = {curve, .low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY},
                 .count = curve->count == 2 ? 1 : CURVE_SEGMENTS};
    edge.points = ARENA_ARRAY(arena, Point, edge.count + 1);
    for (int i = 0; i <= edge.count; i++) {
        edge.points[i] = blossom(curve, 0, 0, (double)i / edge.count);
        for (int axis = 0; axis < 2; axis++) {
            edge.low[axis] = fmin(edge.low[axis], edge.points[i][axis] - 2 * beside);
            edge.high[axis] = fmax(edge.high[axis], edge.points[i][axis] + 2 * beside);
        }
    }
    return edge;
}

static int column_at(const Edges *edges, double x) {
    return (int)fmin(fmax(x - edges->left, 0), edges->column_count - 1);
}

static Edges edges_of(Arena *arena, const Outline *outline) {
    Edges edges = {arena, .left = INFINITY};
    double right = -INFINITY;
    LIST_EACH (contour, &outline->contours) {
        LIST_EACH (curve, contour) {
            Edge edge = flatten(arena, curve);
            edges.left = fmin(edges.left, edge.low[0]);
            right = fmax(right, edge.high[0]);
            LIST_PUSH(arena, &edges.edges, edge);
        }
    }
    edges.column_count = 1 + (int)fmin(fmax(right - edges.left, 0), edges.edges.count);
    edges.columns = ARENA_ARRAY(arena, EdgeList, edges.column_count);
    LIST_EACH (edge, &edges.edges)
        for (int i = column_at(&edges, edge->low[0]); i <= column_at(&edges, edge->high[0]); i++)
            LIST_PUSH(arena, &edges.columns[i], edge);
    return edges;
}

// Whether the point is within `reach` of a segment. `*share` is where along it.
static bool is_near_segment(Point point, const Point *ends, double reach, double *share) {
    Point along = ends[1] - ends[0];
    *share = fmin(fmax(dot(point - ends[0], along) / dot(along, along), 0), 1);
    Point off = point - ends[0] - along * *share;
    return dot(off, off) <= reach * reach;
}

// Cuts segment `i` of an edge where another segment crosses it, or ends on it.
static void cut_segment(Arena *arena, Edge *edge, int i, const Point *other) {
    const Point *ends = edge->points + i;
    double share;
    for (int k = 0; k < 2; k++)
        if (is_near_segment(other[k], ends, same_place, &share))
            LIST_PUSH(arena, &edge->cuts, i + share);
    Point along = ends[1] - ends[0], across = other[1] - other[0], gap = other[0] - ends[0];
    double area = cross(along, across), other_share = cross(gap, along) / area;
    share = cross(gap, across) / area;
    if (fabs(area) > same_place * same_place && share >= 0 && share <= 1 && other_share >= 0 &&
        other_share <= 1)
        LIST_PUSH(arena, &edge->cuts, i + share);
}

static bool is_beyond(const Edge *edge, Point a, Point b) {
    for (int axis = 0; axis < 2; axis++)
        if ((a[axis] < edge->low[axis] && b[axis] < edge->low[axis]) ||
            (a[axis] > edge->high[axis] && b[axis] > edge->high[axis]))
            return true;
    return false;
}

static void cut_edge(Arena *arena, Edge *edge, const Edge *other) {
    if (other == edge || is_beyond(edge, other->low, other->high)) return;
    for (int i = 0; i < edge->count; i++) {
        if (is_beyond(other, edge->points[i], edge->points[i + 1])) continue;
        for (int k = 0; k < other->count; k++)
            if (!is_beyond(edge, other->points[k], other->points[k + 1]))
                cut_segment(arena, edge, i, other->points + k);
    }
}

bool outlines_touch(const Outline *a, const Outline *b, const double shift[2]) {
    Arena *arena = arena_new();
    Outline moved = {0};
    outline_add(arena, &moved, b, shift);
    Edges first = edges_of(arena, a), second = edges_of(arena, &moved);
    bool touches = false;
    LIST_EACH (edge, &first.edges) {
        LIST_EACH (other, &second.edges) {
            cut_edge(arena, edge, other);
            cut_edge(arena, other, edge);
            touches |= edge->cuts.count + other->cuts.count > 0;
        }
    }
    arena_free(arena);
    return touches;
}

// Counts the crossings of a ray that goes up from the point.
static bool has_ink(const Edges *edges, Point point) {
    int winding = 0;
    LIST_EACH (item, &edges->columns[column_at(edges, point[0])]) {
        const Edge *edge = *item;
        if (point[0] < edge->low[0] || point[0] > edge->high[0]) continue;
        for (const Point *ends = edge->points; ends < edge->points + edge->count; ends++) {
            int way = (ends[0][0] > point[0]) - (ends[1][0] > point[0]);
            if (way * cross(ends[1] - ends[0], point - ends[0]) > 0) winding += way;
        }
    }
    return winding != 0;
}

// Of several edges in one place, the first stands for them all.
static bool lies_on_earlier(const Edges *edges, const Edge *edge, Point point) {
    double share;
    LIST_EACH (other, &edges->columns[column_at(edges, point[0])])
        for (int i = 0; *other < edge && !is_beyond(*other, point, point) && i < (*other)->count;
             i++)
            if (is_near_segment(point, (*other)->points + i, beside, &share)) return true;
    return false;
}

// 1 if there is ink on the left of this place alone, -1 for the right, and otherwise 0.
static int side_with_ink(const Edges *edges, const Edge *edge, double place) {
    int index = (int)place;
    Point along = edge->points[index + 1] - edge->points[index];
    Point point = edge->points[index] + along * (place - index);
    if (dot(along, along) == 0 || lies_on_earlier(edges, edge, point)) return 0;
    Point left = (Point){-along[1], along[0]} * (beside / sqrt(dot(along, along)));
    return has_ink(edges, point + left) - has_ink(edges, point - left);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_piece(Arena *arena, Pieces *pieces, const Edge *edge, double from, double to,
                      int side) {
    if (side == 0) return;
    Curve curve = curve_between(edge->curve, (side > 0 ? from : to) / edge->count,
                                (side > 0 ? to : from) / edge->count);
    LIST_PUSH(arena, pieces, (Piece){curve});
}

// Returns whether the whole edge is kept as it is.
static bool keep_pieces(Edges *edges, Edge *edge, Pieces *pieces) {
    for (int i = column_at(edges, edge->low[0]); i <= column_at(edges, edge->high[0]); i++)
        LIST_EACH (other, &edges->columns[i]) cut_edge(edges->arena, edge, *other);
    LIST_PUSH(edges->arena, &edge->cuts, edge->count);
    qsort(edge->cuts.items, (size_t)edge->cuts.count, sizeof(double), by_value);
    Point size = edge->high - edge->low;
    double shortest = shortest_piece * edge->count / (size[0] + size[1]), start = 0, last = 0;
    int side = 0;
    LIST_EACH (cut, &edge->cuts) {
        if (*cut - last < shortest) continue;
        // Off centre, since a neighbour's corner is likely to lie right at the middle.
        int next = side_with_ink(edges, edge, last + 0.47 * (*cut - last));
        if (next != side && last > 0) {
            add_piece(edges->arena, pieces, edge, start, last, side);
            start = last;
        }
        side = next;
        last = *cut;
    }
    add_piece(edges->arena, pieces, edge, start, edge->count, side);
    return last == 0 || (start == 0 && side > 0);
}

static int by_start(const void *a, const void *b) {
    return by_value(((const Piece *)a)->curve.points[0], ((const Piece *)b)->curve.points[0]);
}

// The unused piece that starts nearest to the point, if its distance squared is below `best`.
static Piece *nearest_piece(const Pieces *pieces, Point point, double best) {
    int low = 0;
    for (int high = pieces->count; low < high;) {
        int middle = (low + high) / 2;
        if (pieces->items[middle].curve.points[0][0] < point[0])
            low = middle + 1;
        else
            high = middle;
    }
    Piece *nearest = NULL;
    for (int way = -1; way <= 1; way += 2) {
        for (int i = way < 0 ? low - 1 : low; i >= 0 && i < pieces->count; i += way) {
            Point off = point_of(&pieces->items[i].curve, 0) - point;
            if (off[0] * off[0] >= best) break;
            if (pieces->items[i].is_used || dot(off, off) >= best) continue;
            best = dot(off, off);
            nearest = &pieces->items[i];
        }
    }
    return nearest;
}

// A line that goes straight on from another only lengthens it.
static void add_curve(Arena *arena, Contour *contour, const Curve *curve) {
    Curve *last = contour->count ? &contour->items[contour->count - 1] : NULL;
    if (last && last->count == 2 && curve->count == 2 &&
        is_near_segment(point_of(curve, 0), (Point[]){point_of(last, 0), point_of(curve, 1)},
                        same_place, &(double){0}))
        memcpy(last->points[1], curve->points[1], sizeof(Point));
    else
        LIST_PUSH(arena, contour, *curve);
}

// Each curve is made to end just where the next starts, so that no ray can slip between them.
static Contour link_pieces(Arena *arena, const Pieces *pieces, Piece *first) {
    Contour contour = {0};
    for (Piece *piece = first, *next; piece; piece = next) {
        piece->is_used = true;
        Curve curve = piece->curve;
        Point end = point_of(&curve, curve.count - 1), gap = point_of(&first->curve, 0) - end;
        next = nearest_piece(pieces, end, dot(gap, gap));
        memcpy(curve.points[curve.count - 1], (next ? next : first)->curve.points[0], sizeof end);
        gap = point_of(&curve, curve.count - 1) - point_of(&curve, 0);
        if (dot(gap, gap) > 0 || curve.count == 4) add_curve(arena, &contour, &curve);
    }
    return contour;
}

Outline outline_remove_overlaps(Arena *arena, const Outline *outline) {
    Edges edges = edges_of(arena_new(), outline);
    Pieces pieces = {0};
    bool is_clean = true;
    LIST_EACH (edge, &edges.edges) is_clean &= keep_pieces(&edges, edge, &pieces);
    Outline result = is_clean ? *outline : (Outline){.key = outline->key};
    if (!is_clean && pieces.count > 0) {
        qsort(pieces.items, (size_t)pieces.count, sizeof(Piece), by_start);
        LIST_EACH (piece, &pieces) {
            Contour contour = piece->is_used ? (Contour){0} : link_pieces(arena, &pieces, piece);
            if (contour.count > 0) LIST_PUSH(arena, &result.contours, contour);
        }
    }
    arena_free(edges.arena);
    return result;
}
