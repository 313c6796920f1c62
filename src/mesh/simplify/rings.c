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
