// The rays that are walking through one part, as walk.c and scout.c share them.
#pragma once

#include "cpu/vector/tracer.h"

typedef struct {
    Tracer *tracer;
    Walk walk;
    Slot *slots;
    const float *row;
    const Tape *advance; // Takes one step.
    float operands[WALK_OPERANDS];
    int count;     // Of the rays in the slots.
    int last_slot; // Of those that belong to a ray.
    int steps;
    bool has_one_origin, has_one_direction;
    bool is_endless; // Of the part.
} Walker;

#define FIELD(slot) vectors_of(&walker->slots[slot])

// Walks until every ray has finished, or has passed `pause` and waits.
void walk_until(Walker *walker, const Tape *distance, float pause) PER_ENGINE(walk_until);

// Walks until every ray has finished, skipping what is empty for all of them.
void walk_together(Walker *walker, const Tape *distance) PER_ENGINE(walk_together);

// Appends some lanes of the slots from WALK_LANE to `last`.
static inline int move_rays(Slot *to, int count, Slot *from, int v, unsigned bits, int last) {
    Packer packer = packer_for(bits);
#pragma GCC unroll 16
    for (int slot = WALK_LANE; slot < WALK_SLOTS; slot++)
        if (slot <= last) append(&to[slot], count, vectors_of(&from[slot])[v], packer);
    return count + __builtin_popcount(bits);
}
