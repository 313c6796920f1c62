// Shortens tapes for boxes, after Keeter, "Massively Parallel Rendering of Complex Closed-Form
// Implicit Surfaces" (2020). Running a tape on intervals shows which side of each minimum, maximum,
// blend or selection wins throughout a box; whatever only the other side needs is left out. Inside
// the box the short tape gives the very same numbers.
#pragma once

#include "cpu/tape/tape.h"
#include "scene/frame.h"

// A slot's range in each box.
typedef struct {
    _Alignas(64) float low[MAX_LANES];
    float high[MAX_LANES];
} Ranges;

// A bit for each box in which a choice is sure to be its first or its second; never both.
typedef struct {
    uint16_t first, second;
} Verdict;

typedef struct {
    int position;
    uint16_t boxes;
} Survivor;

// A short tape of pieces is only good for running. One that is to be shortened again needs its
// steps, for intervals, and its pieces with all their joints.
typedef enum { SHORTEN_ONCE, SHORTEN_STEPS, SHORTEN_PIECES } Shortening;

typedef struct {
    Shortening shortening;
    const Tape *tape; // The one last run on intervals.
    int box_count;
    Ranges *ranges;      // By slot. The point is in the first three.
    Verdict *verdicts;   // By position in the program; only choices have one.
    uint16_t *needs;     // By slot.
    Survivor *survivors; // The steps that some box needs, last first.
    int survivor_count;  // -1 until they are worked out.
    int *kept;           // Room for the positions of one box's steps.
} Pruner;

// For tapes of programs up to this long.
Pruner pruner_new(Arena *arena, int max_instructions, int max_slots);

// Whether shortening is likely to beat running the whole tape, where short tapes are used many
// times.
bool pruner_is_worthwhile(const Tape *tape);

// The same where they will be run on about this many vectors in all.
bool pruner_pays(const Tape *tape, int vectors);

// Readies the pruner for an engine's `find_ranges`.
void pruner_start(Pruner *pruner, const Tape *tape, const Box *boxes, int count);

// After that: whether the short tapes, on the whole, beat the machine code of the long one.
bool pruner_has_paid(Pruner *pruner);

// After that: the tape for one of the boxes. If the compiled tape is in pieces, this is made of
// those, and is only good for running.
Tape *pruner_shorten(Pruner *pruner, int box, Arena *arena);
void pruner_shortened_lengths(Pruner *pruner, int lengths[MAX_LANES]);
