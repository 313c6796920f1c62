// Memory that is released all at once. A compiled script, with its tree and its formulas,
// lives in one arena, so that no error path has anything to free. An arena serves one thread.
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

// A place to return to, for scratch memory that is used like a stack.
typedef struct {
    void *block;
    size_t used;
} ArenaMark;

Arena *arena_new(void);
void arena_free(Arena *arena);

// A separate arena that is freed with its parent, and not by itself.
Arena *arena_child(Arena *parent);

// Has `release(context)` called when the arena is freed. The arena must not be rewound past this.
void arena_defer(Arena *arena, void (*release)(void *), void *context);

// Zeroed memory. Blocks of 256 bytes and more are aligned for any vector instruction.
void *arena_alloc(Arena *arena, size_t size);
void *arena_take(Arena *arena, size_t size); // The same, but not zeroed.
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Bytes taken from the system so far, for those who keep a budget.
size_t arena_size(const Arena *arena);

// Calls `visit` on each run of bytes that is in use, those of its children included.
typedef void ArenaVisitor(void *context, const char *start, const char *end);
void arena_visit(const Arena *arena, ArenaVisitor *visit, void *context);

ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// realloc that never returns NULL: running out of memory ends the program with status 1.
void *memory_resize(void *memory, size_t size) __attribute__((returns_nonnull));
