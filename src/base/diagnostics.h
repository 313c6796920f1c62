// Errors and warnings about a script. They are collected, not printed, so that the command, the
// preview and the language server can each show them in their own way.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/list.h"
#include "base/map.h"
#include "base/source.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

// A hint, or a related place such as a call that led to the mistake.
typedef struct {
    Span span;
    const char *message;
} Note;

typedef struct {
    Severity severity;
    Span span;
    const char *message;
    LIST(Note) notes;
} Diagnostic;

// Give it an arena and leave the rest zeroed.
typedef struct {
    Arena *arena;
    LIST(Diagnostic) list;
    int error_count;
    Map seen;         // The messages so far, by place and text.
    bool was_dropped; // The latest was a repeat.
} Diagnostics;

// A repeat of an earlier diagnostic is dropped, with its notes.
void diagnostics_report(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                        ...) __attribute__((format(printf, 4, 5)));
void diagnostics_vreport(Diagnostics *diagnostics, Severity severity, Span span, const char *format,
                         va_list arguments) __attribute__((format(printf, 4, 0)));

// Adds a note to the latest diagnostic.
void diagnostics_note(Diagnostics *diagnostics, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Prints each with its source line underlined. No control character of a script gets through.
void diagnostics_print(const Diagnostics *diagnostics, FILE *stream, bool in_color);
