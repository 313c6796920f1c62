// Packs the lanes that are still in a loop into the first lanes of fresh slots, and takes their
// results back afterwards, so that the loop costs what its busy lanes do.
#pragma once

#include "cpu/simd/simd.h"
#include "cpu/tape/scratch.h"

// A vector with a lane to pack, and where its lanes go.
typedef struct {
    Mask lanes;
    Packer packer;
    Unpacker unpacker;
    int vector, place;
} Move;

typedef struct {
    Move moves[BATCH_SIZE / LANES];
    int move_count;
    Slot *slots;
    ArenaMark mark;
} Compaction;

static inline int count_lanes(const Mask *mask, int vectors) {
    int count = 0;
    for (int v = 0; v < vectors; v++) count += __builtin_popcount(bits_of(mask[v]));
    return count;
}

// Whether one trip saves more steps than the moving takes.
static inline bool compaction_pays(const LoopSummary *loop, int vectors, int count) {
    enum { MOVING_COST = 4 };
    int moving = MOVING_COST * vectors * (loop->inputs.count + loop->outputs.count);
    return (vectors - vectors_for(count)) * loop->cost > moving;
}

static inline void compact(Compaction *packed, const LoopSummary *loop, Slot *from, int slot_count,
                           const Mask *mask, int vectors) {
    Arena *scratch = thread_scratch();
    packed->mark = arena_mark(scratch);
    Slot *to = packed->slots = arena_take(scratch, (size_t)slot_count * sizeof(Slot));
    Move *end = packed->moves;
    for (int v = 0, count = 0; v < vectors; v++) {
        unsigned bits = bits_of(mask[v]);
        *end = (Move){mask[v], packer_for(bits), unpacker_for(bits), v, count};
        end += bits != 0;
        count += __builtin_popcount(bits);
    }
    packed->move_count = (int)(end - packed->moves);
    LIST_EACH (slot, &loop->inputs) {
        Slot *into = &to[*slot];
        const Floats *values = vectors_of(&from[*slot]);
        for (const Move *move = packed->moves; move < end; move++)
            append(into, move->place, values[move->vector], move->packer);
    }
}

static inline void expand(const Compaction *packed, const LoopSummary *loop, Slot *to) {
    const Move *end = packed->moves + packed->move_count;
    LIST_EACH (slot, &loop->outputs) {
        const Slot *from = &packed->slots[*slot];
        Floats *into = vectors_of(&to[*slot]);
        for (const Move *move = packed->moves; move < end; move++)
            into[move->vector] = choose(move->lanes, take_back(from, move->place, move->unpacker),
                                        into[move->vector]);
    }
    arena_rewind(thread_scratch(), packed->mark);
}
