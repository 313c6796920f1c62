// Boxes around points.
#pragma once

#include "mesh/vec.h"
#include "scene/frame.h"

static inline Box box_of_nothing(void) {
    return (Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void box_add_point(Box *box, Vec point) {
    for (int axis = 0; axis < 3; axis++) {
        if (point[axis] < box->low[axis]) box->low[axis] = point[axis];
        if (point[axis] > box->high[axis]) box->high[axis] = point[axis];
    }
}

static inline Vec box_size(const Box *box) {
    return vec_load(box->high) - vec_load(box->low);
}
