// A number for each of some edges. The edges of one point are linked, and points that are numbered
// alike lie together, so this stays in the cache where a hash table would not.
#pragma once

#include "base/list.h"

enum { NO_EDGE = -1 };

typedef struct {
    int other, number;
    int next; // One more than the index of the point's next entry, or 0.
} EdgeEntry;

typedef struct {
    int *first; // For each point, as an entry's `next`. An edge is listed at its greater end.
    LIST(EdgeEntry) entries;
} EdgeMap;

static inline EdgeMap edge_map_new(Arena *arena, int point_count) {
    return (EdgeMap){ARENA_ARRAY(arena, int, point_count), {ARENA_NEW(arena, EdgeEntry), 0, 1}};
}

// The ends may come in either order. Gives NO_EDGE for one that is absent.
static inline int edge_map_get(const EdgeMap *map, int a, int b) {
    int other = a < b ? a : b;
    for (int at = map->first[a + b - other]; at; at = map->entries.items[at - 1].next)
        if (map->entries.items[at - 1].other == other) return map->entries.items[at - 1].number;
    return NO_EDGE;
}

static inline void edge_map_add(Arena *arena, EdgeMap *map, int a, int b, int number) {
    int other = a < b ? a : b, *first = &map->first[a + b - other];
    LIST_PUSH(arena, &map->entries, (EdgeEntry){other, number, *first});
    *first = map->entries.count;
}
