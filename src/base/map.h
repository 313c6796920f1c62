// A hash table in an arena, from numbers or addresses to pointers. A zeroed map is empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint64_t key;
    void *value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL when the key is absent, so NULL cannot be stored.
void *map_get(const Map *map, uint64_t key);
void map_put(Arena *arena, Map *map, uint64_t key, const void *value);

// For sharing equal things: the stored value with this hash that `equal` accepts as `wanted`, or
// NULL. `map_add` stores one more value under a hash, beside any others.
typedef bool MapEqual(const void *stored, const void *wanted);
void *map_find(const Map *map, uint64_t hash, MapEqual *equal, const void *wanted);
void map_add(Arena *arena, Map *map, uint64_t hash, const void *value);

// A number other than 0, as a value to store. Cast it back through intptr_t.
static inline const void *map_number(intptr_t number) {
    return (const void *)number; // NOLINT(performance-no-int-to-ptr): it is never followed.
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size);
