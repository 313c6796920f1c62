// Recognises common mistakes, and other languages' syntax, from the two tokens at an error, the
// bracket around them and the first word of the line. A hint is a table row, or else a function.
#include "syntax/parser/hints.h"

#include <ctype.h>

#include "syntax/parser/literals.h"
#include "syntax/parser/tokens.h"

// Each pattern lists spellings, with spaces between; NULL fits anything. `END` is the end of a
// statement.
typedef struct {
    const char *first_word, *previous, *current;
    char bracket;
    const char *message;
} Hint;

static const char loop_form[] = "a loop is written as: for (i in range(10)) { ... }";
static const char import_form[] =
    "another file is brought in with: import \"file.sdf\", or import \"file.sdf\" as name";
static const char connectives[] = "conditions are written with `&&`, `||` and `!`";
static const char qualifiers[] = "a parameter has no qualifier; a function gives everything back "
                                 "in its result, which may be a list";

static const Hint hints[] = {
    {.previous = "for", .message = loop_form},
    {.previous = "if while",
     .message = "a condition is written in parentheses, as in: if (x > 0) { ... }"},
    {.previous = "return", .current = "END", .message = "`return` needs a value, on its own line"},
    {.previous = "not", .message = connectives},
    {.current = "and or", .message = connectives},
    {.previous = "uniform",
     .message = "a value that can be changed from outside is declared as: param name = 1"},
    {.first_word = "fn", .previous = "out inout const", .message = qualifiers},
    {.first_word = "fn", .previous = "( ,", .current = "in", .message = qualifiers},
    {.first_word = "fn",
     .previous = ")",
     .current = ":",
     .bracket = '{',
     .message = "a function states no result type"},
    {.first_word = "fn",
     .previous = ")",
     .current = "=>",
     .bracket = '{',
     .message = "a `fn` gives its value after `=`, as in: fn f(x) = 2 * x"},
    {.previous = "%",
     .current = ") ] , END",
     .message = "`%` is the remainder, and needs a second number; write 50% as 0.5"},
    {.first_word = "let var param",
     .current = ":",
     .bracket = '{',
     .message = "only a function's parameters have types: write `let name = value`"},
    {.previous = "( ,",
     .current = "in",
     .message = "`in` is a reserved word, and cannot be a name"},
    {.current = "in",
     .message = "`in` belongs to `for` and `param`; a list is searched with "
                "any([for (item in list) item == x])"},
    {.previous = "let var",
     .current = "[ (",
     .message = "a list cannot be unpacked: give it one name, and read v[0] or v.x"},
    {.first_word = "let var param",
     .current = ",",
     .bracket = '{',
     .message = "each name has a statement of its own: let a = 1; let b = 2"},
    {.current = ",",
     .bracket = '{',
     .message = "statements are separated by new lines or `;`, not by commas"},
    {.current = ";", .bracket = '(', .message = "arguments are separated by commas, not by `;`"},
    {.current = ":",
     .bracket = '[',
     .message = "a range is written as range(from, to), and a slice as subrange(list, from, to)"},
    {.previous = "( , = { END",
     .current = "<",
     .message = "a vector is written in square brackets, as in [1, 2, 3]"},
    {.previous = "END", .current = "else", .message = "this `else` does not follow an `if`'s `}`"},
    {.first_word = "import include use require from", .bracket = '{', .message = import_form},
    {.first_word = "precision",
     .bracket = '{',
     .message = "a script states no precision: leave this line out"},
    {.first_word = "struct class",
     .bracket = '{',
     .message = "there are no structures to declare: write record(distance: d, id: 1), or keep the "
                "values in a list"},
    {.first_word = "switch case match",
     .bracket = '{',
     .message = "a choice is written as: if (a) { ... } else if (b) { ... } else { ... }"},
    {.first_word = "do",
     .bracket = '{',
     .message = "a loop is written as: while (condition) { ... }"},
};

static bool is_among(const char *text, size_t length, const char *words) {
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        if (size == length && !memcmp(word, text, size)) return true;
        word += size;
    }
    return false;
}

static bool is_spelled(const Token *token, const char *words) {
    if (token->kind == TOKEN_END) return is_among("END", strlen("END"), words);
    return is_among(span_text(token->span), (size_t)span_length(token->span), words);
}

static bool line_starts_with(Span span, const char *words) {
    const char *word = span_text(source_line(span.source, span.start));
    word += strspn(word, " \t");
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_') length++;
    return is_among(word, length, words);
}

