// The beam of the rays in the instance slots: a line, and how far from it they may lie.
#pragma once

#include "cpu/trace/marcher.h"

enum { SEGMENTS = 32 };

// On each axis a ray's origin and direction are within their widths of the line's.
typedef struct {
    float origin[3], origin_width[3], direction[3], direction_width[3];
    float first, last, segment; // In t.
    float spread;
} Beam;

// The least and the greatest of the first `count` lanes of a slot.
static inline void slot_range(Slot *slot, int count, float *low, float *high) {
    Floats first = splat(slot->lanes[0]), least = first, greatest = first;
    // Copies of the first lane fill the last vector.
    *(LooseFloats *)(slot->lanes + count) = first;
    for (int v = 0; v < vectors_for(count); v++) {
        least = lesser(vectors_of(slot)[v], least);
        greatest = greater(vectors_of(slot)[v], greatest);
    }
    *low = min_lane(least);
    *high = max_lane(greatest);
}

static inline void slot_middle(Slot *slot, int count, float *middle, float *width) {
    float low, high;
    slot_range(slot, count, &low, &high);
    *middle = (low + high) / 2;
    *width = (high - low) / 2;
}

static inline Beam beam_of(const Marcher *marcher) {
    Slot *slots = marcher->slots;
    int count = marcher->count;
    Beam beam = {0};
    float unused;
    slot_range(&slots[MARCH_X], count, &beam.first, &unused);
    slot_range(&slots[MARCH_END], count, &unused, &beam.last);
    if (marcher->march == MARCH_PENUMBRA)
        slot_range(&slots[MARCH_SPREAD], count, &unused, &beam.spread);
    beam.segment = (beam.last - beam.first) / SEGMENTS;
    for (int axis = 0; axis < 3; axis++) {
        beam.origin[axis] = slots[MARCH_ORIGIN + axis].lanes[0];
        beam.direction[axis] = slots[MARCH_DIRECTION + axis].lanes[0];
        if (!marcher->has_one_origin)
            slot_middle(&slots[MARCH_ORIGIN + axis], count, &beam.origin[axis],
                        &beam.origin_width[axis]);
        if (!marcher->has_one_direction)
            slot_middle(&slots[MARCH_DIRECTION + axis], count, &beam.direction[axis],
                        &beam.direction_width[axis]);
    }
    return beam;
}

// The t at which a segment starts.
static inline float beam_at(const Beam *beam, int segment) {
    return segment == SEGMENTS ? beam->last : beam->first + beam->segment * (float)segment;
}

// A box around all the rays between two values of t.
static inline Box beam_box(const Beam *beam, float start, float end) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        float least = beam->direction[axis] - beam->direction_width[axis];
        float greatest = beam->direction[axis] + beam->direction_width[axis];
        box.low[axis] =
            beam->origin[axis] - beam->origin_width[axis] + least * (least < 0 ? end : start);
        box.high[axis] =
            beam->origin[axis] + beam->origin_width[axis] + greatest * (greatest > 0 ? end : start);
    }
    return box;
}

// How near to a surface a ray must come for anything to happen, at each t.
static inline Floats beam_reach(const Marcher *marcher, const Beam *beam, Floats t) {
    if (marcher->march == MARCH_PENUMBRA) return beam->spread * t;
    return splat(marcher->march == MARCH_GLOW ? marcher->data[DATA_GLOW] : 0);
}

// Shortens the rays' ways, which have nothing to find outside `first` to `last`; see bundles.c.
void trim_by_bundles(Marcher *marcher, const Beam *beam, const Tape *distance, float first,
                     float last) PER_ENGINE(trim_by_bundles);
