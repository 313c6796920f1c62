// Cuts text into the preprocessor's tokens. Any bytes will do: a stray character is a token too,
// which is a mistake only if the grammar comes to read it.
#include <ctype.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "glsl/parse/parse.h"

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static int line_end_length(const char *at) {
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

// A backslash joins two lines, even with spaces after it.
static int splice_length(const char *at) {
    if (*at != '\\') return 0;
    int length = 1 + (int)strspn(at + 1, " \t");
    return line_end_length(at + length) ? length + line_end_length(at + length) : 0;
}

// Code that is copied from a web page brings no-break spaces, and editors a byte-order mark.
static int space_length(const char *at) {
    static const char *const wide[] = {"\u00A0", "\uFEFF", "\u200B", "\u3000"};
    if (*at && strchr(" \t\f\v\x1A", *at)) return 1;
    for (int i = 0; *at & 0x80 && i < COUNT_OF(wide); i++)
        if (!strncmp(at, wide[i], strlen(wide[i]))) return (int)strlen(wide[i]);
    return splice_length(at);
}

// NULL for a comment that is never closed.
static const char *comment_end(const char *at, const char *end) {
    if (at[1] == '*') {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : NULL;
    }
    while (at < end && !line_end_length(at)) at += splice_length(at) ?: 1;
    return at;
}

static const char *number_end(const char *at) {
    bool is_hexadecimal = at[0] == '0' && tolower((unsigned char)at[1]) == 'x';
    for (at++;; at++) {
        bool signs_exponent = (*at == '+' || *at == '-') && tolower((unsigned char)at[-1]) == 'e';
        if (!is_in_name(*at) && *at != '.' && (!signs_exponent || is_hexadecimal)) return at;
    }
}

static const char *symbol_end(const char *at, const char *end) {
    if ((*at == '<' || *at == '>') && at[1] == *at) return at + 2 + (at[2] == '=');
    if (*at && strchr("+-&|^#", *at) && at[1] == *at) return at + 2;
    if (*at && strchr("+-*/%<>=!&|^", *at) && at[1] == '=') return at + 2;
    const char *next = at;
    utf8_next(&next, end);
    return next;
}

static const char *token_end(const char *at, const char *end, GlslTokenKind *kind) {
    *kind = GLSL_TOKEN_NUMBER;
    if (isdigit((unsigned char)at[*at == '.'])) return number_end(at);
    *kind = GLSL_TOKEN_STRING;
    const char *close = *at == '"' ? at + 1 + strcspn(at + 1, "\"\r\n") : NULL;
    if (close && *close == '"') return close + 1;
    *kind = is_in_name(*at) ? GLSL_TOKEN_NAME : GLSL_TOKEN_SYMBOL;
    if (*kind == GLSL_TOKEN_SYMBOL) return symbol_end(at, end);
    while (is_in_name(*at)) at++;
    return at;
}

GlslTokens scan_tokens(GlslUnit *unit, const Source *source) {
    GlslTokens tokens = {0};
    GlslToken token = {.starts_line = true};
    const char *end = source->text + source->size;
    if (!strncmp(source->text, "\xff\xfe", 2) || !strncmp(source->text, "\xfe\xff", 2))
        glsl_fail(unit, (Span){source}, "this file is UTF-16, not UTF-8 text; save it as UTF-8");
    for (const char *at = source->text, *next; at < end; at = next) {
        Span span = {source, (uint32_t)(at - source->text), (uint32_t)(at - source->text) + 2};
        next = at + (line_end_length(at) ?: space_length(at));
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            if (!(next = comment_end(at, end))) glsl_fail(unit, span, "this comment never ends");
            span.end = (uint32_t)(next - source->text);
            LIST_PUSH(unit->arena, &unit->comments, span);
        }
        if (next > at) {
            token.starts_line |= line_end_length(at) > 0;
            token.follows_space = true;
            continue;
        }
        next = token_end(at, end, &token.kind);
        token.name = names_intern(&unit->names, at, (size_t)(next - at));
        token.span = (Span){source, span.start, (uint32_t)(next - source->text)};
        LIST_PUSH(unit->arena, &tokens, token);
        token = (GlslToken){0};
        glsl_spend(unit, 4);
    }
    return tokens;
}

GlslToken scan_pasted(GlslUnit *unit, GlslToken a, GlslToken b) {
    const char *text = arena_format(unit->arena, "%s%s", a.name->text, b.name->text);
    const char *end = text + strlen(text);
    glsl_spend(unit, end - text);
    if (text == end || token_end(text, end, &a.kind) != end)
        glsl_fail(unit, a.span, "`##` makes `%s`, which is not one token", text);
    a.name = glsl_name(unit, text);
    a.is_spent = false;
    return a;
}

GlslExpression *scan_number(GlslUnit *unit, const GlslToken *token) {
    const char *text = token->name->text;
    char *suffix;
    bool is_float = !strpbrk(text, "xX") && strpbrk(text, ".eEfF");
    double number = is_float ? strtod(text, &suffix) : (double)strtoull(text, &suffix, 0);
    GlslBase base = is_float ? GLSL_FLOAT : *suffix ? GLSL_UINT : GLSL_INT;
    if (*suffix && strcasecmp(suffix, is_float ? "f" : "u") != 0 && strcasecmp(suffix, "lf") != 0)
        glsl_fail(unit, token->span, "`%s` is not a number", text);
    if (!is_float && number > UINT32_MAX)
        glsl_fail(unit, token->span, "`%s` does not fit in 32 bits", text);
    if (base == GLSL_INT) number = (int32_t)(uint32_t)number;
    GlslExpression *literal = tree_literal(unit, token->span, base, number);
    literal->name = names_intern(&unit->names, text, (size_t)(suffix - text));
    return literal;
}
