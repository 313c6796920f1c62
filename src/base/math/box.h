// Axis-aligned boxes.
#pragma once

#include "base/math/vec.h"

typedef struct {
    float low[3], high[3];
} Box;

static inline Box box_of_nothing(void) {
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void box_add_point(Box *box, Vec point) {
    for (int axis = 0; axis < 3; axis++) {
        if (point[axis] < box->low[axis]) box->low[axis] = point[axis];
        if (point[axis] > box->high[axis]) box->high[axis] = point[axis];
    }
}

static inline void box_add_box(Box *box, const Box *other) {
    for (int i = 0; i < 3; i++) {
        box->low[i] = other->low[i] < box->low[i] ? other->low[i] : box->low[i];
        box->high[i] = other->high[i] > box->high[i] ? other->high[i] : box->high[i];
    }
}

static inline Vec box_size(const Box *box) {
    return vec_load(box->high) - vec_load(box->low);
}