static bool fits(const Parser *parser, const Hint *hint) {
    const Token *current = parser->is_at_end ? &(Token){.kind = TOKEN_END} : &parser->current;
    return (!hint->previous || is_spelled(&parser->previous, hint->previous)) &&
           (!hint->current || is_spelled(current, hint->current)) &&
           (!hint->bracket || hint->bracket == parser_bracket(parser)->kind) &&
           (!hint->first_word || line_starts_with(parser->previous.span, hint->first_word));
}

static const char *guess_from_table(const Parser *parser) {
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (fits(parser, &hints[i])) return hints[i].message;
    return NULL;
}

const char *hints_decimal_comma(const Source *source, uint32_t offset) {
    const unsigned char *text = (const unsigned char *)source->text + offset;
    bool is_decimal = offset > 0 && text[0] == ',' && isdigit(text[-1]) && isdigit(text[1]);
    return is_decimal ? "decimals are written with a point: 1.5, not 1,5" : NULL;
}

// A list may be empty or end in a comma, so there the grammar expects only its closing bracket.
bool hints_wants_value(const Parser *parser, const Expected *expected) {
    int previous = parser->previous.kind;
    bool starts_item = previous == '(' || previous == '[' || previous == ',';
    return expected->kinds[TOKEN_NUMBER] ||
           (starts_item && (expected->kinds[')'] || expected->kinds[']']));
}

static char next_character(const Token *token) {
    const char *text = token->span.source->text + token->span.end;
    return text[strspn(text, " \t")];
}

// `float r`, `def f`, `const x`: one name straight after another.
static const char *guess_declaration(const Parser *parser) {
    static const char types[] = "float double int uint bool vec2 vec3 vec4 ivec2 ivec3 mat2 mat3 "
                                "mat4 void auto number const local";
    const Token *first = &parser->previous, *second = &parser->current;
    if (second->kind != TOKEN_NAME) return NULL;
    const char *name = is_spelled(second, types) ? "name" : second->value.name->text;
    if (is_spelled(first, "def func function module") ||
        (is_spelled(first, types) && next_character(second) == '('))
        return arena_format(parser->arena,
                            "a function is declared as: fn %s(...) { ... }, and needs no types",
                            name);
    if (!is_spelled(first, types)) return NULL;
    if (parser_bracket(parser)->kind == '(')
        return arena_format(parser->arena, "a parameter needs no type: write `%s`, or `%s: number`",
                            name, name);
    return arena_format(parser->arena,
                        "a name is declared without a type: write `let %s = ...`, or "
                        "`var %s = ...` to assign to it later",
                        name, name);
}

static const char *guess_from_bracket(const Parser *parser, const Expected *expected) {
    const Bracket *bracket = parser_bracket(parser);
    int kind = parser->current.kind, after = bracket->after;
    if (bracket->kind == '[' && kind == TOKEN_FOR && !expected->kinds[TOKEN_NUMBER])
        return "in a list the loop comes first: [for (i in range(10)) i * i]";
    if (bracket->kind != '(') return NULL;
    if (after == TOKEN_FOR &&
        (expected->kinds[TOKEN_IN] || kind == ';' || kind == TOKEN_LET || kind == TOKEN_VAR))
        return loop_form;
    if (kind == '=' && (after == TOKEN_IF || after == TOKEN_WHILE))
        return "values are compared with `==`, not `=`";
    if ((kind != '=' && kind != ':') || parser->previous.kind != TOKEN_NAME) return NULL;
    if (after != TOKEN_NAME && after != TOKEN_MEMBER)
        return "only the parameters of a `fn` can have types and defaults";
    if (kind != '=') return NULL;
    return arena_format(parser->arena, "an argument is named with a colon: write `%s: value`",
                        parser->previous.value.name->text);
}

