// Paths are kept as the user would write them, since they appear in messages.
#include "script/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "script/script_limits.h"

enum { FIRST_READ_SIZE = 1 << 16 };

const char *files_beside(Arena *arena, const char *script_path, const char *name) {
    const char *slash = strrchr(script_path, '/');
    int length = slash && name[0] != '/' ? (int)(slash + 1 - script_path) : 0;
    // A file named "-" is not standard input.
    return arena_format(arena, "%.*s%s", length, script_path,
                        length == 0 && strcmp(name, "-") == 0 ? "./-" : name);
}

const char *files_import_path(Arena *arena, const char *importer_path, const char *name,
                              const char *const *folders, int place) {
    if (place == 0 || name[0] == '/') return files_beside(arena, importer_path, name);
    return arena_format(arena, "%s/%s", folders[place - 1], name);
}

const char *files_fault(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return strerror(errno);
    return S_ISREG(status.st_mode) ? NULL : "it is not a regular file";
}

static const Source *read_stream(Arena *arena, FILE *stream, const char *path, const char **fault) {
    char *text = NULL;
    size_t size = 0;
    for (size_t room = FIRST_READ_SIZE; size <= MAX_SOURCE_BYTES; room *= 2) {
        if (room > MAX_SOURCE_BYTES) room = MAX_SOURCE_BYTES + 1;
        text = memory_resize(text, room);
        size += fread(text + size, 1, room - size, stream);
        if (size < room) break;
    }
    *fault = ferror(stream) ? strerror(errno) : NULL;
    if (size > MAX_SOURCE_BYTES)
        *fault = arena_format(arena, "it is larger than %d MB", MAX_SOURCE_BYTES >> 20);
    Source source = {arena_format(arena, "%s", path),
                     *fault ? NULL : arena_string(arena, text, size), (uint32_t)size};
    free(text);
    return *fault ? NULL : arena_copy(arena, &source, sizeof source);
}

const Source *files_read(Arena *arena, const char *path, const char **fault) {
    if (strcmp(path, "-") == 0) return read_stream(arena, stdin, STANDARD_INPUT_NAME, fault);
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        *fault = strerror(errno);
        return NULL;
    }
    const Source *source = read_stream(arena, stream, path, fault);
    fclose(stream);
    return source;
}

const Source *files_read_import(Arena *arena, const char *importer_path, const char *name,
                                const char *const *folders, int folder_count) {
    for (int place = 0; place <= folder_count; place++) {
        const char *path = files_import_path(arena, importer_path, name, folders, place), *fault;
        if (!files_fault(path)) return files_read(arena, path, &fault);
    }
    return NULL;
}
