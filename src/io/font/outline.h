// Flat shapes bounded by Bézier curves, about one unit in size.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

// A Bézier curve of two to four points.
typedef struct {
    double points[4][2];
    int count;
} Curve;

// A closed run of curves.
typedef LIST(Curve) Contour;

// Ink lies wherever the contours wind around a point other than zero times.
typedef struct {
    LIST(Contour) contours;
    uint64_t key; // The same for the same glyphs of the same file.
} Outline;

// Adds a copy of another outline's contours, moved by `shift`.
void outline_add(Arena *arena, Outline *outline, const Outline *other, const double shift[2]);

// Whether their curves cross or touch, once `b` is moved by `shift`.
bool outlines_touch(const Outline *a, const Outline *b, const double shift[2]);

// The same ink with no curve inside it, so that the distance to the curves is that to its edge.
// The contours run counter-clockwise around ink, and clockwise around a hole.
Outline outline_remove_overlaps(Arena *arena, const Outline *outline);
