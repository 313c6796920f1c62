// The lists share one array with an entry for each corner, so editing them never allocates.
#include "mesh/simplify/rings.h"

Rings rings_new(Patch *patch, Arena *arena) {
    Rings rings = {patch, ARENA_ARRAY(arena, int, patch->vertex_count),
                   ARENA_ARRAY(arena, int, patch->corner_count)};
    for (int i = 0; i < patch->vertex_count; i++) rings.first[i] = NO_CORNER;
    for (int i = 0; i < patch->corner_count; i++) rings_attach(&rings, i, patch->corners[i]);
    return rings;
}

void rings_move(Rings *rings, int corner, int vertex) {
    int *link = &rings->first[rings->patch->corners[corner]];
    while (*link != corner) link = &rings->next[*link];
    *link = rings->next[corner];
    rings_attach(rings, corner, vertex);
}

int rings_find_edge(const Rings *rings, int from, int to) {
    RING_EACH (corner, rings, from)
        if (rings->patch->corners[corner_next(corner)] == to) return corner;
    return NO_CORNER;
}
