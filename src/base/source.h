// Script text, and places in it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    const char *path; // As shown to the user.
    const char *text; // Ends in a NUL, and may hold others.
    uint32_t size;
    bool is_library; // Built into the program, so never the place to report a user's mistake.
} Source;

// The bytes from `start` up to `end`. A span with no source stands for no place.
typedef struct {
    const Source *source;
    uint32_t start, end;
} Span;

// Both count from 1; a column is a character, not a byte.
typedef struct {
    int line, column;
} Position;

Position source_position(const Source *source, uint32_t offset);

// The line that holds this offset, without its ending or a byte-order mark. Lines end in LF, CRLF
// or CR.
Span source_line(const Source *source, uint32_t offset);

static inline const char *span_text(Span span) {
    return span.source->text + span.start;
}

static inline int span_length(Span span) {
    return (int)(span.end - span.start);
}
