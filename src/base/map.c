// Open addressing with linear probing, kept at most half full.
#include "base/map.h"

#include <string.h>

// Rehashing is most of a map's cost, so a small one grows fourfold.
enum { FIRST_CAPACITY = 16, SMALL_CAPACITY = 4096 };

static size_t home(const Map *map, uint64_t key) {
    return hash_mix(0, key) & (map->capacity - 1);
}

static MapEntry *find_entry(const Map *map, uint64_t key, MapEqual *equal, const void *wanted) {
    if (!map->count) return NULL;
    for (size_t i = home(map, key); map->entries[i].value; i = (i + 1) & (map->capacity - 1)) {
        MapEntry *entry = &map->entries[i];
        if (entry->key == key && (!equal || equal(entry->value, wanted))) return entry;
    }
    return NULL;
}

static void insert(Map *map, MapEntry entry) {
    size_t i = home(map, entry.key);
    while (map->entries[i].value) i = (i + 1) & (map->capacity - 1);
    map->entries[i] = entry;
    map->count++;
}

static void grow(Arena *arena, Map *map) {
    size_t factor = map->capacity <= SMALL_CAPACITY ? 4 : 2;
    Map grown = {.capacity = map->capacity ? factor * map->capacity : FIRST_CAPACITY};
    grown.entries = ARENA_ARRAY(arena, MapEntry, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value) insert(&grown, map->entries[i]);
    *map = grown;
}

void *map_find(const Map *map, uint64_t hash, MapEqual *equal, const void *wanted) {
    const MapEntry *entry = find_entry(map, hash, equal, wanted);
    return entry ? entry->value : NULL;
}

void map_add(Arena *arena, Map *map, uint64_t hash, const void *value) {
    if (2 * map->count >= map->capacity) grow(arena, map);
    insert(map, (MapEntry){hash, (void *)value});
}

void *map_get(const Map *map, uint64_t key) {
    return map_find(map, key, NULL, NULL);
}

void map_put(Arena *arena, Map *map, uint64_t key, const void *value) {
    MapEntry *entry = find_entry(map, key, NULL, NULL);
    if (entry)
        entry->value = (void *)value;
    else
        map_add(arena, map, key, value);
}

uint64_t hash_bytes(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; size > 0; size--) word = word << 8 | (unsigned char)*next++;
    return hash_mix(hash, word);
}
