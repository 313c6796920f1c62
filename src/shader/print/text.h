// Source text that grows in an arena, and the spelling of numbers and types in GLSL.
#pragma once

#include <stdbool.h>

#include "base/list.h"

enum { TEXT_COLUMNS = 120 };

typedef struct {
    Arena *arena;
    LIST(char) chars;
    int depth; // Of the braces that `text_line` has opened.
} Text;

void text_append(Text *text, const char *chars, size_t length);
void text_add(Text *text, const char *string);

// Adds one item to a list with commas between.
void text_item(Text *text, const char *string);

// Adds a line, indented by the braces that earlier lines left open.
void text_line(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Adds the lines of `string` after a blank one. Definitions of one line each stay together.
void text_paragraph(Text *text, const char *string);

const char *text_string(const Text *text);

// The line without its margins, if there is just one; otherwise NULL.
const char *text_only_line(Arena *arena, const char *lines);

// The same code, with each line that is too long broken where it reads best.
const char *text_wrap(Arena *arena, const char *code);

// Any text, made fit to stand in a comment of a shader, even of one inside a web page.
const char *text_comment(Arena *arena, const char *string);

// The shortest literal that gives the same float.
const char *text_number(Arena *arena, double value);
const char *text_vector(Arena *arena, const double *values, int width);
const char *text_type(int width);

// A square matrix from its columns, which is just `m` if they are `m[0]`, `m[1]` and so on.
const char *text_matrix(Arena *arena, const char *const *columns, int size);

// Whether an element is only what rounding has left of a zero, as in a quarter turn.
bool text_is_residue(const double *values, int width, int index);
