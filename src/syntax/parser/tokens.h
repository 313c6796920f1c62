// The filter between the scanner and the grammar.
#pragma once

#include "syntax/parser/parser_state.h"

// bison's yylex.
int tokens_next(YYSTYPE *value, Span *span, Parser *parser);

// Whether a line that starts with this kind of token goes on with the line above.
bool token_continues_statement(int kind);

// After a syntax error: whether the statement has a '(' or '[' that nothing further on closes.
bool tokens_is_unclosed(const Parser *parser);

// After a syntax error: makes the next token the END of the broken statement.
void tokens_abandon_statement(Parser *parser, bool is_unclosed);
