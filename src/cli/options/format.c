// One table lists the output formats. A numbered path is taken apart here and never handed to
// printf, since a user's path is no format string.
#include "cli/options/format.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/list.h"
#include "io/video/video.h"
#include "shader/dialect/dialect.h"

static const Format formats[] = {
    {"png", TASK_PICTURE, FORMAT_PNG, false},
    {"jpg", TASK_PICTURE, FORMAT_JPEG, false},
    {"jpeg", TASK_PICTURE, FORMAT_JPEG, false},
    {"exr", TASK_PICTURE, FORMAT_EXR, false},
    {"frag", TASK_SHADER, 0, true},
    {"glsl", TASK_SHADER, 0, true},
    {"wgsl", TASK_SHADER, DIALECT_WGSL, true},
    {"hlsl", TASK_SHADER, DIALECT_HLSL, true},
    {"html", TASK_PAGE, 0, true},
    {"gif", TASK_VIDEO, VIDEO_GIF, false},
    {"mp4", TASK_VIDEO, VIDEO_MP4, false},
    {"mov", TASK_VIDEO, VIDEO_MOV, false},
    {"webm", TASK_VIDEO, VIDEO_WEBM, false},
    {"stl", TASK_MESH, 0, false},
    {"obj", TASK_MESH, 0, true},
    {"ply", TASK_MESH, 0, false},
    {"3mf", TASK_MESH, 0, false},
    {"glb", TASK_MESH, 0, false},
    {"svg", TASK_MESH, 0, true},
    {"dxf", TASK_MESH, 0, true},
};

const char *task_name(Task task) {
    static const char *const names[] = {"the window", "a picture", "a video", "a shader",
                                        "a web page", "a mesh",    "--check", "--probe",
                                        "--doc",      "--lsp"};
    return names[ffs((int)task) - 1];
}

const Format *format_named(const char *name) {
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0) return &formats[i];
    return NULL;
}

const Format *format_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? format_named(dot + 1) : NULL;
}

const char *format_names(Arena *arena) {
    const char *names = formats[0].name;
    for (int i = 1; i < COUNT_OF(formats); i++)
        names = arena_format(arena, "%s, %s", names, formats[i].name);
    return names;
}

static const char *find_number(const char *path) {
    for (const char *at = path; (at = strchr(at, '%')); at++) {
        const char *rest = at + 1 + (at[1] == '0');
        if (rest[isdigit((unsigned char)*rest) != 0] == 'd') return at;
    }
    return NULL;
}

bool path_is_numbered(const char *path) {
    return find_number(path) != NULL;
}

const char *path_with_number(Arena *arena, const char *path, int number) {
    const char *at = find_number(path);
    if (!at) return path;
    int digits = (int)strtol(at + 1, NULL, 10);
    return arena_format(arena, "%.*s%0*d%s", (int)(at - path), path, digits, number,
                        strchr(at, 'd') + 1);
}
