// How the surface runs through one cell, for each way that its eight corners can lie.
#pragma once

#include <stdint.h>

enum { LOOP_MAX_EDGES = 7, LOOPS_IN_CELL = 4, LOOP_CASES = 256 };

// The edges of a cell that one sheet of surface crosses, counter-clockwise as seen from outside the
// solid. An edge is 3 * corner + axis, by its lower corner. Lines from the first to the others run
// through the cell and never along a face, so no neighbour can draw the same ones.
typedef struct {
    uint8_t count, edges[LOOP_MAX_EDGES];
} Loop;

typedef struct {
    int count;
    Loop loops[LOOPS_IN_CELL];
} CellLoops;

// Bit i of a case is set if corner i is inside.
void loops_tabulate(CellLoops table[LOOP_CASES]);
