// Loop rerolling. A driver inlines a distance at every call, and compiles long formulas slowly. So
// the chains in a scene's kernels, such as the outlines of all its letters, become rows of numbers
// that one loop reads.
#pragma once

#include "scene/scene.h"
#include "shader/reroll/chain.h"

// Formulas read row i of a loop as its textures at (i, i). Those have no texels, but only a name.
typedef struct {
    Texture *textures; // One for each four numbers of a row.
    int stride;        // How many textures there are.
    LIST(float) numbers;
} LoopRows;

// Starts as a scene and a new graph.
typedef struct {
    const Scene *scene;
    Graph *graph;
    LIST(LoopRows) loops;
    Map originals; // By the address of a node that reads rows: one that has its value without them.
} Reroller;

// Replaces `scene` by one with loops for those chains of one kind that are worth it. Kernels whose
// functions are in `kept` stay as they are.
void reroll(Reroller *reroller, ChainKind kind, const Map *kept);
