// The lists share one array with an entry for each corner, so editing them never allocates.
#include "mesh/simplify/rings.h"

Rings rings_new(Patch *patch, Arena *arena) {
    Rings rings = {patch, ARENA_ARRAY(arena, int, patch->vertex_count),
                   ARENA_ARRAY(arena, int, patch->corner_count)};
    for (int i = 0; i < patch->vertex_count; i++) rings.first[i] = NO_CORNER;
    for (int i = 0; i < patch->corner_count; i++)
        if (patch->corners[i] != NO_VERTEX) rings_attach(&rings, i, patch->corners[i]);
    return rings;
}

int rings_find_edge(const Rings *rings, int from, int to) {
    RING_EACH (corner, rings, from)
        if (rings->patch->corners[corner_next(corner)] == to) return corner;
    return NO_CORNER;
}

void rings_drop_removed(Rings *rings, int vertex) {
    for (int *link = &rings->first[vertex]; *link != NO_CORNER;)
        if (rings->patch->corners[*link] == NO_VERTEX)
            *link = rings->next[*link];
        else
            link = &rings->next[*link];
}
