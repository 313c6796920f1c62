// A kernel with one instance's numbers built in, and with the calls that hold chains spelled out.
#pragma once

#include "scene/scene.h"
#include "shader/reroll/chain.h"

typedef struct {
    const Kernel *kernel;
    bool is_first;   // Of those from its kernel.
    NodeList inputs; // The kernel's leading ones, and then one for each live operand.
    int leading_count;
    const Node **roots; // The kernel's results.
    bool is_changed;    // The roots have been rewritten since.
} Expansion;

typedef struct {
    LIST(Expansion) list;
    int *of_instance; // For each instance's distance and then its surface, an index or -1.
} Expansions;

// Expands the kernels that hold chains of this kind, apart from those in `kept`, by their function.
Expansions expansions_new(Graph *graph, const Scene *scene, ChainKind kind, const Map *kept);

// The scene with new kernels for the changed expansions: one for each form.
const Scene *expansions_to_scene(Graph *graph, const Scene *scene, const Expansions *expansions);
