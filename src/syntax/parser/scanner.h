// The interface of grammar/lexer.l.
#pragma once

#include "parser.h"

// What lies between a token and the one before it, comments aside.
typedef enum { GAP_NONE, GAP_NEWLINE, GAP_BLANK_LINE } Gap;

typedef struct {
    int kind; // A TOKEN_ constant, or the character itself.
    Gap gap;
    int indent; // Of the token's line.
    Span span;
    YYSTYPE value;
} Token;

typedef struct {
    Span span;
    Names *names;
    void *flex;
    char *buffer;
    int indent;
    bool is_fresh;
} Scanner;

void scanner_open(Scanner *scanner, Span span, Names *names);
void scanner_next(Scanner *scanner, Token *token);
void scanner_close(Scanner *scanner);

static inline bool token_opens(int kind) {
    return kind == '(' || kind == '[' || kind == '{';
}

static inline bool token_closes(int kind) {
    return kind == ')' || kind == ']' || kind == '}';
}
