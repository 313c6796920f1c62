// The values of the scanner's literals. Each function fills in `value` and returns the kind of
// token, which is TOKEN_INVALID, with a message for its value, if the literal is a bad one.
#pragma once

#include "parser.h"

#define LITERAL_NOT_UTF8 "this text is not UTF-8; save the file as UTF-8"
#define LITERAL_NO_UNITS                                                                           \
    "a length takes no unit: write 5, not 5mm; in STL and 3MF files, 1 is a millimetre"

int literal_number(const char *text, YYSTYPE *value);
int literal_color(const char *text, YYSTYPE *value);
int literal_string(Arena *arena, Span span, YYSTYPE *value);
