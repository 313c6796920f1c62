// SDL's queue may be fed from any thread, and wakes the one that waits on it.
#include "preview/event.h"

void event_post(EventKind kind) {
    sdl.PushEvent(&(SDL_Event){.user = {.type = kind}});
}

void event_post_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) >= 0)
        sdl.PushEvent(&(SDL_Event){.user = {.type = EVENT_MESSAGE, .data1 = text}});
    va_end(arguments);
}
