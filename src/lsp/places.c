// Converts between the front end's paths and byte offsets and the protocol's URIs and positions.
#include "lsp/places.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

static const char file_scheme[] = "file://";

const char *places_path(Arena *arena, const char *uri) {
    if (strncmp(uri, file_scheme, strlen(file_scheme)) != 0) return "untitled.sdf";
    char *path = arena_alloc(arena, strlen(uri)), *next = path;
    for (const char *at = strchrnul(uri + strlen(file_scheme), '/'); *at; at++) {
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *next++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *next++ = *at;
        }
    }
    return path;
}

const char *places_uri(Arena *arena, const char *path) {
    char absolute[PATH_MAX];
    if (realpath(path, absolute)) path = absolute;
    char *uri = arena_alloc(arena, sizeof file_scheme + strlen(path) * strlen("%00"));
    char *next = stpcpy(uri, file_scheme);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool is_plain = *at < 0x80 && (isalnum(*at) || strchr("/-._~", *at));
        next += sprintf(next, is_plain ? "%c" : "%%%02X", *at);
    }
    return uri;
}

static int utf16_units(int32_t code) {
    return code > 0xffff ? 2 : 1;
}

int places_utf16_length(const char *text) {
    int length = 0;
    for (const char *end = text + strlen(text); text < end;)
        length += utf16_units(utf8_next(&text, end));
    return length;
}

static void step(PositionCache *cache) {
    const Source *source = cache->source;
    const char *at = source->text + cache->offset;
    int32_t code = utf8_next(&at, source->text + source->size);
    cache->offset = (uint32_t)(at - source->text);
    cache->character += utf16_units(code);
    if (code == '\n' || (code == '\r' && *at != '\n')) {
        cache->line++;
        cache->character = 0;
    }
}

uint32_t places_offset(const Source *source, const json_t *position) {
    json_int_t line = json_integer_value(json_object_get(position, "line"));
    json_int_t character = json_integer_value(json_object_get(position, "character"));
    PositionCache cache = {source};
    while (cache.offset < source->size && cache.line < line) step(&cache);
    uint32_t line_end = source_line(source, cache.offset).end;
    while (cache.offset < line_end && cache.character < character) step(&cache);
    return cache.offset;
}

static json_t *position_at(PositionCache *cache, const Source *source, uint32_t offset) {
    if (cache->source != source || cache->offset > offset) *cache = (PositionCache){source};
    while (cache->offset < offset) step(cache);
    return json_pack("{si si}", "line", cache->line, "character", cache->character);
}

json_t *places_range(PositionCache *cache, Span span) {
    json_t *start = position_at(cache, span.source, span.start);
    return json_pack("{so so}", "start", start, "end", position_at(cache, span.source, span.end));
}
