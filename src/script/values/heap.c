// A conservative mark-and-sweep collector (Boehm and Weiser, "Garbage Collection in an
// Uncooperative Environment", 1988). Any word that could point into an object keeps it, so
// built-ins need not declare what they hold. A block has cells of one size, and a large object is a
// block of one cell. Allocation walks the cells that the last collection left unmarked.
#include "script/values/heap.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/list.h"

enum {
    GRAIN = 16,
    CLASS_COUNT = 64, // Each multiple of the grain up to this has blocks of its own.
    BLOCK_BYTES = 32 << 10,
    MIN_BYTES_BETWEEN_COLLECTIONS = 4 << 20,
};

typedef struct Block {
    struct Block *next; // Of the same class, with cells left to try.
    char *cells;
    size_t cell_size, count, tried;
    bool is_used;
    bool marks[];
} Block;

typedef struct {
    const char *start, *end;
} Range;

struct Heap {
    const Arena *roots[2];
    const char *stack_start;
    Block *open[CLASS_COUNT];
    Block **blocks; // Sorted by address during a collection.
    size_t block_count, block_capacity;
    Range *pending; // Marked objects that are still to be scanned.
    size_t pending_count, pending_capacity;
    size_t size, scanned, allocated, allowance;
};

// The sanitizer would otherwise move local variables off the stack, where they cannot be found.
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "detect_stack_use_after_return=0";
}

static void release(void *context) {
    Heap *heap = context;
    for (size_t i = 0; i < heap->block_count; i++) free(heap->blocks[i]);
    free((void *)heap->blocks);
    free(heap->pending);
    free(heap);
}

Heap *heap_new(Arena *arena, const Arena *scratch, const void *stack_start) {
    Heap *heap = memory_resize(NULL, sizeof *heap);
    *heap = (Heap){{arena, scratch}, stack_start, .allowance = MIN_BYTES_BETWEEN_COLLECTIONS};
    arena_defer(arena, release, heap);
    return heap;
}

size_t heap_size(const Heap *heap) {
    return heap->size;
}

static void *with_room(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) return items;
    *capacity = 2 * count + 64;
    return memory_resize(items, *capacity * item_size);
}

static void mark(Heap *heap, uintptr_t address) {
    size_t low = 0, high = heap->block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(address < (uintptr_t)heap->blocks[middle] ? &high : &low) = middle;
    }
    Block *block = heap->blocks[low];
    size_t cell = (address - (uintptr_t)block->cells) / block->cell_size;
    if (cell >= block->count || block->marks[cell]) return;
    block->marks[cell] = block->is_used = true;
    heap->pending =
        with_room(heap->pending, heap->pending_count, &heap->pending_capacity, sizeof(Range));
    const char *start = block->cells + cell * block->cell_size;
    heap->pending[heap->pending_count++] = (Range){start, start + block->cell_size};
}

// This reads between variables too, which the sanitizers would take for a fault.
__attribute__((no_sanitize("address", "thread"))) static void
scan_words(Heap *heap, const char *start, const char *end) {
    typedef uintptr_t __attribute__((may_alias)) Word;
    const Block *last = heap->blocks[heap->block_count - 1];
    uintptr_t low = (uintptr_t)heap->blocks[0];
    uintptr_t high = (uintptr_t)last->cells + last->count * last->cell_size;
    heap->scanned += (size_t)(end - start);
    start += -(uintptr_t)start % sizeof(Word);
    for (const Word *word = (const Word *)start; (const char *)(word + 1) <= end; word++)
        if (*word >= low && *word < high) mark(heap, *word);
}

static void scan(void *context, const char *start, const char *end) {
    Heap *heap = context;
    scan_words(heap, start, end);
    while (heap->pending_count > 0) {
        Range object = heap->pending[--heap->pending_count];
        scan_words(heap, object.start, object.end);
    }
}

__attribute__((noinline)) static void scan_stack(Heap *heap) {
    scan(heap, __builtin_frame_address(0), heap->stack_start);
}

static int by_address(const void *a, const void *b) {
    uintptr_t first = (uintptr_t) * (Block *const *)a, second = (uintptr_t) * (Block *const *)b;
    return (first > second) - (first < second);
}

static void open_block(Heap *heap, Block *block) {
    if (block->count == 1) return;
    Block **first = &heap->open[block->cell_size / GRAIN];
    block->tried = 0;
    block->next = *first;
    *first = block;
}

static void sweep(Heap *heap) {
    size_t kept = 0;
    memset((void *)heap->open, 0, sizeof heap->open);
    for (size_t i = 0; i < heap->block_count; i++) {
        Block *block = heap->blocks[i];
        if (block->is_used) {
            open_block(heap, heap->blocks[kept++] = block);
        } else {
            heap->size -= block->count * block->cell_size;
            free(block);
        }
    }
    heap->block_count = kept;
}

// The next one comes after as many bytes as this one scanned, so the cost for each byte is bounded.
__attribute__((noinline)) static void collect(Heap *heap) {
    __builtin_unwind_init(); // Puts the callers' registers on the stack.
    qsort((void *)heap->blocks, heap->block_count, sizeof(Block *), by_address);
    for (size_t i = 0; i < heap->block_count; i++) {
        memset(heap->blocks[i]->marks, 0, heap->blocks[i]->count);
        heap->blocks[i]->is_used = false;
    }
    heap->allocated = heap->scanned = 0;
    scan_stack(heap);
    for (int i = 0; i < COUNT_OF(heap->roots); i++) arena_visit(heap->roots[i], scan, heap);
    sweep(heap);
    heap->allowance = heap->scanned + MIN_BYTES_BETWEEN_COLLECTIONS;
}

static Block *add_block(Heap *heap, size_t cell_size, size_t count) {
    size_t head = (sizeof(Block) + count + GRAIN - 1) / GRAIN * GRAIN;
    Block *block = memset(memory_resize(NULL, head + count * cell_size), 0, head);
    *block = (Block){.cells = (char *)block + head, .cell_size = cell_size, .count = count};
    heap->blocks = (Block **)with_room((void *)heap->blocks, heap->block_count,
                                       &heap->block_capacity, sizeof(Block *));
    heap->size += count * cell_size;
    open_block(heap, block);
    return heap->blocks[heap->block_count++] = block;
}

static void *take_cell(Heap *heap, size_t size) {
    if (size / GRAIN >= CLASS_COUNT) return add_block(heap, size, 1)->cells;
    for (Block **first = &heap->open[size / GRAIN];; *first = (*first)->next) {
        Block *block = *first ? *first : add_block(heap, size, BLOCK_BYTES / size);
        while (block->tried < block->count)
            if (!block->marks[block->tried++]) return block->cells + (block->tried - 1) * size;
    }
}

void *heap_alloc(Heap *heap, size_t size) {
    size = size ? (size + GRAIN - 1) / GRAIN * GRAIN : GRAIN;
    if (heap->allocated > heap->allowance) collect(heap);
    heap->allocated += size;
    return memset(take_cell(heap, size), 0, size);
}
