// Qhull finds the hull of points in space.
#include "sampled/hull.h"

#include <libqhull_r/libqhull_r.h>
#include <stdlib.h>

#include "base/list.h"
#include "base/system/dynamic.h"

#define USED_FUNCTIONS(X) X(qh_zero) X(qh_new_qhull) X(qh_freeqhull) X(qh_memfreeshort)
DYNAMIC_LIBRARY(qhull, QHULL_LIBRARY, USED_FUNCTIONS)

static Face face_of(const facetT *facet) {
    Face face;
    for (int k = 0; k < 3; k++)
        face.corners[k] = vec_of_doubles(((const vertexT *)facet->vertices->e[k].p)->point);
    if (facet->toporient ^ qh_ORIENTclock) return face;
    return (Face){{face.corners[1], face.corners[0], face.corners[2]}};
}

const char *hull_faces(Arena *arena, const Vec *points, int count, Faces *faces) {
    const char *problem = qhull_load();
    if (problem) return problem;
    coordT(*numbers)[3] = memory_resize(NULL, (count + 1) * sizeof *numbers);
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) numbers[i][axis] = points[i][axis];
    char *log = NULL, command[] = "qhull Qt Q12 Pp"; // Triangles, even of a wide or thin hull.
    size_t log_size = 0;
    FILE *log_stream = open_memstream(&log, &log_size);
    qhT state;
    qhull.qh_zero(&state, log_stream);
    *faces = (Faces){0};
    if (count >= 4 && !qhull.qh_new_qhull(&state, 3, count, *numbers, 0, command, NULL, log_stream))
        for (const facetT *facet = state.facet_list; facet && facet->next; facet = facet->next)
            LIST_PUSH(arena, faces, face_of(facet));
    int unfreed[2];
    if (count >= 4) qhull.qh_freeqhull(&state, !qh_ALL);
    qhull.qh_memfreeshort(&state, unfreed, unfreed + 1);
    fclose(log_stream);
    free(log);
    free(numbers);
    return faces->count ? NULL : "it has no thickness";
}

static int compare_points(const void *first, const void *second) {
    Vec2 apart = *(const Vec2 *)first - *(const Vec2 *)second;
    double order = apart[0] != 0 ? apart[0] : apart[1];
    return (order > 0) - (order < 0);
}

// Andrew's monotone chain (1979): the lower half from the left, and then the upper half back.
Polyline hull_ring(Arena *arena, const Vec *points, int count) {
    Vec2 *sorted = ARENA_ARRAY(arena, Vec2, count + 1),
         *ring = ARENA_ARRAY(arena, Vec2, 2 * count + 1);
    for (int i = 0; i < count; i++) sorted[i] = (Vec2){points[i][0], points[i][1]};
    qsort(sorted, count, sizeof(Vec2), compare_points);
    int size = 0;
    for (int half = 0; half < 2 && count > 0; half++, size--)
        for (int i = 0, start = size; i < count; i++) {
            Vec2 next = sorted[half ? count - 1 - i : i];
            while (size >= start + 2 &&
                   vec2_cross(ring[size - 1] - ring[size - 2], next - ring[size - 2]) <= 0)
                size--;
            ring[size++] = next;
        }
    return (Polyline){ring, size, size, true};
}

static bool turns_left(Vec a, Vec b, Vec c, Vec normal) {
    return vec_dot(vec_cross(b - a, c - a), normal) > 0;
}

// Whether a corner can be cut off: it is convex, and no other lies in the piece.
static bool is_ear(const Face *ear, const Vec *corners, int count, Vec normal) {
    const Vec *p = ear->corners;
    if (!turns_left(p[0], p[1], p[2], normal)) return false;
    for (const Vec *other = corners; other < corners + count; other++) {
        bool is_within = true;
        for (int k = 0; k < 3; k++)
            is_within &=
                vec_square(*other - p[k]) > 0 && !turns_left(p[(k + 1) % 3], p[k], *other, normal);
        if (is_within) return false;
    }
    return true;
}

// A polygon that crosses itself may have no ear, and then any corner will do.
void polygon_faces(Arena *arena, Vec *corners, int count, Faces *faces) {
    Vec normal = {0};
    for (int i = 2; i < count; i++)
        normal += face_area(&(Face){{corners[0], corners[i - 1], corners[i]}});
    for (int at = 0, tried = 0; count >= 3; at %= count) {
        Face ear = {{corners[(at + count - 1) % count], corners[at], corners[(at + 1) % count]}};
        if (tried++ < count && !is_ear(&ear, corners, count, vec_unit(normal))) {
            at++;
            continue;
        }
        LIST_PUSH(arena, faces, ear);
        memmove(corners + at, corners + at + 1, (--count - at) * sizeof(Vec));
        tried = 0;
    }
}
