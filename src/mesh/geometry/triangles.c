// Two triangles cross if an edge of one meets the other. Signs of determinants are worked out in
// doubles, and count as zero within their error bound (Shewchuk, "Adaptive Precision Floating-Point
// Arithmetic and Fast Robust Geometric Predicates", 1997). Most pairs are neighbours on a smooth
// sheet, and are told apart sooner by a line in their projection along an axis.
#include "mesh/geometry/triangles.h"

#include <stdlib.h>

typedef struct {
    double x, y, z;
} Exact;

#define ERROR_BOUND 1e-15
// The cosine between the normals of two neighbours that are as good as folded flat.
#define FOLDED (-0.9999995F)

static int sign_beyond(double value, double magnitude) {
    return (value > ERROR_BOUND * magnitude) - (value < -ERROR_BOUND * magnitude);
}

// Which way a, b and c turn as seen along z.
static int turn(const Exact *a, const Exact *b, const Exact *c) {
    double left = (b->x - a->x) * (c->y - a->y), right = (b->y - a->y) * (c->x - a->x);
    return sign_beyond(left - right, fabs(left) + fabs(right));
}

// On which side of the plane of a, b and c the point d lies.
static int side(const Exact *a, const Exact *b, const Exact *c, const Exact *d) {
    Exact u = {b->x - a->x, b->y - a->y, b->z - a->z}, v = {c->x - a->x, c->y - a->y, c->z - a->z};
    Exact w = {d->x - a->x, d->y - a->y, d->z - a->z};
    double terms[6] = {u.x * v.y * w.z,  -u.x * v.z * w.y, u.y * v.z * w.x,
                       -u.y * v.x * w.z, u.z * v.x * w.y,  -u.z * v.y * w.x};
    double sum = 0, magnitude = 0;
    for (int i = 0; i < 6; i++) sum += terms[i], magnitude += fabs(terms[i]);
    return sign_beyond(sum, magnitude);
}

// Turns the axes so that z is the one along which a triangle shows most.
static void load(const Patch *patch, int first, int along, Exact points[3]) {
    for (int i = 0; i < 3; i++) {
        const Vec *position = &patch->vertices[patch->corners[first + i]].position;
        points[i] =
            (Exact){(*position)[(along + 1) % 3], (*position)[(along + 2) % 3], (*position)[along]};
    }
}

static int main_axis(Vec normal) {
    int axis = fabsf(normal[0]) > fabsf(normal[1]) ? 0 : 1;
    return fabsf(normal[2]) > fabsf(normal[axis]) ? 2 : axis;
}

// Whether, as seen along z, the line of one of a's edges has all of b's own vertices beyond it, and
// the shared ones on it.
static bool has_separating_edge(const Exact a[3], const Exact b[3], const int shared[3]) {
    int inward = turn(&a[0], &a[1], &a[2]);
    for (int from = 0; inward && from < 3; from++) {
        int to = from == 2 ? 0 : from + 1, opposite = 3 - from - to;
        bool separates = shared[0] != opposite && shared[1] != opposite && shared[2] != opposite;
        for (int i = 0; separates && i < 3; i++)
            separates = shared[i] >= 0 || turn(&a[from], &a[to], &b[i]) == -inward;
        if (separates) return true;
    }
    return false;
}

// The triangle must be loaded along its own main axis.
static bool edge_meets(const Exact *p, const Exact *q, const Exact t[3]) {
    int from = side(&t[0], &t[1], &t[2], p), to = side(&t[0], &t[1], &t[2], q);
    if (from * to > 0) return false;
    if (from || to) {
        int a = side(p, q, &t[0], &t[1]), b = side(p, q, &t[1], &t[2]),
            c = side(p, q, &t[2], &t[0]);
        return a * b >= 0 && b * c >= 0 && c * a >= 0;
    }
    int outward = -turn(&t[0], &t[1], &t[2]);
    for (int i = 0; outward && i < 3; i++)
        if (turn(&t[i], &t[(i + 1) % 3], p) == outward &&
            turn(&t[i], &t[(i + 1) % 3], q) == outward)
            return false;
    return abs(turn(p, q, &t[0]) + turn(p, q, &t[1]) + turn(p, q, &t[2])) < 3;
}

// Whether an edge of b that has no shared vertex meets a.
static bool has_meeting_edge(const Exact a[3], const Exact b[3], const int shared[3]) {
    for (int i = 0; i < 3; i++)
        if (shared[i] < 0 && shared[(i + 1) % 3] < 0 && edge_meets(&b[i], &b[(i + 1) % 3], a))
            return true;
    return false;
}

static bool has_area(const Patch *patch, int first) {
    Exact a[3];
    for (int axis = 0; axis < 3; axis++) {
        load(patch, first, axis, a);
        if (turn(&a[0], &a[1], &a[2])) return true;
    }
    return false;
}

