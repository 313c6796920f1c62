// Points and directions. The compiler's vector type gives them the arithmetic operators; the fourth
// element is always 0.
#pragma once

#include <math.h>

typedef float Vec __attribute__((vector_size(16), aligned(4)));

static inline Vec vec_load(const float xyz[3]) {
    return (Vec){xyz[0], xyz[1], xyz[2]};
}

static inline Vec vec_of_doubles(const double xyz[3]) {
    return (Vec){(float)xyz[0], (float)xyz[1], (float)xyz[2]};
}

static inline void vec_store(Vec a, float xyz[3]) {
    for (int axis = 0; axis < 3; axis++) xyz[axis] = a[axis];
}

static inline float vec_dot(Vec a, Vec b) {
    Vec product = a * b;
    return product[0] + product[1] + product[2];
}

static inline float vec_square(Vec a) {
    return vec_dot(a, a);
}

static inline float vec_length(Vec a) {
    return sqrtf(vec_square(a));
}

static inline Vec vec_cross(Vec a, Vec b) {
    Vec turned = a * (Vec){b[1], b[2], b[0], b[3]} - b * (Vec){a[1], a[2], a[0], a[3]};
    return (Vec){turned[1], turned[2], turned[0], turned[3]};
}

// The length, safe from overflow and underflow.
static inline double vec_wide_length(Vec a) {
    return sqrt((double)a[0] * a[0] + (double)a[1] * a[1] + (double)a[2] * a[2]);
}

// The zero vector for one that has no direction.
static inline Vec vec_unit(Vec a) {
    float scale = (float)(1 / vec_wide_length(a));
    return isnormal(scale) ? a * scale : (Vec){0};
}

static inline float vec_greatest(Vec a) {
    return fmaxf(fmaxf(a[0], a[1]), a[2]);
}
