// SVG's path data, as straight pieces.
#pragma once

#include <stdbool.h>

#include "base/list.h"

typedef double Point2 __attribute__((vector_size(16), aligned(8)));

typedef struct {
    Point2 *items;
    int count, capacity;
    bool is_closed;
} Polyline;

typedef LIST(Polyline) Polylines;

enum { DRAWING_MAX_POINTS = 1 << 21 };

// Adds the subpaths of `data`. Returns NULL, or what is wrong and where.
const char *path_parse(Arena *arena, const char *data, Polylines *lines);

static inline double point2_dot(Point2 a, Point2 b) {
    return a[0] * b[0] + a[1] * b[1];
}

static inline double point2_cross(Point2 a, Point2 b) {
    return a[0] * b[1] - a[1] * b[0];
}

static inline double point2_length(Point2 a) {
    return __builtin_sqrt(point2_dot(a, a));
}
