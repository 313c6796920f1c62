// What the searches for creases and for corners share.
#pragma once

#include "mesh/contour/feature.h"

typedef struct {
    Vec position, normal;
} Plane;

// A feature before the field has confirmed it. A crease's third plane is its face.
typedef struct {
    Vertex vertex;
    Plane planes[3];
    float reach; // The length of the segment or the spread of the corner's sources.
} Guess;

// The planes meet at `origin + result / *weight`.
Vec planes_meet(const Plane planes[3], Vec origin, float *weight);

Guess guess_from(const Vertices *vertices, const int *sources, Rank rank);

// On curved faces, the tangent planes right beside a feature place it better than the first ones.
void guesses_polish(const Sampler *sampler, Guess *guesses, int count);
