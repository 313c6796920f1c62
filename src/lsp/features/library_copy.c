// The copies lie side by side in one folder for each version. They are written afresh each time, so
// a stale or edited one never shows.
#include "lsp/features/library_copy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/output.h"

static const char folder_name[] = "/sdfc-" PACKAGE_VERSION "-library/";

const char *library_copy_write(Arena *arena, const Source *source) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || *cache != '/') cache = home ? arena_format(arena, "%s/.cache", home) : NULL;
    if (!cache) return NULL;
    mkdir(cache, S_IRWXU);
    char *path = arena_format(arena, "%s%s", cache, folder_name);
    mkdir(path, S_IRWXU);

    size_t name_start = strlen(path);
    path = arena_format(arena, "%s%s", path, source->path);
    for (char *slash; (slash = strchr(path + name_start, '/'));) *slash = '-';
    Output output;
    if (!output_open(&output, path)) return NULL;
    fwrite(source->text, 1, source->size, output.stream);
    return output_commit(&output) ? path : NULL;
}

bool library_copy_is_at(const char *path) {
    return strstr(path, folder_name);
}
