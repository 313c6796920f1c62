// How the window's other threads talk to the one that handles input: through SDL's queue.
#pragma once

#include "preview/sdl.h"

typedef enum {
    EVENT_FILES_CHANGED = SDL_USEREVENT,
    EVENT_COMPILED,
    EVENT_RESULT,
    EVENT_MESSAGE, // `user.data1` is text for the user, which the receiver frees.
} EventKind;

void event_post(EventKind kind);
void event_post_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
