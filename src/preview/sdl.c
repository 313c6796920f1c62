// The table is shared by all the window's files, so it is filled in here and not by each of them.
#include "preview/sdl.h"

#include "base/system/dynamic.h"

struct SdlFunctions sdl;

#define SDL_NAME_OF(name) "SDL_" #name "\0"

const char *sdl_load(void) {
    return dynamic_load(SDL_LIBRARY, USED_SDL_FUNCTIONS(SDL_NAME_OF), &sdl);
}
