// Guesses what the writer of a syntax error meant.
#pragma once

#include "syntax/parser/parser_state.h"

// The kinds of token that the grammar would have taken.
typedef struct {
    bool kinds[TOKEN_UNARY + 1];
} Expected;

// Whether a value could have stood at the parser's current token.
bool hints_wants_value(const Parser *parser, const Expected *expected);

// A message that gives the sdfc spelling of what the current token is part of, or NULL.
const char *hints_guess(const Parser *parser, const Expected *expected);

// A message if the byte at `offset` is a comma between two digits, or NULL.
const char *hints_decimal_comma(const Source *source, uint32_t offset);
