// The vectors of a batch that have a lane to do with one instance. They go whole into the instance
// slots, so nothing is moved lane by lane.
#pragma once

#include "cpu/trace/tracer.h"

typedef struct {
    Tracer *tracer;
    const Instance *instance;
    const float *data;
    int count;
    int from[VECTORS];   // Where each came from.
    Mask lanes[VECTORS]; // Which of its lanes matter.
} Gathering;

static inline void gather_begin(Gathering *gathering, Tracer *tracer, int instance) {
    gathering->tracer = tracer;
    gathering->instance = instance_at(tracer, instance);
    gathering->data = data_of(tracer, gathering->instance);
    gathering->count = 0;
}

static inline void gather(Gathering *gathering, int v, Mask lanes) {
    gathering->from[gathering->count] = v;
    gathering->lanes[gathering->count++] = lanes;
}

static inline Floats *slot_at(const Gathering *gathering, int slot, int k) {
    return &vectors_of(&gathering->tracer->instance_slots[slot])[k];
}

static inline const Tape *distance_tape(const Gathering *gathering) {
    return gathering->tracer->routines->kernels[gathering->instance->distance];
}

// Runs a distance tape on the first vectors of the instance slots.
static inline void run_distance(const Gathering *gathering, const Tape *tape, int vectors) {
    run_kernel(gathering->tracer, gathering->instance, tape, vectors * LANES);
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
        box.low[axis] = min_lane(least) - margin;
        box.high[axis] = max_lane(greatest) + margin;
    }
    return box;
}
