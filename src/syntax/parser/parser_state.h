// What the grammar's actions, the token filter and the error messages share during one parse.
#pragma once

#include "syntax/parse.h"
#include "syntax/parser/scanner.h"

typedef struct {
    char kind;
    int after; // The kind of the token before it, which tells `if (` from `f(`.
    int indent;
    Span span;
} Bracket;

struct Parser {
    Scanner scanner;
    Arena *arena;
    Diagnostics *diagnostics;
    Ast *file;
    int error_count;
    bool has_stopped; // Nothing more is read or reported.

    // `current` is the token that the grammar is looking at, unless an END has been put before it.
    // Only a token that the grammar has moved past opens or closes a bracket.
    Token previous, current;
    bool is_at_end;
    Bracket *brackets;
    int depth;
    Span suspect_brace; // The first whose partner is indented less than it is.

    // How to reach the next statement after a syntax error.
    enum { RECOVERY_NONE, RECOVERY_TO_END, RECOVERY_TO_NEXT_LINE } recovery;
};

// Returns false if the error was left out, so that no note should follow.
bool parser_error(Parser *parser, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Reports a last error, and treats the text as if it ended here.
void parser_give_up(Parser *parser, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The innermost open bracket. At the top level that is a '{' with no span.
static inline const Bracket *parser_bracket(const Parser *parser) {
    return &parser->brackets[parser->depth];
}
