// Long folds inside one instance, such as a blend of 200 shapes or a plate with 200 holes. A shader
// keeps the members in the table, with a cull grid that lists those that matter in each cell.
#pragma once

#include "scene/frame.h"
#include "shader/layout/instancing.h"

enum { FOLD_GRIDS = 2, FOLD_COUNT_BITS = 12 };

typedef struct {
    Box box;
    int cells[3];
    int first_cell;
} FoldGrid;

// In the table, each cell has a word: the word where its list starts, above FOLD_COUNT_BITS for
// how many it takes. A list holds each member's index plus one, and is filled up with zeros.
// The cell before those of the grids lists every member, for points outside them.
typedef struct {
    const Function *kernel;
    const Node *top; // In the kernel: a min, max or blend. It depends on input 0 alone.
    NodeList members;
    NodeList originals; // The members before any loops were rerolled, as ranges need them.
    int rerolled_count;
    Instancing shapes, heads;   // A member's head is the index of its prototype.
    FoldGrid grids[FOLD_GRIDS]; // Each lies inside the one before.
    int first_row, stride;      // In uvec4.
    int first_cell, length;     // In uvec4: the cells, and after them the lists.
    int id_bits;                // For a member in a list: 8 or 16.
} Fold;

typedef LIST(Fold) Folds;

// Adds the folds that gain from a cull grid to the table, in about `room` words at most.
// `originals` is a reroller's.
Folds fold_find(Arena *arena, const Scene *scene, const Map *originals, Words *table, int room);
