// Sharing functions between instances. Not for use outside this folder.
#pragma once

#include "scene/operands/operand.h"

// The uses of one function so far.
typedef struct {
    Closure first;
    bool *differs; // For each captured value: whether it is live, or not the same in all uses.
    Closure ray;   // As a leaf's, if the function is that leaf's alone.
    int use_count;
    unsigned traits; // Those of a kernel that suit every use.
    int index;       // In the scene's kernels.
} Sharing;

typedef struct {
    Map by_function;
    LIST(Sharing *) list;
} Sharings;

// Counts one more use of a closure's function.
Sharing *sharings_add(SceneBuilder *builder, Sharings *sharings, Closure closure, unsigned traits);

// Makes the scene's kernels, once all uses are counted.
void sharings_make_kernels(SceneBuilder *builder, const Sharings *sharings);

// Appends to the scene's operands those that one use gives its kernel.
void sharing_append_operands(SceneBuilder *builder, const Sharing *sharing, Closure closure);

// Completes a kernel with KERNEL_IS_RANGED, whose DISTANCE_STEP is so far the formula to draw.
void kernel_derive(SceneBuilder *builder, Kernel *kernel);

bool nodes_are_same_constant(const Node *a, const Node *b);
