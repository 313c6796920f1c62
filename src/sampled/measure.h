// What a shape that holds still is found to be: its triangles, its outline, or how deep it lies.
#pragma once

#include "io/drawing/path.h"
#include "ir/polyhedron/polyhedron.h"
#include "sampled/gauge.h"

// One of the two is filled in, by the shape's width. An outer ring runs counter-clockwise.
typedef struct {
    Faces faces;
    Polylines rings;
    float sunk, raised; // How far it lies within the true surface at most, and how far outside.
} Boundary;

// The surface within a box that holds it, to a tolerance. Returns false if it has too much detail.
bool measure_boundary(const Workshop *workshop, const Gauge *gauge, Box box, double tolerance,
                      Arena *arena, Boundary *boundary);

// The least and the greatest z at which rays from +z meet a solid, of those through a flat pattern.
// `box` holds what the two share. Returns false if no ray meets it.
bool measure_depths(const Gauge *solid, const Gauge *pattern, Box box, float depths[2]);
