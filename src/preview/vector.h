// The little vector arithmetic that moving a camera takes.
#pragma once

#include <math.h>

typedef struct {
    double x, y, z;
} Vector;

static inline Vector vector_of(const double values[3]) {
    return (Vector){values[0], values[1], values[2]};
}

static inline Vector vector_scale(Vector a, double factor) {
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

// a + b * factor
static inline Vector vector_step(Vector a, Vector b, double factor) {
    return (Vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline Vector vector_between(Vector from, Vector to) {
    return vector_step(to, from, -1);
}

static inline double vector_dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_length(Vector a) {
    return sqrt(vector_dot(a, a));
}

// A vector of no length stays as it is.
static inline Vector vector_unit(Vector a) {
    double length = vector_length(a);
    return length > 0 ? vector_scale(a, 1 / length) : a;
}
