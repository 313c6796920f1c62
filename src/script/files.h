// How a script's files are found and read. A script can only name regular files: a device or a pipe
// could block for ever, or never end.
#pragma once

#include "base/source.h"

#define STANDARD_INPUT_NAME "<stdin>"

// The path that `name` has in a script, which is beside that script unless it is absolute.
const char *files_beside(Arena *arena, const char *script_path, const char *name);

// Place 0 is beside the importing script, and place i is in the i-th of the folders.
const char *files_import_path(Arena *arena, const char *importer_path, const char *name,
                              const char *const *folders, int place);

// Why a script may not read this path, or NULL.
const char *files_fault(const char *path);

// Reads a script of any kind of file, where "-" is standard input. On failure it returns NULL and
// says why in `fault`.
const Source *files_read(Arena *arena, const char *path, const char **fault);

// The script that an `import` names, or NULL.
const Source *files_read_import(Arena *arena, const char *importer_path, const char *name,
                                const char *const *folders, int folder_count);
