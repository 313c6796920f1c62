// Proxies: a few boxes or balls that hold some surfaces tightly, for rays to be aimed at. They only
// guide the choice of rays, so a poor fit costs noise and never changes what a picture tends to.
#pragma once

#include "base/math/vec.h"
#include "scene/scene.h"

// A small box through which a surface passes.
typedef struct {
    Vec center, arms[3];    // From the centre to the middle of three faces.
    float area, brightness; // Of the surface in it.
} Cell;

typedef struct {
    Cell *cells;
    int count;
    const Instance *mover; // In whose own coordinates the cells lie, or NULL for the world's.
    Vec center, axes[3], half;
    float radius;
    float weight; // The share of rays that is best spent on it, up to a factor.
} Proxy;

enum { MAX_PROXIES = 32 };

typedef struct {
    Proxy items[MAX_PROXIES];
    int count;
} Proxies;

// Given proxies with only their cells, fits them and splits them into at most `most`.
void proxies_fit(Proxies *proxies, int most, bool are_balls);
