#include "cpu/tape/scratch.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_key_t key;
static _Thread_local Arena *scratch;
static _Thread_local MemoEntry *table;

static void release(void *arena) {
    arena_free(arena);
}

static void make_key(void) {
    if (pthread_key_create(&key, release) != 0) abort();
}

Arena *thread_scratch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (scratch) return scratch;
    pthread_once(&once, make_key);
    scratch = arena_new();
    pthread_setspecific(key, scratch);
    return scratch;
}

// It lies in a child, which no rewinding reaches.
MemoEntry *memo_table(void) {
    if (!table) table = ARENA_ARRAY(arena_child(thread_scratch()), MemoEntry, 1 << MEMO_ENTRY_BITS);
    return table;
}
