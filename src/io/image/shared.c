// An image is known by all of its file's bytes: a name, a size and a date can each stay the same
// when the picture does not.
#include "io/image/shared.h"

#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/queue.h>

typedef struct Shared {
    SLIST_ENTRY(Shared) link;
    Arena *arena; // Holds all of this.
    const void *bytes;
    size_t size;
    Image image;
    int holders;
} Shared;

static SLIST_HEAD(, Shared) all;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Shared *hold_existing(const void *bytes, size_t size) {
    pthread_mutex_lock(&lock);
    Shared *shared = SLIST_FIRST(&all);
    while (shared && (shared->size != size || memcmp(shared->bytes, bytes, size) != 0))
        shared = SLIST_NEXT(shared, link);
    if (shared) shared->holders++;
    pthread_mutex_unlock(&lock);
    return shared;
}

static Shared *hold_new(Arena *own, const void *bytes, size_t size, Image image) {
    Shared *shared = ARENA_NEW(own, Shared);
    *shared = (Shared){.arena = own,
                       .bytes = arena_copy(own, bytes, size),
                       .size = size,
                       .image = image,
                       .holders = 1};
    pthread_mutex_lock(&lock);
    SLIST_INSERT_HEAD(&all, shared, link);
    pthread_mutex_unlock(&lock);
    return shared;
}

static void release(void *context) {
    Shared *shared = context;
    pthread_mutex_lock(&lock);
    bool is_last = --shared->holders == 0;
    if (is_last) SLIST_REMOVE(&all, shared, Shared, link);
    pthread_mutex_unlock(&lock);
    if (is_last) arena_free(shared->arena);
}

const char *image_share(Arena *arena, const void *bytes, size_t size, Image *image) {
    Shared *shared = hold_existing(bytes, size);
    if (!shared) {
        Arena *own = arena_new();
        const char *reason = image_decode(own, bytes, size, image);
        if (reason) {
            reason = arena_string(arena, reason, strlen(reason));
            arena_free(own);
            return reason;
        }
        shared = hold_new(own, bytes, size, *image);
    }
    arena_defer(arena, release, shared);
    *image = shared->image;
    return NULL;
}
