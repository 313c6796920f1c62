// Finds which members of a fold can matter in each cell of a grid. Folding only those, in their
// order, gives exactly the value of the whole fold anywhere in the cell.
#pragma once

#include "scene/frame.h"

typedef struct CullGrid CullGrid;
typedef LIST(int) Members;
typedef LIST(Members) Lists;

// `top` is the fold's last min, max or blend. The members depend on input 0, a point, alone.
CullGrid *cull_grid_new(Arena *arena, const Node *top, NodeList members);
void cull_grid_free(CullGrid *cull);

// Adds a list for each cell, with x changing fastest. The first list of all holds every member.
void cull_grid_add_cells(CullGrid *cull, Box box, const int cells[3], Lists *lists);
