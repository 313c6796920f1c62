// A syntax error is nearly always a slip or a habit from another language, and the two tokens at
// the error and the bracket around them tell which. Each guess below returns a message or NULL, and
// if none fits, the message lists what the grammar expected.
#include "syntax/mistakes.h"

#include <ctype.h>

#include "syntax/tokens.h"

enum { LONGEST_QUOTE = 40 };

static const char decimal_comma[] = "decimals are written with a point: 1.5, not 1,5";
static const char loop_form[] = "a loop is written as: for (i in range(10)) { ... }";

// Whether the token is a name among these words, each of which has a space on either side.
static bool is_word(const Parser *parser, const Token *token, const char *words) {
    return token->kind == TOKEN_NAME &&
           strstr(words, arena_format(parser->arena, " %s ", token->value.name->text));
}

static char next_character(const Token *token) {
    const char *text = token->span.source->text + token->span.end;
    return text[strspn(text, " \t")];
}

static bool is_decimal_comma(const Source *source, uint32_t offset) {
    const unsigned char *text = (const unsigned char *)source->text + offset;
    return offset > 0 && text[0] == ',' && isdigit(text[-1]) && isdigit(text[1]);
}

static bool is_reserved(int kind) {
    return kind >= TOKEN_LET && kind <= TOKEN_NONE;
}

// A list may be empty or end in a comma, so there the grammar expects only its closing bracket.
static bool wants_value(const Parser *parser, const Expected *expected) {
    int previous = parser->previous.kind;
    bool starts_item = previous == '(' || previous == '[' || previous == ',';
    return expected->kinds[TOKEN_NUMBER] ||
           (starts_item && (expected->kinds[')'] || expected->kinds[']']));
}

// `float r`, `def f`, `const x`: one name straight after another.
static const char *guess_declaration(const Parser *parser) {
    static const char types[] =
        " float double int uint bool vec2 vec3 vec4 ivec2 ivec3 mat2 mat3 mat4 "
        "void auto number const local ";
    const Token *first = &parser->previous, *second = &parser->current;
    if (second->kind == TOKEN_STRING && is_word(parser, first, " include use require "))
        return "another file is brought in with: import \"file.sdf\"";
    if (second->kind != TOKEN_NAME) return NULL;
    const char *name = is_word(parser, second, types) ? "name" : second->value.name->text;
    if (is_word(parser, first, " uniform "))
        return "a value that can be changed from outside is declared as: param name = 1";
    if (is_word(parser, first, " def func function module ") ||
        (is_word(parser, first, types) && next_character(second) == '('))
        return arena_format(parser->arena, "a function is declared as: fn %s(a, b) { ... }", name);
    if (!is_word(parser, first, types)) return NULL;
    if (parser_bracket(parser)->kind == '(')
        return arena_format(parser->arena, "a parameter needs no type: write `%s`, or `%s: number`",
                            name, name);
    return arena_format(parser->arena,
                        "a name is declared without a type: write `let %s = ...`, or "
                        "`var %s = ...` to assign to it later",
                        name, name);
}

static const char *guess_word(const Parser *parser) {
    const Token *token = &parser->current;
    if (is_word(parser, token, " and or ") || is_word(parser, &parser->previous, " not "))
        return "conditions are written with `&&`, `||` and `!`";
    if (parser->previous.kind == TOKEN_NUMBER && is_word(parser, token, " deg degrees "))
        return "degrees are written without a space, as in 45deg";
    if (parser->previous.kind == TOKEN_COLOR && parser->previous.gap != GAP_NONE)
        return "a comment starts with `//`, not `#`";
    return NULL;
}

static const char *guess_from_bracket(const Parser *parser, const Expected *expected) {
    const Bracket *bracket = parser_bracket(parser);
    int kind = parser->current.kind;
    if (bracket->kind == '[' && kind == TOKEN_FOR && !expected->kinds[TOKEN_NUMBER])
        return "in a list the loop comes first: [for (i in range(10)) i * i]";
    if (bracket->kind != '(') return NULL;
    if (bracket->after == TOKEN_FOR &&
        (expected->kinds[TOKEN_IN] || kind == ';' || kind == TOKEN_LET || kind == TOKEN_VAR))
        return loop_form;
    if (kind != '=') return NULL;
    if (bracket->after == TOKEN_IF || bracket->after == TOKEN_WHILE)
        return "values are compared with `==`, not `=`";
    if (parser->previous.kind != TOKEN_NAME) return NULL;
    return arena_format(parser->arena, "an argument is named with a colon: write `%s: value`",
                        parser->previous.value.name->text);
}

static const char *guess_from_token(const Parser *parser, const Expected *expected) {
    const Token *token = &parser->current;
    bool starts_statement = parser->previous.kind == TOKEN_END;
    if (token->kind == ',' && is_decimal_comma(token->span.source, token->span.start))
        return decimal_comma;
    if (starts_statement && token->gap == GAP_BLANK_LINE && token_continues_statement(token->kind))
        return "this cannot start a statement, and the blank line above ended the last one";
    if (token->kind == '+' && wants_value(parser, expected))
        return "`+` needs a value on each side; a positive number is written without it";
    if (token->kind == '{' && wants_value(parser, expected))
        return "a block cannot stand alone: shapes are grouped with union { ... }, and a list is "
               "written as [1, 2, 3]";
    if (is_reserved(token->kind) && !expected->kinds[TOKEN_NUMBER] && expected->kinds[TOKEN_NAME])
        return arena_format(parser->arena, "`%.*s` is a reserved word, and cannot be a name",
                            span_length(token->span), span_text(token->span));
    if (token->kind == TOKEN_IF && wants_value(parser, expected))
        return "`if` is a statement; a value is chosen with: condition ? a : b";
    return NULL;
}

