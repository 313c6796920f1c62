// SVG's path data, as straight pieces.
#pragma once

#include <stdbool.h>

#include "base/list.h"

typedef double Vec2 __attribute__((vector_size(16), aligned(8)));

typedef struct {
    Vec2 *items;
    int count, capacity;
    bool is_closed;
} Polyline;

typedef LIST(Polyline) Polylines;

enum { DRAWING_MAX_POINTS = 1 << 21 };

// Adds the subpaths of `data`. Returns NULL, or what is wrong and where.
const char *path_parse(Arena *arena, const char *data, Polylines *lines);

static inline double vec2_dot(Vec2 a, Vec2 b) {
    return a[0] * b[0] + a[1] * b[1];
}

static inline double vec2_cross(Vec2 a, Vec2 b) {
    return a[0] * b[1] - a[1] * b[0];
}

static inline double vec2_length(Vec2 a) {
    return __builtin_sqrt(vec2_dot(a, a));
}
