// Posts EVENT_FILES_CHANGED when any of a set of files has been saved, made or removed.
#pragma once

#include <time.h>

typedef struct Watch Watch;

Watch *watch_new(void);
void watch_free(Watch *watch);

// The present moment, on the clock that files are stamped by.
struct timespec watch_now(void);

// Watches these paths in place of the earlier ones. They were read some time after `since`, so a
// save since then counts too.
void watch_set(Watch *watch, const char *const *paths, int count, struct timespec since);
