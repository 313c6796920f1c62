// An arena is a chain of blocks that grow in size up to a cap. Blocks given up by a rewind are
// kept for the next allocations, so scratch use in a hot loop never reaches malloc.
#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    FIRST_BLOCK_SIZE = 16 << 10,
    LARGEST_BLOCK_SIZE = 16 << 20,
    HUGE_PAGE_SIZE = 2 << 20,
    WORD_ALIGNMENT = 8,
    VECTOR_ALIGNMENT = 64,
    VECTOR_BLOCK_SIZE = 256,
};

typedef struct Block {
    struct Block *next;
    size_t size, used;
    char bytes[];
} Block;

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *);
    void *context;
} Deferred;

struct Arena {
    Block *first, *current;
    Deferred *deferred;
    Arena *children, *sibling;
    size_t size;
};

static _Noreturn void run_out_of_memory(void) {
    fputs("sdfc: error: out of memory\n", stderr);
    _Exit(1);
}

void *memory_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) run_out_of_memory();
    return resized;
}

// The largest blocks go straight back to the system. malloc would keep them once it had seen one
// freed, and the holes that they leave in its heap add half as much again to a large script's peak.
static bool is_mapped(size_t size) {
    return size >= LARGEST_BLOCK_SIZE;
}

static void block_free(Block *block) {
    if (is_mapped(block->size))
        munmap(block, sizeof(Block) + block->size);
    else
        free(block);
}

// Asking for huge pages spares a large script thousands of page faults.
static Block *block_new(Arena *arena, size_t size) {
    Block *block = is_mapped(size) ? mmap(NULL, sizeof(Block) + size, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                   : memory_resize(NULL, sizeof(Block) + size);
    if (block == MAP_FAILED) run_out_of_memory();
    size_t lead = -(uintptr_t)block & (HUGE_PAGE_SIZE - 1);
    if (size >= lead + HUGE_PAGE_SIZE) madvise((char *)block + lead, size - lead, MADV_HUGEPAGE);
    *block = (Block){.size = size};
    arena->size += size;
    return block;
}

Arena *arena_new(void) {
    Arena *arena = memory_resize(NULL, sizeof *arena);
    *arena = (Arena){0};
    arena->first = arena->current = block_new(arena, FIRST_BLOCK_SIZE);
    return arena;
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_new();
    child->sibling = parent->children;
    return parent->children = child;
}

void arena_defer(Arena *arena, void (*release)(void *), void *context) {
    Deferred deferred = {arena->deferred, release, context};
    arena->deferred = arena_copy(arena, &deferred, sizeof deferred);
}

void arena_free(Arena *arena) {
    if (!arena) return;
    for (Deferred *each = arena->deferred; each; each = each->next) each->release(each->context);
    for (Arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        arena_free(child);
    }
    for (Block *block = arena->first, *next; block; block = next) {
        next = block->next;
        block_free(block);
    }
    free(arena);
}

static void open_block(Arena *arena, size_t needed) {
    Block *block = arena->current;
    // Spare blocks that are too small would only make the next one larger.
    for (Block *spare; (spare = block->next) && spare->size < needed;) {
        block->next = spare->next;
        arena->size -= spare->size;
        block_free(spare);
    }
    if (!block->next) {
        size_t usual = arena->size < LARGEST_BLOCK_SIZE / 4 ? 3 * arena->size : LARGEST_BLOCK_SIZE;
        block->next = block_new(arena, needed > usual ? needed : usual);
    }
    arena->current = block->next;
    arena->current->used = 0;
}

void *arena_take(Arena *arena, size_t size) {
    size_t alignment = size >= VECTOR_BLOCK_SIZE ? VECTOR_ALIGNMENT : WORD_ALIGNMENT;
    if (arena->current->size - arena->current->used < size + alignment)
        open_block(arena, size + alignment);
    Block *block = arena->current;
    block->used += -(uintptr_t)(block->bytes + block->used) & (alignment - 1);
    void *memory = block->bytes + block->used;
    block->used += size;
    return memory;
}

void *arena_alloc(Arena *arena, size_t size) {
    return memset(arena_take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_take(arena, length + 1);
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_take(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

size_t arena_size(const Arena *arena) {
    return arena->size;
}

void arena_visit(const Arena *arena, ArenaVisitor *visit, void *context) {
    for (const Block *block = arena->first; block != arena->current->next; block = block->next)
        visit(context, block->bytes, block->bytes + block->used);
    for (const Arena *child = arena->children; child; child = child->sibling)
        arena_visit(child, visit, context);
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->current, arena->current->used};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    arena->current = mark.block;
    arena->current->used = mark.used;
}
