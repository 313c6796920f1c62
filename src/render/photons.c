// The table is never more than half full. It is filled by one thread, in the order of the photons,
// so that its sums do not depend on the threads that traced them.
#include "render/photons.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

void deposits_add(Deposits *deposits, const Deposit *deposit) {
    if (deposits->count == deposits->capacity) {
        deposits->capacity = 2 * deposits->capacity + 64;
        deposits->items = memory_resize(deposits->items, deposits->capacity * sizeof *deposit);
    }
    deposits->items[deposits->count++] = *deposit;
}

static PhotonMap map_of_size(int size) {
    PhotonMap map = {memory_resize(NULL, (size_t)size * sizeof(Vec)),
                     memory_resize(NULL, (size_t)size * sizeof(float)), size};
    memset(map.slots, 0, (size_t)size * sizeof(Vec));
    return map;
}

void photon_map_free(PhotonMap *map) {
    free(map->slots);
    free(map->firsts);
    *map = (PhotonMap){0};
}

void photon_map_clear(PhotonMap *map) {
    photon_map_free(map);
    *map = map_of_size(PHOTON_MAP_WIDTH);
}

static void add_to_cell(PhotonMap *map, float first, float second, Vec power) {
    Vec *slot = photon_map_slot(map, first, second);
    if ((*slot)[3] == 0) {
        map->firsts[slot - map->slots] = first;
        map->count++;
    }
    *slot += power;
    (*slot)[3] = 1 + second;
}

static void grow(PhotonMap *map) {
    PhotonMap larger = map_of_size(2 * map->size);
    for (int i = 0; i < map->size; i++)
        if (map->slots[i][3] != 0)
            add_to_cell(&larger, map->firsts[i], map->slots[i][3] - 1, map->slots[i]);
    photon_map_free(map);
    *map = larger;
}

void photon_map_add(PhotonMap *map, const Deposits *deposits) {
    float share = 1 / (float)deposits->passes;
    for (size_t i = 0; i < deposits->count; i++) {
        const Deposit *deposit = &deposits->items[i];
        if (2 * map->count >= map->size) grow(map);
        for (int k = 0; k < 4; k += 2)
            add_to_cell(map, deposit->keys[k], deposit->keys[k + 1],
                        vec_load(deposit->power) * share);
    }
}
