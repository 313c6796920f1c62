// Finds which members of a fold can matter in each cell of a grid. Folding only those, in their
// order, gives exactly the value of the whole fold anywhere in the cell.
#pragma once

#include "scene/frame.h"

typedef struct Sieve Sieve;
typedef LIST(int) Members;
typedef LIST(Members) Lists;

// `top` is the fold's last min, max or blend. The members depend on input 0, a point, alone.
Sieve *sieve_new(Arena *arena, const Node *top, NodeList members);
void sieve_free(Sieve *sieve);

Members sieve_everything(const Sieve *sieve);

// Adds a list for each cell, with x changing fastest.
void sieve_grid(Sieve *sieve, Box box, const int cells[3], Lists *lists);
