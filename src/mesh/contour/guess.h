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

Guess guess_from(const Vertex *vertices, const int *sources, Rank rank);

// Picks the three planes that differ most. Returns false if they make no corner.
bool corner_choose_planes(const Plane *planes, int count, int chosen[3]);

// Puts each guess where its planes meet, and tells whether the surface has a corner there.
const bool *corners_confirm(const Sampler *sampler, Guess *guesses, int count);

// On curved faces, the tangent planes right beside a feature place it better than the first ones.
void guesses_polish(const Sampler *sampler, Guess *guesses, int count);
