// Passes from a formula to another formula, which every back end then runs like any other.
//
// Each takes one result of a function whose first input is the point, and a node for each input.
#pragma once

#include "ir/function.h"

typedef struct {
    const Function *function;
    int result;
    const Node *const *args;
} PassInput;

// Sets `graph_largest` back. The limit on it is for what a script wrote, not what passes make of
// it.
void pass_uncount(Graph *graph, double largest);

typedef struct {
    const Node *value, *gradient;
    // The nearest place where the formula may jump: how far it is, and the unit direction away from
    // it. The distance is negative at a pole. Both are NULL for a formula that never jumps.
    const Node *border, *border_normal;
} Derivatives;

Derivatives pass_gradient(Graph *graph, PassInput input);

// What is proved along the segment from the point to the point plus `ahead`.
typedef struct {
    const Node *value;  // At the start.
    const Node *share;  // The sign holds for this share of the way. Over 1, it would at this rate.
    const Node *border; // The share of the way at which the formula may first jump, or 1.
} Segment;

// With `widths`, it is proved for a cone: all that lies within the first of them of the start, on
// each axis, within the second of the end, and in between.
Segment pass_segment(Graph *graph, PassInput input, const Node *ahead, const Node *const *widths);

// The least and the greatest value as the point goes from the first of `args` up to `high`.
void pass_range(Graph *graph, PassInput input, const Node *high, const Node *range[2]);

// The value at `origin` plus the point, in a form that keeps the precision of that small offset.
const Node *pass_recentre(Graph *graph, PassInput input, const double origin[3]);
