#include "io/model/headers.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { STL_HEADER_SIZE = 84, STL_FACET_SIZE = 50 };

// Text as editors save it: with a byte-order mark, in UTF-16, or after empty lines.
static void trim_text(Arena *arena, ModelFile *file) {
    if (file->size >= 2 &&
        (!memcmp(file->bytes, "\xff\xfe", 2) || !memcmp(file->bytes, "\xfe\xff", 2))) {
        char *text =
            g_convert(file->bytes, (gssize)file->size, "UTF-8", "UTF-16", NULL, NULL, NULL);
        if (text) file->bytes = arena_string(arena, text, file->size = strlen(text));
        g_free(text);
    }
    size_t skipped = strncmp(file->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    skipped += strspn(file->bytes + skipped, " \t\r\n");
    file->bytes += skipped;
    file->size -= skipped;
}

const char *stl_check(Arena *arena, ModelFile *file) {
    uint32_t count = 0;
    if (file->size >= STL_HEADER_SIZE) memcpy(&count, file->bytes + STL_HEADER_SIZE - 4, 4);
    size_t binary_size = STL_HEADER_SIZE + STL_FACET_SIZE * (size_t)GUINT32_FROM_LE(count);
    // Some programs pad the end. In text, the bytes of the count would make gigabytes.
    if (count > 0 && binary_size <= file->size) {
        file->size = binary_size;
        return NULL;
    }
    trim_text(arena, file);
    if (strlen(file->bytes) < file->size && count > 0)
        return arena_format(arena,
                            "it is cut short, or is no STL file: it should hold %u triangles",
                            GUINT32_FROM_LE(count));
    char *text = arena_string(arena, file->bytes, file->size);
    for (char *letter = text; *letter; letter++) *letter = g_ascii_tolower(*letter);
    file->bytes = text;
    if (strncmp(text, "solid", 5) != 0) return "it is not an STL file, or holds no triangles";
    const char *end = g_strrstr(text, "endsolid");
    return end && !strstr(end, "vertex ") ? NULL : "it is cut short: it does not end in `endsolid`";
}

const char *obj_check(Arena *arena, ModelFile *file) {
    trim_text(arena, file);
    return NULL;
}

static long ply_count(const char *header, const char *element) {
    const char *line = strstr(header, element);
    return line ? strtol(line + strlen(element), NULL, 10) : 0;
}

const char *ply_check(Arena *arena, ModelFile *file) {
    trim_text(arena, file);
    const char *end = strstr(file->bytes, "end_header");
    if (strncasecmp(file->bytes, "ply", 3) != 0 || !end) return "it is not a PLY file";
    const char *header = arena_string(arena, file->bytes, (size_t)(end - file->bytes));
    file->least_faces = ply_count(header, "element face");
    if (file->least_faces <= 0) return "it holds no triangles";
    // Each item is a line of text, or else three floats for a vertex and four numbers for a face.
    double vertices = (double)ply_count(header, "element vertex"),
           faces = (double)file->least_faces;
    double room = (double)(file->bytes + file->size - end), lines = 0;
    if (!strstr(header, "format ascii"))
        return 12 * vertices + 4 * faces > room ? "it is cut short" : NULL;
    for (; *end; end++) lines += *end == '\n' || (*end == '\r' && end[1] != '\n');
    return vertices + faces > lines ? "it is cut short" : NULL;
}
