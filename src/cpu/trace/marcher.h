// The rays that are marching through one instance, as march.c and skip.c share them.
#pragma once

#include "cpu/trace/tracer.h"

typedef struct {
    Tracer *tracer;
    March march;
    Slot *slots;
    const float *data;
    const Instance *instance;
    const Tape *advance; // Takes one step.
    float operands[MARCH_OPERANDS];
    int count;     // Of the rays in the slots.
    int last_slot; // Of those that belong to a ray.
    int steps;
    Errand errand;
    bool has_one_origin, has_one_direction;
    bool is_ranged; // The march is one of those for a ranged kernel.
} Marcher;

#define FIELD(slot) vectors_of(&marcher->slots[slot])

// Marches until every ray has finished, or has passed `pause` and waits.
void march_until(Marcher *marcher, const Tape *distance, float pause) PER_ENGINE(march_until);

// Marches until every ray has finished, skipping what is empty for all of them.
void march_together(Marcher *marcher, const Tape *distance) PER_ENGINE(march_together);

// For a ranged kernel, before the march starts: cuts off the ends of the rays' ways where intervals
// show that the formula is not zero. False if nothing is left.
bool trim_by_ranges(Marcher *marcher, const Tape *value) PER_ENGINE(trim_by_ranges);

// Once it has started: moves the rays on as far as cones around them are proved empty.
void lead_by_cones(Marcher *marcher, const Tape *cone) PER_ENGINE(lead_by_cones);

// Appends some lanes of the slots from MARCH_LANE to `last`.
static inline int move_rays(Slot *to, int count, Slot *from, int v, unsigned bits, int last) {
    Packer packer = packer_for(bits);
#pragma GCC unroll 16
    for (int slot = MARCH_LANE; slot < MARCH_SLOTS; slot++)
        if (slot <= last) append(&to[slot], count, vectors_of(&from[slot])[v], packer);
    return count + __builtin_popcount(bits);
}
