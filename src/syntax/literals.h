// The values of the scanner's literals. Each function fills in `value` and returns the kind of
// token, which is TOKEN_INVALID, with a message for its value, if the literal is a bad one.
#pragma once

#include "parser.h"

int literal_number(const char *text, YYSTYPE *value);
int literal_color(const char *text, YYSTYPE *value);
int literal_string(Arena *arena, Span span, YYSTYPE *value);

// The message for a character that starts no token.
const char *literal_stray_character(Arena *arena, Span span);
