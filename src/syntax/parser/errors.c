// A syntax error gets the most telling message there is: that a bracket was never closed, what the
// scanner says of a bad token, a hint from hints.c, or else what the grammar expected.
#include "syntax/parser/errors.h"

#include "base/utf8.h"
#include "syntax/parser/literals.h"

enum { LONGEST_QUOTE = 40 };

static const char *describe_stray_character(Arena *arena, Span span) {
    const char *text = span_text(span), *end = text;
    int32_t code = utf8_next(&end, text + span_length(span));
    if (code == UTF8_INVALID) return LITERAL_NOT_UTF8;
    if (code < ' ' || code == 0x7f)
        return arena_format(arena, "unexpected control character U+%04X", (unsigned)code);
    if (code < 0x80) return arena_format(arena, "unexpected character `%c`", code);
    return arena_format(arena,
                        "unexpected character `%.*s` (U+%04X); only strings and comments "
                        "can hold more than ASCII",
                        (int)(end - text), text, (unsigned)code);
}

static const char *guess(const Parser *parser, const Expected *expected) {
    const Token *token = &parser->current;
    if (parser->is_at_end || token->kind != TOKEN_INVALID) return hints_guess(parser, expected);
    return token->value.text ? token->value.text
                             : describe_stray_character(parser->arena, token->span);
}

static const char *describe_expected(const Parser *parser, const Expected *expected) {
    if (expected->kinds[TOKEN_LET]) return "a statement";
    if (hints_wants_value(parser, expected)) return "a value";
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

void errors_report(Parser *parser, const Expected *expected, bool is_unclosed) {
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
void errors_report_cut_off(Parser *parser) {
    const Bracket *bracket = parser_bracket(parser);
    bool has_suspect = bracket->kind == '{' && parser->suspect_brace.start > bracket->span.start;
    // A statement that is being skipped has had its error, which may well be the cause of this.
    if (parser->recovery == RECOVERY_NONE)
        report_unclosed(parser, has_suspect ? parser->suspect_brace : bracket->span);
    parser->has_stopped = true;
}

void errors_report_late_argument(Parser *parser, Span span) {
    const char *comma = hints_decimal_comma(span.source, span.start - 1);
    parser_error(parser, span, "%s",
                 comma ? comma : "an argument without a name cannot follow a named one");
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

const char *errors_other_format(const Source *source) {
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
