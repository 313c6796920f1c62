// Packs the lanes that are still in a loop into the first lanes of fresh slots, and takes their
// results back afterwards, so that the loop costs what its busy lanes do.
#pragma once

#include "cpu/simd/simd.h"
#include "cpu/tape/scratch.h"

typedef struct {
    Slot lanes; // Where each packed lane came from.
    Slot *slots;
    ArenaMark mark;
    int count;
} Compaction;

static inline int count_lanes(const Mask *mask, int vectors) {
    int count = 0;
    for (int v = 0; v < vectors; v++) count += __builtin_popcount(bits_of(mask[v]));
    return count;
}

// Whether one trip saves more steps than the moving takes.
static inline bool compaction_pays(const LoopSummary *loop, int vectors, int count) {
    int moving = 4 * vectors * loop->inputs.count + 3 * count * loop->outputs.count;
    return (vectors - vectors_for(count)) * loop->cost > moving;
}

static inline void compact(Compaction *packed, const LoopSummary *loop, Slot *from, int slot_count,
                           const Mask *mask, int vectors) {
    Arena *scratch = thread_scratch();
    packed->mark = arena_mark(scratch);
    Slot *to = packed->slots = arena_take(scratch, (size_t)slot_count * sizeof(Slot));
    int count = 0;
    for (int v = 0; v < vectors; v++) {
        unsigned bits = bits_of(mask[v]);
        if (!bits) continue;
        Packer packer = packer_for(bits);
        append(&packed->lanes, count, lane_numbers() + (float)(v * LANES), packer);
        LIST_EACH (slot, &loop->inputs)
            append(&to[*slot], count, vectors_of(&from[*slot])[v], packer);
        count += __builtin_popcount(bits);
    }
    packed->count = count;
}

static inline void expand(const Compaction *packed, const LoopSummary *loop, Slot *to) {
    int lanes[BATCH_SIZE], count = packed->count;
    for (int i = 0; i < count; i++) lanes[i] = (int)packed->lanes.lanes[i];
    LIST_EACH (slot, &loop->outputs) {
        const float *from = packed->slots[*slot].lanes;
        float *into = to[*slot].lanes;
        for (int i = 0; i < count; i++) into[lanes[i]] = from[i];
    }
    arena_rewind(thread_scratch(), packed->mark);
}
