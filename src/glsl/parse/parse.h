// From text to a tree: the scanner, the preprocessor, and what feeds grammar/glsl.y.
#pragma once

#include "glsl/unit.h"

typedef enum {
    GLSL_TOKEN_NAME,
    GLSL_TOKEN_NUMBER,
    GLSL_TOKEN_STRING,
    GLSL_TOKEN_SYMBOL, // Or any stray character.
} GlslTokenKind;

struct GlslToken {
    GlslTokenKind kind;
    bool starts_line, follows_space;
    bool is_spent; // It was met inside its own macro, and is never expanded.
    const Name *name;
    Span span; // For what a macro brings, the place where that is used.
};

typedef struct GlslMacro {
    const Name *name;
    Span span;
    bool is_function, is_defined, is_expanding;
    LIST(const Name *) parameters;
    GlslTokens body;
} GlslMacro;

static inline bool token_is(const GlslToken *token, const char *text) {
    return token->name->text[0] == text[0] && !strcmp(token->name->text, text);
}

static inline Span span_through(Span first, Span last) {
    if (first.source == last.source && last.end > first.end) first.end = last.end;
    return first;
}

// scan.c

GlslTokens scan_tokens(GlslUnit *unit, const Source *source);

// The one token that two make together, for `##`.
GlslToken scan_pasted(GlslUnit *unit, GlslToken a, GlslToken b);

GlslExpression *scan_number(GlslUnit *unit, const GlslToken *token);

// macros.c and preprocess.c

GlslMacro *macros_find(GlslUnit *unit, const Name *name);
void macros_define(GlslUnit *unit, GlslTokens line); // What follows `#define`.
void macros_expand(GlslUnit *unit, GlslTokens input, GlslTokens *output);

GlslTokens preprocess(GlslUnit *unit, const Source *source);

// parse.c

// Must come before any other name, so that a keyword's or a symbol's id is its place in a table.
void words_intern(GlslUnit *unit);

GlslStatements parse_items(GlslUnit *unit, GlslTokens tokens);
GlslStatement *parse_body(GlslUnit *unit, GlslTokens tokens);
GlslExpression *parse_expression(GlslUnit *unit, GlslTokens tokens, Span place);

typedef struct {
    GlslUnit *unit;
    GlslTokens tokens;
    int next;
    int start; // The token that tells the grammar what to expect, until it has been read.
    bool skips_bodies;
    Span latest, before; // Of the last two tokens read.
    GlslStatement *statement;
    GlslExpression *expression;
} GlslParser;

// build.c

// Arguments that are NULL are left out.
GlslExpression *tree_expression(GlslUnit *unit, GlslExpressionKind kind, Span span,
                                GlslExpression *a, GlslExpression *b);
GlslExpression *tree_argument(GlslUnit *unit, GlslExpression *whole, GlslExpression *arg);
GlslExpression *tree_operator(GlslUnit *unit, GlslExpressionKind kind, GlslOperator op, Span span,
                              GlslExpression *a, GlslExpression *b);
GlslExpression *tree_named(GlslUnit *unit, GlslExpressionKind kind, Span span, const Name *name,
                           GlslExpression *a);
GlslExpression *tree_literal(GlslUnit *unit, Span span, GlslBase base, double number);
GlslExpression *tree_increment(GlslUnit *unit, GlslOperator op, Span span, GlslExpression *target,
                               bool gives_old_value);
GlslExpression *tree_call(GlslUnit *unit, Span span, GlslExpression *callee, GlslExpression *args);
GlslExpression *tree_struct(GlslUnit *unit, Span span, const Name *name, GlslStatement *members);

GlslStatement *tree_statement(GlslUnit *unit, GlslStatement model);
GlslStatement *tree_item(GlslUnit *unit, GlslStatement *block, GlslStatement *item);

// Adds a variable to a declaration. The declarator and the value may be NULL.
GlslStatement *tree_variable(GlslUnit *unit, GlslStatement *declaration, GlslExpression *declarator,
                             GlslExpression *value);

// The body of a loop whose condition is a declaration: `{ declaration; if (!name) break; body }`.
GlslStatement *tree_tested_body(GlslUnit *unit, GlslStatement *declaration, GlslStatement *body);
GlslStatement *tree_function(GlslUnit *unit, Span head, const GlslStatement *type,
                             const GlslExpression *name, const GlslStatement *parameters);
