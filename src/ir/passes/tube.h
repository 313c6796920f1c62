// A *tube* holds a value along a segment of a ray, between two straight lines: linear inclusion
// functions, after Aydinlilar and Zanni, "Forward Inclusion Functions for Ray-Tracing Implicit
// Surfaces" (2023). Not for use outside this folder.
//
//              end.high
//         .--''
//   value o~~~~~~  the formula          Unless something may jump, both lines start at the value
//         `--..                         itself, so even a loose tube proves some of the way.
//   0 ---------`x-----
//                `- end.low             The sign holds up to x.
//
// A rule that is linear, or takes the lower side of a concave function or the upper side of a
// convex one, can be applied to each end by itself. The other side follows a tangent at the value.
#pragma once

#include "ir/passes/node_ranges.h"

enum { START, END };

// The largest power of two that a tube holds. It leaves a little room in a float.
#define LARGEST_POWER 120

typedef struct {
    Number value;
    Range at[2]; // At the start and at the end. A boolean has its one range at both.
} Tube;

#define EACH_END(e) for (int e = START; (e) <= END; (e)++)

static inline Tube tube_flat(Number value, Range range) {
    return (Tube){value, {range, range}};
}

// Whether its lines are sure to start at its value.
static inline bool tube_is_anchored(const Tube *tube) {
    return tube->at[START].low == tube->value && tube->at[START].high == tube->value;
}

static inline Range tube_hull(Graph *graph, const Tube *tube) {
    return range_hull(graph, tube->at[START], tube->at[END]);
}

// How far one end lies from the value.
static inline Range tube_change(Graph *graph, const Tube *tube, int end) {
    Range range = tube->at[end];
    return (Range){range.low == tube->value ? NUM(0) : OP2(SUB, range.low, tube->value),
                   range.high == tube->value ? NUM(0) : OP2(SUB, range.high, tube->value)};
}

static inline Range range_plus(Graph *graph, Range a, Range b) {
    return (Range){OP2(ADD, a.low, b.low), OP2(ADD, a.high, b.high)};
}

// The tube itself, or a flat one where the condition holds.
Tube tube_or_flat(Graph *graph, const Tube *tube, Number condition, Range flat);

// For a value that is never below `bound`: that takes the place of a line which runs far past it.
Tube tube_held_above(Graph *graph, Tube tube, double bound);

// The tube of a continuous operation, whose result has this value at the start.
Tube tube_of_op(Graph *graph, Op op, Number value, const Tube args[3]);
Tube tube_of_length(Graph *graph, Number value, const Tube *elements, int count);

// For a function of the elements with this bound. `gradient` is only read if it has a curvature.
Tube tube_of_bounded(Graph *graph, Number value, const Tube *elements, int count,
                     const SlopeBound *bound, Number gradient);

// For a function whose slope from the start to anywhere in the tube lies in this range.
Tube tube_by_slopes(Graph *graph, Number value, const Tube *a, Range slopes);
