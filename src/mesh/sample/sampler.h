// What one thread needs to ask the field about positions on a grid.
#pragma once

#include "cpu/field.h"
#include "mesh/sample/grid.h"

typedef struct {
    const Grid *grid;
    FieldWorker *worker;
    const Tape *tape; // It must hold wherever the thread samples now.
    Arena *scratch;   // Each job leaves it as it was found.
    Arena *kept;      // For results that outlast the job.
} Sampler;

// The field near a point, to first order.
typedef struct {
    Vec normal; // Zero where the field is level, or no number.
    float value;
    float slope;    // The rise over one cell.
    bool is_smooth; // The field neither jumps nor turns sharply here, so the normal can be trusted.
} Tangent;

void sampler_values(const Sampler *sampler, const Vec *positions, int count, float *values);

// How far a tangent looks to each side, in cells. A longer step blurs sharp edges and a shorter one
// drowns in rounding; this one makes the two errors alike.
static inline float sampler_step(const Grid *grid) {
    return 2 * sqrtf(grid->grain);
}

// The result is in the scratch arena.
Tangent *sampler_tangents(const Sampler *sampler, const Vec *positions, int count);

// After `field_ranges` on `tape`: the best tape for one of its boxes.
const Tape *sampler_shorten(const Sampler *sampler, const Tape *tape, int box, Arena *arena);
