// The vectors of a batch that have a lane to do with one part. They go whole into the part slots,
// so nothing is moved lane by lane.
#pragma once

#include "cpu/vector/tracer.h"

typedef struct {
    Tracer *tracer;
    const Part *part;
    const float *row;
    int count;
    int from[VECTORS];   // Where each came from.
    Mask lanes[VECTORS]; // Which of its lanes matter.
} Gathering;

static inline void gather_begin(Gathering *gathering, Tracer *tracer, int part) {
    gathering->tracer = tracer;
    gathering->part = part_at(tracer, part);
    gathering->row = row_of(tracer, gathering->part);
    gathering->count = 0;
}

static inline void gather(Gathering *gathering, int v, Mask lanes) {
    gathering->from[gathering->count] = v;
    gathering->lanes[gathering->count++] = lanes;
}

static inline Floats *slot_at(const Gathering *gathering, int slot, int k) {
    return &vectors_of(&gathering->tracer->part_slots[slot])[k];
}

static inline const Tape *distance_tape(const Gathering *gathering) {
    return gathering->tracer->routines->kernels[gathering->part->distance];
}

// Runs a distance tape on the first vectors of the part slots.
static inline void run_distance(const Gathering *gathering, const Tape *tape, int vectors) {
    interpret(NULL, tape, gathering->tracer->part_slots, gathering->row + ROW_OPERANDS,
              vectors * LANES);
}

// Around the lanes that matter in the gathered vectors from `first` up to `end`.
static inline Box box_around(const Gathering *gathering, const Floats *const point[3], int first,
                             int end, float margin) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        Floats least = splat(INFINITY), greatest = -least;
        for (int k = first; k < end; k++) {
            Floats at = only_in(gathering->lanes[k], point[axis][k]);
            least = lesser(at, least);
            greatest = greater(at, greatest);
        }
        box.low[axis] = least_lane(least) - margin;
        box.high[axis] = greatest_lane(greatest) + margin;
    }
    return box;
}
