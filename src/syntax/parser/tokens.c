// Decides where statements end, from the open brackets and the tokens on either side of a newline,
// and gives the grammar an END there. Since it knows the brackets, it also does the skipping after
// a syntax error, so that one mistake draws one message; and it closes whatever is open when the
// text runs out, so that an editor gets a tree for a half-written script.
#include "syntax/parser/tokens.h"

#include "syntax/parser/errors.h"

// How far to look for a closing bracket after an error. Past this it is taken to be there.
enum { LOOK_AHEAD_BYTES = 1 << 20 };

static int closer_of(int opener) {
    return opener == '(' ? ')' : opener == '[' ? ']' : '}';
}

static bool joins_operands(int kind) {
    switch (kind) {
    case TOKEN_OR:
    case TOKEN_AND:
    case TOKEN_EQUALITY:
    case TOKEN_ORDER:
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
    case '^':
    case '?':
    case ':': return true;
    default: return false;
    }
}

static bool continues_after(int kind) {
    return joins_operands(kind) || kind == '=' || kind == TOKEN_UPDATE || kind == TOKEN_ARROW ||
           kind == TOKEN_ELSE;
}

bool token_continues_statement(int kind) {
    return kind == TOKEN_MEMBER || kind == '{' || kind == TOKEN_ELSE ||
           (joins_operands(kind) && kind != '-');
}

static bool ends_statement(const Parser *parser) {
    const Token *token = &parser->current;
    if (parser_bracket(parser)->kind != '{' || parser->previous.kind == TOKEN_END) return false;
    if (token->kind == '}' || token->kind == TOKEN_YYEOF) return true;
    if (token->gap == GAP_NONE || continues_after(parser->previous.kind)) return false;
    return token->gap == GAP_BLANK_LINE || !token_continues_statement(token->kind);
}

static void open_bracket(Parser *parser, const Token *token) {
    parser->brackets[++parser->depth] =
        (Bracket){(char)token->kind, parser->previous.kind, token->indent, token->span};
}

static void close_bracket(Parser *parser, const Token *token) {
    const Bracket *bracket = parser_bracket(parser);
    if (!parser->depth || token->kind != closer_of(bracket->kind)) return;
    if (token->kind == '}' && token->indent < bracket->indent && !parser->suspect_brace.source)
        parser->suspect_brace = bracket->span;
    parser->depth--;
}

static void check_limits(Parser *parser, const Token *token) {
    if (parser->depth == PARSE_MAX_NESTING && token_opens(token->kind))
        parser_give_up(parser, token->span, "brackets are nested more than %d deep",
                       PARSE_MAX_NESTING);
    if (arena_size(parser->arena) >> 20 > PARSE_MAX_MEGABYTES)
        parser_give_up(parser, token->span, "this script needs more than %d MB to be parsed",
                       PARSE_MAX_MEGABYTES);
}

static void read_token(Parser *parser) {
    Token *token = &parser->current;
    if (!parser->has_stopped) {
        scanner_next(&parser->scanner, token);
        if (token->kind == ';' && parser_bracket(parser)->kind == '{') token->kind = TOKEN_END;
        if (token->kind == TOKEN_YYEOF && parser->depth) errors_report_cut_off(parser);
        check_limits(parser, token);
    }
    if (parser->has_stopped) {
        token->kind = parser->depth ? closer_of(parser_bracket(parser)->kind) : TOKEN_YYEOF;
        token->span.start = token->span.end;
    }
}

// Moves on by one token, and returns its kind.
static int advance(Parser *parser) {
    const Token *token = &parser->current;
    if (parser->is_at_end) {
        parser->previous.kind = TOKEN_END;
    } else {
        if (token_opens(token->kind)) open_bracket(parser, token);
        if (token_closes(token->kind)) close_bracket(parser, token);
        parser->previous = *token;
        read_token(parser);
    }
    parser->is_at_end = ends_statement(parser);
    return parser->is_at_end ? TOKEN_END : token->kind;
}

static int block_depth(const Parser *parser) {
    int depth = parser->depth;
    while (parser->brackets[depth].kind != '{') depth--;
    return depth;
}

static void skip_to_end(Parser *parser) {
    int depth = block_depth(parser), kind = TOKEN_INVALID;
    while (parser->depth > depth || (kind != TOKEN_END && kind != TOKEN_YYEOF))
        kind = advance(parser);
}

// With a bracket left open no newline would end the statement, so its brackets are forgotten.
static void skip_to_next_line(Parser *parser) {
    parser->depth = block_depth(parser);
    parser->is_at_end = ends_statement(parser);
    if (!parser->is_at_end) skip_to_end(parser);
}

int tokens_next(YYSTYPE *value, Span *span, Parser *parser) {
    int kind = TOKEN_END;
    switch (parser->recovery) {
    case RECOVERY_NONE: kind = advance(parser); break;
    case RECOVERY_TO_END: skip_to_end(parser); break;
    case RECOVERY_TO_NEXT_LINE: skip_to_next_line(parser); break;
    }
    parser->recovery = RECOVERY_NONE;
    *value = parser->current.value;
    *span = parser->current.span;
    return kind;
}

bool tokens_is_unclosed(const Parser *parser) {
    int open = parser->depth - block_depth(parser);
    if (!open || parser->has_stopped) return false;
    int kind = parser->current.kind;
    if (token_closes(kind) && kind != closer_of(parser_bracket(parser)->kind)) return true;
    Span rest = parser->scanner.span;
    rest.start = parser->current.span.start;
    bool sees_all = span_length(rest) <= LOOK_AHEAD_BYTES;
    if (!sees_all) rest.end = rest.start + LOOK_AHEAD_BYTES;

    Scanner scanner;
    Token token;
    scanner_open(&scanner, rest, parser->scanner.names);
    do {
        scanner_next(&scanner, &token);
        open += token_opens(token.kind) - token_closes(token.kind);
    } while (open && token.kind != TOKEN_YYEOF);
    scanner_close(&scanner);
    return open ? sees_all
                : token.kind != closer_of(parser->brackets[block_depth(parser) + 1].kind);
}

void tokens_abandon_statement(Parser *parser, bool is_unclosed) {
    if (parser->is_at_end || parser->current.kind == TOKEN_END) return;
    parser->recovery = is_unclosed ? RECOVERY_TO_NEXT_LINE : RECOVERY_TO_END;
}
