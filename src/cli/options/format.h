// What the command can be asked to do, and the kinds of file that it writes.
#pragma once

#include <stdbool.h>

#include "base/arena.h"

// These are bits, so that an option can name all the tasks that use it.
typedef enum {
    TASK_WINDOW = 1 << 0,
    TASK_PICTURE = 1 << 1,
    TASK_VIDEO = 1 << 2,
    TASK_SHADER = 1 << 3,
    TASK_PAGE = 1 << 4,
    TASK_MESH = 1 << 5,
    TASK_CHECK = 1 << 6,
    TASK_PROBE = 1 << 7,
    TASK_DOC = 1 << 8,
    TASK_LSP = 1 << 9,
} Task;

// As in "has no effect on ...".
const char *task_name(Task task);

enum { FORMAT_PNG, FORMAT_JPEG, FORMAT_EXR };

typedef struct {
    const char *name; // Its extension.
    Task task;
    int kind; // Which of the picture or video formats it is.
    bool is_text;
} Format;

// Both ignore case, and give NULL if there is no such format.
const Format *format_named(const char *name);
const Format *format_of_path(const char *path);

const char *format_names(Arena *arena);

// A numbered path holds `%d`, or `%04d` or `%4d` for at least four digits. Any other `%` is itself.
bool path_is_numbered(const char *path);
const char *path_with_number(Arena *arena, const char *path, int number);
