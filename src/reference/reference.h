// The library's reference, read from the comments of the files that are built into the program.
//
// A line `//! Topic` names the topic of what follows it. The `///` lines above a top-level `fn` or
// `let` hold paragraphs: a summary, any details, perhaps one that starts with "Distance:", and an
// example, which is indented by four spaces. Names that start with `_` are internal.
#pragma once

#include <stdio.h>

#include "script/script.h"
#include "syntax/ast.h"

// A part that the comment lacks is "". Each paragraph is one line, with code in backquotes.
typedef struct {
    const char *name, *topic;
    const char *signature; // On one line; for a value, its name.
    const char *summary;
    LIST(const char *) details;
    const char *distance;        // What follows "Distance: ".
    const char *example;         // A whole script, with a newline after each line.
    const AstFunction *function; // NULL for a value.
    Span span;                   // Of the name.
} ReferenceEntry;

// Every public name, by topic and then in the order of the source.
typedef LIST(ReferenceEntry) Reference;

Reference reference_load(Arena *arena);

// The words of the language itself, such as `let`.
Reference reference_keywords(Arena *arena);

// The top-level names of a script, and of the files that it imports. The topic of each is its
// file's path. Returns NULL, or why the script could not be read.
const char *reference_load_script(Arena *arena, const ScriptOptions *script, Reference *reference);

// NULL if there is no such name.
const ReferenceEntry *reference_find(const Reference *reference, const char *name);

// An entry as Markdown, without a heading.
const char *reference_markdown(Arena *arena, const ReferenceEntry *entry);

// The same as plain text, filled to the width of a terminal.
void reference_print_entry(FILE *stream, const ReferenceEntry *entry);

// Serves `--doc`: the index if `query` is NULL, else the entry or topic of that name, else the
// entries that mention it. With none of those it says so on `errors`, and returns false. If the
// script has a path, its names come before the library's, and take the place of the index.
bool reference_print(const ScriptOptions *script, const char *query, FILE *stream, FILE *errors);
