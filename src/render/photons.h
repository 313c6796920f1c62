// The power that photons have left in the cells of a grid, in a hash table. The library decides
// what a cell is, and names each by two hashes: the first picks a slot, and the second is kept in
// it. A search goes on from that slot to the next until it finds the second hash or an empty slot.
#pragma once

#include <stddef.h>

#include "base/math/vec.h"

// What one photon leaves; see DEPOSIT_POWER and DEPOSIT_KEYS in scene/scene.h.
typedef struct {
    float power[4], keys[4];
} Deposit;

// What the photons of one tile leave.
typedef struct Deposits {
    int passes; // How many photons each of its pixels is to send.
    Deposit *items;
    size_t count, capacity;
} Deposits;

typedef struct PhotonMap {
    Vec *slots;      // Red, green, blue, and 1 more than the second hash; or zeros.
    float *firsts;   // The first hash of each.
    int size, count; // The size is a power of two, and at least PHOTON_MAP_WIDTH.
} PhotonMap;

// A shader reads the slots as rows of this length.
enum { PHOTON_MAP_WIDTH = 2048 };

void deposits_add(Deposits *deposits, const Deposit *deposit);

// Empties a map, or readies a zeroed one.
void photon_map_clear(PhotonMap *map);
void photon_map_free(PhotonMap *map);
void photon_map_add(PhotonMap *map, const Deposits *deposits);

// The cell's slot, which is empty if no photon has landed there.
static inline Vec *photon_map_slot(const PhotonMap *map, float first, float second) {
    int last = map->size - 1, slot = (int)(first * (float)map->size) & last;
    while (map->slots[slot][3] != 0 && map->slots[slot][3] != 1 + second) slot = (slot + 1) & last;
    return &map->slots[slot];
}
