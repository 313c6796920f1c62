// The triangles around each vertex of a patch, as linked lists of their corners in no order. They
// are far cheaper to build and to edit than half-edges. A removed triangle may linger in a list.
#pragma once

#include "mesh/contour/patch.h"

enum { NO_CORNER = -1 };

typedef struct {
    Patch *patch;
    int *first; // For each vertex.
    int *next;  // For each corner.
} Rings;

Rings rings_new(Patch *patch, Arena *arena);

#define RING_EACH(corner, rings, vertex)                                                           \
    for (int corner = (rings)->first[vertex]; (corner) != NO_CORNER;                               \
         (corner) = (rings)->next[corner])

// The corner at `from` whose next vertex is `to`, or NO_CORNER.
int rings_find_edge(const Rings *rings, int from, int to);

void rings_drop_removed(Rings *rings, int vertex);

// Gives a corner to a vertex. It must not be in a list that will be read again.
static inline void rings_attach(Rings *rings, int corner, int vertex) {
    rings->patch->corners[corner] = vertex;
    rings->next[corner] = rings->first[vertex];
    rings->first[vertex] = corner;
}
