// The filter between the scanner and the grammar.
#pragma once

#include "syntax/parser_state.h"

// bison's yylex.
int tokens_next(YYSTYPE *value, Span *span, Parser *parser);

// After a syntax error: whether the statement has a '(' or '[' that nothing further on closes.
bool tokens_is_unclosed(const Parser *parser);

// After a syntax error: makes the next token the END of the broken statement.
void tokens_abandon_statement(Parser *parser, bool is_unclosed);
