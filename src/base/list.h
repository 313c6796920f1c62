// Arrays that grow, in an arena. A zeroed list is empty.
#pragma once

#include <string.h>

#include "base/arena.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

static inline void *list_grow(Arena *arena, void *items, int *capacity, size_t item_size) {
    size_t old_size = (size_t)*capacity * item_size;
    *capacity = *capacity ? 2 * *capacity : 8;
    void *grown = arena_alloc(arena, (size_t)*capacity * item_size);
    return items ? memcpy(grown, items, old_size) : grown;
}

// Appends an item to the list that `list` points to. The item must not itself change that list.
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items = list_grow(arena, (void *)(list)->items, &(list)->capacity,             \
                                      sizeof(__typeof__(*(list)->items)));                         \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

// Runs the statement after it with `item` pointing to each item in turn.
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(&*(list)->items) item = (list)->items;                                         \
         (list)->count && (item) < (list)->items + (list)->count; (item)++)
