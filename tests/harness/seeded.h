// A small generator of seeded numbers, so that a failing case can be run again.
#pragma once

#include <stdint.h>

static inline double seeded_between(uint64_t *state, double low, double high) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}

static inline int seeded_below(uint64_t *state, int limit) {
    return (int)seeded_between(state, 0, limit);
}
