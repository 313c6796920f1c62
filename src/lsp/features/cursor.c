// The statement being typed seldom parses, so the call around the cursor is found from tokens
// alone: one pass from the start of the file with a stack of open brackets.
#include "lsp/features/cursor.h"

#include <ctype.h>

#include "syntax/parser/scanner.h"

typedef struct {
    int bracket;
    bool declares; // It holds the parameters of a `fn`.
    OpenCall call;
} Level;

typedef struct {
    Arena *arena;
    LIST(Level) levels; // The first stands for the file.
    Token previous, before_previous;
} Reader;

static Level *innermost(const Reader *reader) {
    return &reader->levels.items[reader->levels.count - 1];
}

static const Name *qualifier_of(const Token *before, const Token *word) {
    bool is_name = before->kind == TOKEN_NAME || before->kind == TOKEN_MEMBER;
    return word->kind == TOKEN_MEMBER && is_name ? before->value.name : NULL;
}

static void open_level(Reader *reader, int bracket) {
    const Token *previous = &reader->previous;
    Level level = {bracket, bracket == '(' && reader->before_previous.kind == TOKEN_FN};
    if (bracket == '(' && !level.declares &&
        (previous->kind == TOKEN_NAME || previous->kind == TOKEN_MEMBER))
        level.call =
            (OpenCall){previous->value.name, qualifier_of(&reader->before_previous, previous),
                       previous->kind == TOKEN_MEMBER,
                       .is_chained = reader->before_previous.kind == TOKEN_MEMBER};
    LIST_PUSH(reader->arena, &reader->levels, level);
}

static void end_argument(Arena *arena, OpenCall *call) {
    if (call->label)
        LIST_PUSH(arena, &call->earlier_labels, call->label);
    else
        call->positional_count++;
    call->label = NULL;
}

static bool starts_argument(int previous_kind) {
    return previous_kind == '(' || previous_kind == ',';
}

static void read_token(Reader *reader, const Token *token) {
    int kind = token->kind;
    // These tokens only occur in blocks, so any parentheses before them were left open.
    if (kind == '}' || (kind >= TOKEN_LET && kind <= TOKEN_FN))
        while (innermost(reader)->bracket != '{') reader->levels.count--;

    OpenCall *call = &innermost(reader)->call;
    if (token_opens(kind)) open_level(reader, kind);
    if (token_closes(kind) && reader->levels.count > 1) reader->levels.count--;
    if (kind == ',') end_argument(reader->arena, call);
    if (kind == '=') call->label = NULL; // A parameter's type is over.
    if (kind == ':' && reader->previous.kind == TOKEN_NAME &&
        starts_argument(reader->before_previous.kind))
        call->label = reader->previous.value.name;
    reader->before_previous = reader->previous;
    reader->previous = *token;
}

// Reads all but the last token of the text, and returns that one.
static Token read_head(Reader *reader, Names *names, const Source *head) {
    Scanner scanner;
    Token token;
    scanner_open(&scanner, (Span){head, 0, head->size}, names);
    for (scanner_next(&scanner, &token); token.span.end < head->size;
         scanner_next(&scanner, &token))
        read_token(reader, &token);
    scanner_close(&scanner);
    return token;
}

static Role role_of(const Reader *reader, const Token *word) {
    const Level *level = innermost(reader);
    int previous = reader->previous.kind;
    if (word->kind == TOKEN_MEMBER) return ROLE_MEMBER;
    if (word->kind != TOKEN_NAME) return ROLE_NONE;
    if (previous >= TOKEN_LET && previous <= TOKEN_FN) return ROLE_NEW_NAME;
    if (level->declares && previous == ':' && level->call.label) return ROLE_TYPE;
    if (!starts_argument(previous)) return ROLE_VALUE;
    return level->declares ? ROLE_NEW_NAME : level->call.callee ? ROLE_ARGUMENT : ROLE_VALUE;
}

// Whether a block follows the bracket that closes `open` levels out from the start of `rest`.
static bool precedes_block(Names *names, Span rest, int open) {
    Scanner scanner;
    Token token;
    scanner_open(&scanner, rest, names);
    for (scanner_next(&scanner, &token); open && token.kind != TOKEN_YYEOF;
         scanner_next(&scanner, &token))
        open += token_opens(token.kind) - token_closes(token.kind);
    scanner_close(&scanner);
    return token.kind == '{';
}

static OpenCall find_call(const Reader *reader, Names *names, Span rest) {
    for (const Level *level = innermost(reader); level->bracket != '{'; level--) {
        if (!level->call.callee) continue;
        OpenCall call = level->call;
        call.has_block = precedes_block(names, rest, (int)(innermost(reader) - level) + 1);
        return call;
    }
    return (OpenCall){0};
}

static bool is_name_character(char character) {
    return character == '_' || (isascii(character) && isalnum(character));
}

static const Source *cut_after(Arena *arena, Span word) {
    char *text = arena_alloc(arena, word.end + sizeof "_");
    memcpy(mempcpy(text, word.source->text, word.end), "_", sizeof "_");
    return arena_copy(arena, &(Source){word.source->path, text, word.end + 1}, sizeof(Source));
}

Cursor cursor_at(Names *names, const Source *source, uint32_t offset) {
    const char *text = source->text;
    Span word = {source, offset, offset};
    while (word.start > 0 && is_name_character(text[word.start - 1])) word.start--;
    while (is_name_character(text[word.end])) word.end++;

    Reader reader = {names->arena};
    LIST_PUSH(reader.arena, &reader.levels, (Level){'{'});
    const Source *head = cut_after(reader.arena, word);
    Token last = read_head(&reader, names, head);
    if (reader.previous.kind == TOKEN_IMPORT && head->text[last.span.start] == '"') {
        word.start = last.span.start + 1;
        word.end = word.start + (uint32_t)strcspn(text + word.start, "\"\r\n");
        return (Cursor){word, ROLE_IMPORT, .head = head};
    }
    return (Cursor){
        .word = word,
        .role = role_of(&reader, &last),
        .qualifier = qualifier_of(&reader.previous, &last),
        .next = text[word.end + strspn(text + word.end, " \t")],
        .call = find_call(&reader, names, (Span){source, word.end, source->size}),
        .head = head,
    };
}
