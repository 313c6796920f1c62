// Memory for lists, strings and closures, which is used again once nothing points into it.
#pragma once

#include "base/arena.h"

typedef struct Heap Heap;

// The heap is freed with `arena`. An object lasts while another that lasts, either arena, or the
// C stack below `stack_start` holds the address of any byte of it.
Heap *heap_new(Arena *arena, const Arena *scratch, const void *stack_start);

// Zeroed memory. Only the thread that owns the stack may call this.
void *heap_alloc(Heap *heap, size_t size);

// Bytes taken from the system.
size_t heap_size(const Heap *heap);

#define HEAP_ARRAY(heap, Type, count) ((Type *)heap_alloc(heap, sizeof(Type) * (size_t)(count)))
