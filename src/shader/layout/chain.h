// Long folds inside one instance, such as a blend of two hundred shapes or a plate with as many
// holes. A shader keeps the members in the table, and a grid that lists those that can matter in
// each cell.
#pragma once

#include "scene/frame.h"
#include "shader/layout/instancing.h"

enum { CHAIN_GRIDS = 2, CHAIN_COUNT_BITS = 12 };

typedef struct {
    Box box;
    int cells[3];
    int first_cell;
} ChainGrid;

// In the table, each cell has a word: the word where its list starts, above CHAIN_COUNT_BITS for
// how many it takes. A list holds each member's index plus one, and is filled up with zeros.
// The cell before those of the grids lists every member, for points outside them.
typedef struct {
    const Node *top; // In the scene's graph: a min, max or blend. It depends on input 0 alone.
    NodeList members;
    Grouping shapes, heads;       // A member's head is the index of its family.
    ChainGrid grids[CHAIN_GRIDS]; // Each lies inside the one before.
    int first_row, stride;        // In uvec4.
    int first_cell, length;       // In uvec4: the cells, and after them the lists.
    int id_bits;                  // For a member in a list: 8 or 16.
} Chain;

typedef LIST(Chain) Chains;

// Finds the folds that gain from this, and adds them to the table. Together they aim to take no
// more than `room` words.
Chains chain_find(Arena *arena, const Scene *scene, Words *table, int room);