// Whether a plane across the line between the centres parts them, by more than rounding.
static bool lie_apart(const Patch *patch, int first, int second) {
    Vec origin = patch_position(patch, first), a[3], b[3], way = {0}, span = {0};
    for (int i = 0; i < 3; i++) {
        a[i] = patch_position(patch, first + i) - origin;
        b[i] = patch_position(patch, second + i) - origin;
        way += b[i] - a[i];
        span += a[i] * a[i] + b[i] * b[i];
    }
    float end = 0, start = INFINITY;
    for (int i = 0; i < 3; i++) {
        float own = vec_dot(a[i], way), other = vec_dot(b[i], way);
        end = own > end ? own : end;
        start = other < start ? other : start;
    }
    return start - end > 1e-5F * (span[0] + span[1] + span[2]);
}

bool triangles_cross(const Patch *patch, int first, int second) {
    if (first == second) return !has_area(patch, first);
    if (lie_apart(patch, first, second)) return false;
    // For each vertex of one triangle, its place in the other or -1.
    int in_first[3] = {-1, -1, -1}, in_second[3] = {-1, -1, -1}, shared_count = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (patch->corners[first + i] == patch->corners[second + j])
                in_second[i] = j, in_first[j] = i, shared_count++;
    Exact a[3], b[3];
    int axis = main_axis(patch_area(patch, first));
    load(patch, first, axis, a);
    load(patch, second, axis, b);
    if (has_separating_edge(a, b, in_first) || has_separating_edge(b, a, in_second)) return false;
    if (shared_count >= 2)
        return vec_dot(patch_normal(patch, first), patch_normal(patch, second)) < FOLDED ||
               !side(&a[0], &a[1], &a[2],
                     &b[in_first[0] < 0   ? 0
                        : in_first[1] < 0 ? 1
                                          : 2]);
    if (has_meeting_edge(a, b, in_first)) return true;
    axis = main_axis(patch_area(patch, second));
    load(patch, first, axis, a);
    load(patch, second, axis, b);
    return has_meeting_edge(b, a, in_second);
}

static float within_unit(float share) {
    return share > 0 ? fminf(share, 1) : 0;
}

static Vec nearest_on_edge(Vec from, Vec to, Vec point) {
    return from +
           (to - from) * within_unit(vec_dot(point - from, to - from) / vec_square(to - from));
}

Vec triangle_nearest_point(const Vec corners[3], Vec point) {
    Vec normal = vec_unit(vec_cross(corners[1] - corners[0], corners[2] - corners[0]));
    Vec best = point - normal * vec_dot(point - corners[0], normal);
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec from = corners[i], to = corners[(i + 1) % 3];
        if (vec_dot(vec_cross(to - from, point - from), normal) > 0) continue;
        Vec nearest = nearest_on_edge(from, to, point);
        if (vec_square(nearest - point) < least)
            least = vec_square(nearest - point), best = nearest;
    }
    return best;
}

static void keep_nearer(Vec a, Vec b, Vec nearest[2]) {
    if (vec_square(a - b) < vec_square(nearest[0] - nearest[1])) nearest[0] = a, nearest[1] = b;
}

// The point of an edge that is nearest to a triangle's plane.
static Vec piercing(Vec from, Vec to, const Vec corners[3]) {
    Vec normal = vec_unit(vec_cross(corners[1] - corners[0], corners[2] - corners[0]));
    return from + (to - from) *
                      within_unit(vec_dot(corners[0] - from, normal) / vec_dot(to - from, normal));
}

// The pair has a vertex in it, joins two edges, or is where an edge goes through a triangle.
float triangles_nearest_points(const Vec first[3], const Vec second[3], Vec nearest[2]) {
    nearest[0] = first[0], nearest[1] = second[0];
    for (int i = 0; i < 3; i++) {
        Vec through = piercing(first[i], first[(i + 1) % 3], second);
        keep_nearer(through, triangle_nearest_point(second, through), nearest);
        through = piercing(second[i], second[(i + 1) % 3], first);
        keep_nearer(triangle_nearest_point(first, through), through, nearest);
        keep_nearer(first[i], triangle_nearest_point(second, first[i]), nearest);
        keep_nearer(triangle_nearest_point(first, second[i]), second[i], nearest);
        for (int j = 0; j < 3; j++) {
            Vec run = first[(i + 1) % 3] - first[i], other = second[(j + 1) % 3] - second[j];
            Vec across = vec_cross(other, vec_unit(vec_cross(run, other)));
            Vec point = first[i] + run * within_unit(vec_dot(second[j] - first[i], across) /
                                                     vec_dot(run, across));
            keep_nearer(point, nearest_on_edge(second[j], second[(j + 1) % 3], point), nearest);
        }
    }
    return vec_length(nearest[0] - nearest[1]);
}
