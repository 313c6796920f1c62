// Editors save in many ways: in place, by truncating first, or by moving a new file over the old.
// So files are watched by path, and compared with stat. inotify on their folders only says when to
// check. A check every second covers network folders, where inotify is silent.
#include "preview/watch.h"

#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/list.h"
#include "base/map.h"
#include "preview/event.h"

// A save is over when the files have held still for a while. One that is empty or gone is most
// likely in the middle of being saved, and gets longer.
enum { POLL_MS = 1000, STILL_MS = 8, EMPTY_STILL_MS = 250 };

typedef struct {
    const char *path;
    uint64_t stamp;
} File;

typedef LIST(File) FileList;

struct Watch {
    pthread_t thread;
    pthread_mutex_t lock; // For the files and their arena.
    Arena *arena;
    FileList files;
    int notifier, wakeup;
    atomic_bool is_closing;
};

static struct stat status_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static uint64_t stamp_of(const struct stat *status) {
    int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_ctim.tv_sec,
                       status->st_ctim.tv_nsec};
    return hash_bytes(facts, sizeof facts);
}

// How long to wait for stillness, or 0 if nothing has changed since the last check.
static int check_files(Watch *watch) {
    int wait_ms = 0;
    pthread_mutex_lock(&watch->lock);
    LIST_EACH (file, &watch->files) {
        struct stat status = status_of(file->path);
        if (stamp_of(&status) == file->stamp) continue;
        file->stamp = stamp_of(&status);
        if (wait_ms != EMPTY_STILL_MS) wait_ms = status.st_size ? STILL_MS : EMPTY_STILL_MS;
    }
    pthread_mutex_unlock(&watch->lock);
    return wait_ms;
}

static void wait_for_events(Watch *watch, int wait_ms) {
    struct pollfd sources[] = {{watch->notifier, POLLIN}, {watch->wakeup, POLLIN}};
    poll(sources, COUNT_OF(sources), wait_ms);
    char events[sizeof(struct inotify_event) + NAME_MAX + 1];
    for (int i = 0; i < COUNT_OF(sources); i++)
        while (sources[i].revents && read(sources[i].fd, events, sizeof events) > 0) continue;
}

static void *keep_watch(void *context) {
    Watch *watch = context;
    Uint64 due = 0; // When to announce the change that was seen, if there is one.
    while (!watch->is_closing) {
        wait_for_events(watch, due ? STILL_MS : POLL_MS);
        int wait_ms = check_files(watch);
        if (wait_ms) due = sdl.GetTicks64() + (Uint64)wait_ms;
        if (!due || sdl.GetTicks64() < due) continue;
        due = 0;
        event_post(EVENT_FILES_CHANGED);
    }
    return NULL;
}

Watch *watch_new(void) {
    Watch *watch = memory_resize(NULL, sizeof *watch);
    *watch = (Watch){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .arena = arena_new(),
                     .notifier = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                     .wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
    pthread_create(&watch->thread, NULL, keep_watch, watch);
    return watch;
}

void watch_free(Watch *watch) {
    watch->is_closing = true;
    eventfd_write(watch->wakeup, 1);
    pthread_join(watch->thread, NULL);
    close(watch->notifier);
    close(watch->wakeup);
    arena_free(watch->arena);
    free(watch);
}

struct timespec watch_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

// A link can be pointed elsewhere, and its target can be saved, so both folders matter.
static void watch_folders(const Watch *watch, const char *path) {
    const uint32_t saves = IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE | IN_ATTRIB;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    inotify_add_watch(watch->notifier, dirname(copy), saves);
    if (realpath(path, copy)) inotify_add_watch(watch->notifier, dirname(copy), saves);
}

// A stamp of 0 matches no file, so the next check will see a change.
static uint64_t first_stamp(const Watch *watch, const char *path, struct timespec since) {
    for (int i = 0; i < watch->files.count; i++)
        if (strcmp(watch->files.items[i].path, path) == 0) return watch->files.items[i].stamp;
    struct stat status = status_of(path);
    struct timespec saved = status.st_ctim;
    bool is_newer =
        saved.tv_sec != since.tv_sec ? saved.tv_sec > since.tv_sec : saved.tv_nsec >= since.tv_nsec;
    return is_newer ? 0 : stamp_of(&status);
}

void watch_set(Watch *watch, const char *const *paths, int count, struct timespec since) {
    Arena *arena = arena_new();
    FileList files = {0};
    pthread_mutex_lock(&watch->lock);
    for (int i = 0; i < count; i++) {
        watch_folders(watch, paths[i]);
        LIST_PUSH(arena, &files,
                  (File){arena_format(arena, "%s", paths[i]), first_stamp(watch, paths[i], since)});
    }
    arena_free(watch->arena);
    watch->arena = arena;
    watch->files = files;
    pthread_mutex_unlock(&watch->lock);
    eventfd_write(watch->wakeup, 1);
}
