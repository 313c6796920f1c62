// Feeds tokens to the grammar. Words that mean nothing to a formula, such as `highp` and
// `layout(…)`, are dropped here, and at the top of a file a function's whole body is one token.
#include "glsl/parse/parse.h"

#include "glsl_parser.h"

enum { IGNORED = -1, IGNORED_BEFORE_A_NAME = -2, LAYOUT = -3, PRECISION = -4 };

typedef struct {
    const char *text;
    int token, value;
} Word;

// clang-format off
static const Word words[] = {
    {"(", '('}, {")", ')'}, {"[", '['}, {"]", ']'}, {"{", '{'}, {"}", '}'}, {".", '.'}, {",", ','},
    {";", ';'}, {":", ':'}, {"?", '?'}, {"=", '='}, {"!", '!'}, {"~", '~'},
    {"+", GT_SUM, GLSL_ADD}, {"-", GT_SUM, GLSL_SUBTRACT}, {"*", GT_PRODUCT, GLSL_MULTIPLY},
    {"/", GT_PRODUCT, GLSL_DIVIDE}, {"%", GT_PRODUCT, GLSL_REMAINDER},
    {"<<", GT_SHIFT, GLSL_SHIFT_LEFT}, {">>", GT_SHIFT, GLSL_SHIFT_RIGHT},
    {"&", GT_BIT_AND, GLSL_BIT_AND}, {"^", GT_BIT_XOR, GLSL_BIT_XOR}, {"|", GT_BIT_OR, GLSL_BIT_OR},
    {"<", GT_ORDER, GLSL_LESS}, {"<=", GT_ORDER, GLSL_LESS_EQUAL}, {">", GT_ORDER, GLSL_GREATER},
    {">=", GT_ORDER, GLSL_GREATER_EQUAL}, {"==", GT_EQUALITY, GLSL_EQUAL},
    {"!=", GT_EQUALITY, GLSL_NOT_EQUAL}, {"&&", GT_AND, GLSL_AND}, {"^^", GT_XOR, GLSL_XOR},
    {"||", GT_OR, GLSL_OR}, {"++", GT_STEP, GLSL_ADD}, {"--", GT_STEP, GLSL_SUBTRACT},
    {"+=", GT_UPDATE, GLSL_ADD}, {"-=", GT_UPDATE, GLSL_SUBTRACT}, {"*=", GT_UPDATE, GLSL_MULTIPLY},
    {"/=", GT_UPDATE, GLSL_DIVIDE}, {"%=", GT_UPDATE, GLSL_REMAINDER},
    {"<<=", GT_UPDATE, GLSL_SHIFT_LEFT}, {">>=", GT_UPDATE, GLSL_SHIFT_RIGHT},
    {"&=", GT_UPDATE, GLSL_BIT_AND}, {"^=", GT_UPDATE, GLSL_BIT_XOR}, {"|=", GT_UPDATE, GLSL_BIT_OR},
    {"if", GT_IF}, {"else", GT_ELSE}, {"for", GT_FOR}, {"while", GT_WHILE}, {"do", GT_DO},
    {"switch", GT_SWITCH}, {"case", GT_CASE}, {"default", GT_DEFAULT}, {"return", GT_RETURN},
    {"break", GT_JUMP, GLSL_BREAK}, {"continue", GT_JUMP, GLSL_CONTINUE},
    {"discard", GT_JUMP, GLSL_DISCARD}, {"struct", GT_STRUCT},
    {"true", GT_LITERAL, true}, {"false", GT_LITERAL, false},
    {"const", GT_QUALIFIER, GLSL_CONST}, {"in", GT_QUALIFIER, GLSL_IN},
    {"out", GT_QUALIFIER, GLSL_OUT}, {"inout", GT_QUALIFIER, GLSL_IN | GLSL_OUT},
    {"uniform", GT_QUALIFIER, GLSL_UNIFORM}, {"varying", GT_QUALIFIER, GLSL_IN},
    {"attribute", GT_QUALIFIER, GLSL_IN},
    {"highp", IGNORED}, {"mediump", IGNORED}, {"lowp", IGNORED}, {"invariant", IGNORED},
    {"precise", IGNORED_BEFORE_A_NAME}, {"flat", IGNORED_BEFORE_A_NAME},
    {"smooth", IGNORED_BEFORE_A_NAME}, {"centroid", IGNORED_BEFORE_A_NAME},
    {"noperspective", IGNORED_BEFORE_A_NAME}, {"layout", LAYOUT}, {"precision", PRECISION},
};
// clang-format on

void words_intern(GlslUnit *unit) {
    for (int i = 0; i < COUNT_OF(words); i++) glsl_name(unit, words[i].text);
}

