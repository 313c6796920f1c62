// Files and positions as the protocol writes them: URIs, and lines and UTF-16 units from 0.
#pragma once

#include <jansson.h>

#include "base/source.h"

// Any URI that is not a file's, such as an unsaved buffer's, gives a name in the current folder.
const char *places_path(Arena *arena, const char *uri);
const char *places_uri(Arena *arena, const char *path);

// A position past the end of its line, or of the text, stands for that end.
uint32_t places_offset(const Source *source, const json_t *position);

// Remembers where it last measured, so that spans in order take one pass. Start it zeroed.
typedef struct {
    const Source *source;
    uint32_t offset;
    int line, character;
} PositionCache;

json_t *places_range(PositionCache *cache, Span span);
int places_utf16_length(const char *text);
