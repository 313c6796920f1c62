// A shape's distance at many points at once, while its script still compiles.
#pragma once

#include <stdatomic.h>

#include "cpu/field.h"
#include "scene/shapes/shape.h"

// What the files of this folder work with: one for each compilation.
typedef struct {
    SceneBuilder *builder;
    Cpu cpu;
    const atomic_bool *cancel; // Once it is set, measuring finds nothing. May be NULL.
} Workshop;

typedef struct {
    Field *field; // NULL for a shape that moves, or that depends on a point or on a repeat's cell.
    Pool *pool;
    int width;
} Gauge;

// The params have their present values.
Gauge gauge_open(const Workshop *workshop, const Shape *shape);
void gauge_close(Gauge *gauge);

typedef struct {
    Vec gradient;
    float value;
} Reading;

// The results are in the arena. A gradient is taken over `step`, or as near to it as floats allow.
float *gauge_values(const Gauge *gauge, Arena *arena, const Vec *points, int count);
Reading *gauge_readings(const Gauge *gauge, Arena *arena, const Vec *points, int count, float step);

// The shape's box at present.
Box gauge_box(const Workshop *workshop, const Shape *shape);

// Point number `index` of a sequence that covers a box evenly.
Vec box_scatter(const Box *box, int index);

// Boxes of shapes of this width. A flat one's stays at z = 0.
Box box_grown(Box box, float by, int width);
Box box_overlap(const Box *a, const Box *b);

// Whether it holds a point, and has an end on every side.
bool box_is_finite(const Box *box);
