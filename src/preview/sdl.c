// SDL2_ttf depends on SDL2, so one handle finds the functions of both. It is never closed.
#include "preview/sdl.h"

#include <dlfcn.h>

#include "base/list.h"

struct SdlFunctions sdl;
struct TtfFunctions ttf;

#define SDL_ENTRY(name) {"SDL_" #name, (void *)&sdl.name},
#define TTF_ENTRY(name) {"TTF_" #name, (void *)&ttf.name},

static const struct {
    const char *name;
    void *pointer;
} entries[] = {USED_SDL_FUNCTIONS(SDL_ENTRY) USED_TTF_FUNCTIONS(TTF_ENTRY)};

const char *sdl_load(void) {
    void *library = dlopen("libSDL2_ttf-2.0.so.0", RTLD_LAZY);
    if (!library) return dlerror();
    for (int i = 0; i < COUNT_OF(entries); i++) {
        void *function = dlsym(library, entries[i].name);
        if (!function) return dlerror();
        memcpy(entries[i].pointer, (void *)&function, sizeof function);
    }
    return NULL;
}