static const char *guess_from_expected(const Parser *parser, const Expected *expected) {
    const Token *previous = &parser->previous;
    if (expected->kinds[TOKEN_ARROW] && previous->kind == ')')
        return "expected `=>`; a vector is written in square brackets, as in [1, 2, 3]";
    if (previous->kind == TOKEN_FOR) return loop_form;
    if (previous->kind == TOKEN_IF || previous->kind == TOKEN_WHILE)
        return "a condition is written in parentheses, as in: if (x > 0) { ... }";
    if (previous->kind == ':' && expected->kinds[TOKEN_NAME] && !expected->kinds[TOKEN_NUMBER])
        return "expected a type; a parameter's default is written as `name = value`";
    return NULL;
}

static const char *guess(const Parser *parser, const Expected *expected) {
    const char *message = guess_from_expected(parser, expected);
    if (parser->is_at_end) return message;
    if (parser->current.kind == TOKEN_INVALID) return parser->current.value.text;
    if (!message) message = guess_from_bracket(parser, expected);
    if (!message) message = guess_declaration(parser);
    if (!message) message = guess_word(parser);
    return message ? message : guess_from_token(parser, expected);
}

static const char *describe_expected(const Parser *parser, const Expected *expected) {
    if (expected->kinds[TOKEN_LET]) return "a statement";
    if (wants_value(parser, expected)) return "a value";
    if (expected->kinds[TOKEN_NAME]) return "a name";
    if (expected->kinds[TOKEN_STRING]) return "a file name in quotes";
    if (expected->kinds[TOKEN_END]) return "a new line or `;`";
    // The grammar has given up on a comma by the time that it misses the closing bracket.
    const Bracket *bracket = parser_bracket(parser);
    if (expected->kinds[']']) return "`,` or `]`";
    if (expected->kinds[')'] && bracket->after != TOKEN_IF && bracket->after != TOKEN_WHILE)
        return "`,` or `)`";
    if (expected->kinds['='] && expected->kinds['{']) return "`=` or `{`";
    for (const char *kind = "{()=:,"; *kind; kind++)
        if (expected->kinds[(int)*kind]) return arena_format(parser->arena, "`%c`", *kind);
    return "something else";
}

static void report_unexpected(Parser *parser, const Expected *expected, Span span) {
    const Token *token = &parser->current;
    const char *wanted = describe_expected(parser, expected);
    int length = span_length(token->span);
    if (parser->is_at_end && token->kind != '}')
        parser_error(parser, span, "expected %s before the end of the line", wanted);
    else if (token_closes(token->kind) && !parser->is_at_end && parser_bracket(parser)->kind == '{')
        parser_error(parser, span, "this `%c` closes nothing", token->kind);
    else
        parser_error(parser, token->span, "expected %s, found `%.*s`", wanted,
                     length < LONGEST_QUOTE ? length : LONGEST_QUOTE, span_text(token->span));
}

static bool report_unclosed(Parser *parser, Span bracket) {
    return parser_error(parser, bracket, "this `%c` is never closed", *span_text(bracket));
}

void mistakes_report(Parser *parser, const Expected *expected, bool is_unclosed) {
    const Token *token = &parser->current;
    if (is_unclosed && token->kind != TOKEN_INVALID &&
        (token->gap != GAP_NONE || token_closes(token->kind) || token->kind == ';')) {
        if (report_unclosed(parser, parser_bracket(parser)->span))
            diagnostics_note(parser->diagnostics, token->span, "it should be closed before this");
        return;
    }
    uint32_t line_end = parser->previous.span.end;
    Span span = parser->is_at_end ? (Span){token->span.source, line_end, line_end} : token->span;
    const char *message = guess(parser, expected);
    if (message)
        parser_error(parser, span, "%s", message);
    else
        report_unexpected(parser, expected, span);
}

// A missing '}' makes each block take the closing brace of the one around it, and leaves the
// outermost open. The indentation shows where that began.
void mistakes_report_cut_off(Parser *parser) {
    const Bracket *bracket = parser_bracket(parser);
    bool has_suspect = bracket->kind == '{' && parser->suspect_brace.start > bracket->span.start;
    // A statement that is being skipped has had its error, which may well be the cause of this.
    if (parser->recovery == RECOVERY_NONE)
        report_unclosed(parser, has_suspect ? parser->suspect_brace : bracket->span);
    parser->has_stopped = true;
}

void mistakes_report_late_argument(Parser *parser, Span span) {
    parser_error(parser, span, "%s",
                 is_decimal_comma(span.source, span.start - 1)
                     ? decimal_comma
                     : "an argument without a name cannot follow a named one");
}

static bool is_molecule(const Source *source) {
    const char *line = source->text;
    for (int i = 0; i < 3; i++) {
        line += strcspn(line, "\r\n");
        line += *line == '\r';
        line += *line == '\n';
    }
    size_t length = strcspn(line, "\r\n");
    return memmem(line, length, "V2000", 5) || memmem(line, length, "V3000", 5);
}

const char *mistakes_other_format(const Source *source) {
    const char *text = source->text, *start = span_text(source_line(source, 0));
    start += strspn(start, " \t\r\n");
    if (source->size >= 2 &&
        (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2) || !text[0] != !text[1]))
        return "this file is UTF-16 or binary, not UTF-8 text; save it as UTF-8";
    if (*start == '<')
        return "this is XML, such as a Gazebo model (SDFormat), and not an sdfc script";
    if (!strncasecmp(start, "(DELAYFILE", strlen("(DELAYFILE")))
        return "this is a chip-timing file (Standard Delay Format), and not an sdfc script";
    if (is_molecule(source))
        return "this is a chemistry file (structure-data format, for molecules), and not an sdfc "
               "script";
    return NULL;
}