static bool next_is(const GlslParser *parser, const char *text) {
    return parser->next < parser->tokens.count &&
           token_is(&parser->tokens.items[parser->next], text);
}

// Moves past a bracket and all up to its partner.
static GlslTokens skip_brackets(GlslParser *parser, const char *open, const char *close) {
    GlslTokens all = {&parser->tokens.items[parser->next]};
    for (int depth = 0; depth > 0 || !all.count; parser->next++, all.count++) {
        if (parser->next == parser->tokens.count)
            glsl_fail(parser->unit, all.items->span, "this `%s` is never closed", open);
        depth += next_is(parser, open) - next_is(parser, close);
    }
    return all;
}

// Returns false for a word that is a name after all.
static bool skip_ignored(GlslParser *parser, int kind) {
    bool precedes_name = parser->next < parser->tokens.count &&
                         parser->tokens.items[parser->next].kind == GLSL_TOKEN_NAME;
    if (kind == LAYOUT) return next_is(parser, "(") && skip_brackets(parser, "(", ")").count;
    while (kind == PRECISION && precedes_name && parser->next < parser->tokens.count &&
           !next_is(parser, ";"))
        parser->next++;
    return kind == IGNORED || precedes_name;
}

static int read_token(GLSL_YYSTYPE *value, GlslParser *parser, const GlslToken *token) {
    GlslUnit *unit = parser->unit;
    Word word = token->name->id < COUNT_OF(words) ? words[token->name->id] : (Word){0};
    if (word.token < 0 && skip_ignored(parser, word.token)) return IGNORED;
    if (word.token == '{' && parser->skips_bodies && parser->next > 1 && token_is(token - 1, ")")) {
        parser->next--;
        value->GT_BODY = skip_brackets(parser, "{", "}");
        return GT_BODY;
    }
    if (word.token == GT_LITERAL || token->kind == GLSL_TOKEN_NUMBER) {
        value->GT_LITERAL = word.token ? tree_literal(unit, token->span, GLSL_BOOL, word.value)
                                       : scan_number(unit, token);
        return GT_LITERAL;
    }
    value->GT_QUALIFIER = word.value;
    if (word.token > 0) return word.token;
    if (token->kind != GLSL_TOKEN_NAME) return GT_STRAY;
    value->GT_NAME = token->name;
    return GT_NAME;
}

int glsl_yylex(GLSL_YYSTYPE *value, Span *span, GlslParser *parser) {
    int kind = parser->start ?: IGNORED;
    parser->start = 0;
    parser->before = parser->latest;
    while (kind == IGNORED) {
        if (parser->next++ >= parser->tokens.count) return *span = parser->latest, GT_END;
        const GlslToken *token = &parser->tokens.items[parser->next - 1];
        kind = read_token(value, parser, token);
        parser->latest = span_through(token->span, parser->tokens.items[parser->next - 1].span);
    }
    *span = parser->latest;
    return kind;
}

void glsl_yyerror(const Span *span, GlslParser *parser, const char *message) {
    (void)message;
    glsl_fail(parser->unit, *span, "this is nested too deeply");
}

void glsl_refuse_token(GlslParser *parser, bool may_end_statement) {
    GlslUnit *unit = parser->unit;
    if (parser->next > parser->tokens.count)
        glsl_fail(unit, parser->latest, "%s is missing after this",
                  may_end_statement ? "`;`" : "something");
    const GlslToken *token = &parser->tokens.items[parser->next - 1];
    if (may_end_statement && token->starts_line && token->kind == GLSL_TOKEN_NAME)
        glsl_fail(unit, parser->before, "`;` is missing after this");
    glsl_fail(unit, parser->latest, "`%.40s` is not expected here in GLSL", token->name->text);
}

static GlslParser parse(GlslUnit *unit, GlslTokens tokens, int start, Span place) {
    GlslParser parser = {unit, tokens, 0, start, start == GT_START_FILE, place};
    glsl_spend(unit, 10 * (int64_t)tokens.count);
    glsl_yyparse(&parser);
    return parser;
}

GlslStatements parse_items(GlslUnit *unit, GlslTokens tokens) {
    return parse(unit, tokens, GT_START_FILE, (Span){0}).statement->items;
}

GlslStatement *parse_body(GlslUnit *unit, GlslTokens tokens) {
    return parse(unit, tokens, GT_START_BODY, tokens.items->span).statement;
}

GlslExpression *parse_expression(GlslUnit *unit, GlslTokens tokens, Span place) {
    return parse(unit, tokens, GT_START_EXPRESSION, place).expression;
}
