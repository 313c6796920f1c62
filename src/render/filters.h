// Filters over the linear light of a picture. A pixel comes out the same in any region that holds
// all the pixels within a filter's reach of it.
#pragma once

#include <stdatomic.h>

#include "base/math/vec.h"
#include "base/pool.h"

typedef struct {
    Vec *pixels; // RGBA, with the colour times the alpha.
    int width, height;
} Plate;

enum { DENOISE_REACH = 64 };

// Takes the noise out of a plate that holds the mean of `sums`, which have all of the layers.
// Once `cancel` is set it ends soon, with a plate of no use; it may be NULL.
void denoise(Plate plate, const Vec *sums, int samples, Pool *pool, const atomic_bool *cancel);

// Spreads this share of each pixel's light far around it, as a lens does.
void bloom(Plate plate, float share, Pool *pool);