// Two values with nothing between them.
static const char *guess_missing_operator(const Parser *parser, const Expected *expected) {
    const Token *token = &parser->current, *previous = &parser->previous;
    if (token->kind != TOKEN_NAME || token->gap != GAP_NONE) return NULL;
    if (previous->kind == TOKEN_NUMBER && is_spelled(token, "deg degrees"))
        return "degrees are written without a space, as in 45deg";
    if (previous->kind == TOKEN_NUMBER && is_spelled(token, "mm cm m inch inches px"))
        return LITERAL_NO_UNITS;
    const char *name = token->value.name->text;
    if (previous->kind == TOKEN_NUMBER)
        return arena_format(parser->arena, "a product is written with `*`, as in %.*s * %s%s",
                            span_length(previous->span), span_text(previous->span), name,
                            expected->kinds[TOKEN_END] ? "" : "; or is a comma missing?");
    if (previous->kind != ')' || next_character(token) != '(' || !expected->kinds[TOKEN_END] ||
        line_starts_with(token->span, "fn"))
        return NULL;
    // These take the shape first, so a line that starts with one is OpenSCAD's way to apply it.
    if (line_starts_with(token->span, "translate rotate scale mirror color linear_extrude"))
        return "the shapes that a call works on go in braces, as in translate(x: 1) { sphere(1) }";
    return arena_format(parser->arena, "is a `.` missing, as in `.%s(...)`?%s", name,
                        previous->span.end == token->span.start
                            ? ""
                            : " Statements are set apart by a new line or `;`");
}

static const char *guess_from_token(const Parser *parser, const Expected *expected) {
    const Token *token = &parser->current, *previous = &parser->previous;
    bool wants_value = hints_wants_value(parser, expected);
    bool is_reserved = token->kind >= TOKEN_LET && token->kind <= TOKEN_NONE;
    if (previous->kind == TOKEN_COLOR && previous->gap != GAP_NONE)
        return "a comment starts with `//`, not `#`";
    if (previous->kind == TOKEN_END && token->gap == GAP_BLANK_LINE &&
        token_continues_statement(token->kind))
        return "this cannot start a statement, and the blank line above ended the last one";
    if (token->kind == '+' && wants_value)
        return "`+` needs a value on each side; a positive number is written without it";
    if (token->kind == '{' && previous->kind == '=' && line_starts_with(previous->span, "fn"))
        return "leave out the `=` before a block: write `fn f(x) { ... }`, or `fn f(x) = value`";
    if (token->kind == '{' && wants_value)
        return "a block cannot stand alone: shapes are grouped with union { ... }, a list is "
               "written as [1, 2, 3], and fields as record(a: 1)";
    if (token->kind == TOKEN_MEMBER && previous->kind == '}')
        return "a statement has no value to call a function on: put it inside union { ... }";
    if (token->kind == TOKEN_NAME && previous->kind == ')' && expected->kinds[TOKEN_END])
        return "expected a new line or `;`; the shapes that a call works on go in braces, as in "
               "translate(x: 1) { sphere(1) }";
    if (is_reserved && !expected->kinds[TOKEN_NUMBER] && expected->kinds[TOKEN_NAME])
        return arena_format(parser->arena, "`%.*s` is a reserved word, and cannot be a name",
                            span_length(token->span), span_text(token->span));
    if (token->kind == TOKEN_IF && wants_value)
        return "`if` is a statement; a value is chosen with: condition ? a : b";
    return NULL;
}

static const char *guess_from_expected(const Parser *parser, const Expected *expected) {
    int previous = parser->previous.kind;
    if (expected->kinds[TOKEN_ARROW] && previous == ')')
        return "expected `=>`; a vector is written in square brackets, as in [1, 2, 3]";
    if (previous == ':' && expected->kinds[TOKEN_NAME] && !expected->kinds[TOKEN_NUMBER])
        return "expected a type; a parameter's default is written as `name = value`";
    if (expected->kinds['{'] && !expected->kinds['='] && !expected->kinds[TOKEN_NUMBER] &&
        (previous == ')' || previous == TOKEN_ELSE))
        return "expected `{`; a body is written in braces, even if it is one statement";
    if (expected->kinds['='] && previous == TOKEN_NAME && parser->is_at_end)
        return "expected `=`; a name gets a value where it is declared, as in: var d = 0";
    return NULL;
}

static const char *guess_at_token(const Parser *parser, const Expected *expected) {
    const Token *token = &parser->current;
    const char *message = hints_decimal_comma(token->span.source, token->span.start);
    if (!message) message = guess_from_bracket(parser, expected);
    if (!message) message = guess_declaration(parser);
    if (!message) message = guess_missing_operator(parser, expected);
    return message ? message : guess_from_token(parser, expected);
}

const char *hints_guess(const Parser *parser, const Expected *expected) {
    const char *message = guess_from_expected(parser, expected);
    if (!message && !parser->is_at_end) message = guess_at_token(parser, expected);
    return message ? message : guess_from_table(parser);
}
