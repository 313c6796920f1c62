// The directives. Plain lines are gathered, and expanded only when a macro is about to change, so
// that an `#if` may stand among a macro's arguments.
#include "glsl/check/check.h"
#include "glsl/parse/parse.h"

enum { MAX_INCLUDE_DEPTH = 50, MAX_IMPORTED_BYTES = 16 << 20 };

static const char predefined_text[] = "#define GL_ES 1\n"
                                      "#define GL_FRAGMENT_PRECISION_HIGH 1\n"
                                      "#define __VERSION__ 300\n"
                                      "#define __FILE__ 0\n"
                                      "#define HW_PERFORMANCE 1\n";

static const Source predefined_source = {"<GLSL>", predefined_text, sizeof predefined_text - 1,
                                         true};

typedef struct {
    Span span;
    bool is_on, is_settled; // Its lines are being read; no later branch will be.
} Conditional;

typedef LIST(Conditional) Conditionals;

typedef struct {
    GlslUnit *unit;
    GlslTokens gathered, output;
    Map read_once; // By the name of a path.
    int depth;
} Preprocessor;

// A line that starts with `#`.
typedef struct {
    const GlslToken *word;
    GlslTokens rest;
    Span span;
} Directive;

static void read_file(Preprocessor *preprocessor, const Source *source);

static void flush(Preprocessor *preprocessor) {
    macros_expand(preprocessor->unit, preprocessor->gathered, &preprocessor->output);
    preprocessor->gathered.count = 0;
}

static const Name *macro_name(GlslUnit *unit, const Directive *directive, int index) {
    if (index >= directive->rest.count || directive->rest.items[index].kind != GLSL_TOKEN_NAME)
        glsl_fail(unit, directive->span, "the name of a macro is missing here");
    return directive->rest.items[index].name;
}

static GlslToken truth(GlslUnit *unit, bool value, Span span) {
    return (GlslToken){GLSL_TOKEN_NUMBER, .name = glsl_name(unit, value ? "1" : "0"), .span = span};
}

static bool holds(GlslUnit *unit, const Directive *directive) {
    if (token_is(directive->word, "ifdef") || token_is(directive->word, "ifndef"))
        return token_is(directive->word, "ifndef") ==
               !macros_find(unit, macro_name(unit, directive, 0));
    GlslTokens line = {0}, expanded = {0};
    for (int i = 0; i < directive->rest.count; i++) {
        GlslToken token = directive->rest.items[i];
        if (token_is(&token, "defined")) {
            bool has_brackets =
                ++i < directive->rest.count && token_is(&directive->rest.items[i], "(");
            const Name *name = macro_name(unit, directive, i + has_brackets);
            token = truth(unit, macros_find(unit, name), token.span);
            i += 2 * has_brackets;
        }
        LIST_PUSH(unit->arena, &line, token);
    }
    macros_expand(unit, line, &expanded);
    LIST_EACH (token, &expanded)
        if (token->kind == GLSL_TOKEN_NAME)
            *token = truth(unit, token_is(token, "true"), token->span);
    return check_constant(unit, parse_expression(unit, expanded, directive->span)) != 0;
}

static bool is_on(const Conditionals *open) {
    return !open->count || open->items[open->count - 1].is_on;
}

// Returns false if it is no conditional.
static bool follow_conditional(GlslUnit *unit, Conditionals *open, const Directive *directive) {
    const GlslToken *word = directive->word;
    if (token_is(word, "if") || token_is(word, "ifdef") || token_is(word, "ifndef")) {
        Conditional conditional = {directive->span, .is_settled = !is_on(open)};
        LIST_PUSH(unit->arena, open, conditional);
    } else if (!token_is(word, "elif") && !token_is(word, "else") && !token_is(word, "endif")) {
        return false;
    }
    if (!open->count) glsl_fail(unit, directive->span, "`#%s` has no `#if`", word->name->text);
    if (token_is(word, "endif")) return open->count--;
    Conditional *top = &open->items[open->count - 1];
    top->is_on = !top->is_settled && (token_is(word, "else") || holds(unit, directive));
    top->is_settled |= top->is_on;
    return true;
}

static void include(Preprocessor *preprocessor, const Directive *directive) {
    GlslUnit *unit = preprocessor->unit;
    const GlslToken *first = directive->rest.items, *last = first + directive->rest.count - 1;
    bool is_quoted = first == last && first->kind == GLSL_TOKEN_STRING;
    if (!is_quoted && !(first < last && token_is(first, "<") && token_is(last, ">")))
        glsl_fail(unit, directive->span, "`#include` needs the name of a file, in quotes");
    Span quoted = span_through(first->span, last->span);
    const char *name = arena_string(unit->arena, span_text(quoted) + 1, span_length(quoted) - 2);
    if (preprocessor->depth == MAX_INCLUDE_DEPTH)
        glsl_fail(unit, quoted, "files are included more than %d deep", MAX_INCLUDE_DEPTH);
    const Source *source =
        unit->host.include ? unit->host.include(unit->host.context, quoted, name) : NULL;
    if (!source) glsl_fail(unit, quoted, "cannot read \"%s\"", name);
    if (map_get(&preprocessor->read_once, (uintptr_t)glsl_name(unit, source->path))) return;
    preprocessor->depth++;
    read_file(preprocessor, source);
    preprocessor->depth--;
}

static void follow(Preprocessor *preprocessor, const Directive *directive) {
    GlslUnit *unit = preprocessor->unit;
    const GlslToken *word = directive->word;
    flush(preprocessor);
    if (token_is(word, "define") || token_is(word, "undef")) {
        GlslMacro *macro = macros_find(unit, macro_name(unit, directive, 0));
        if (macro) macro->is_defined = false;
        if (token_is(word, "define")) macros_define(unit, directive->rest);
    } else if (token_is(word, "include")) {
        include(preprocessor, directive);
    } else if (token_is(word, "error")) {
        glsl_fail(unit, directive->span, "%.*s", span_length(directive->span),
                  span_text(directive->span));
    } else if (token_is(word, "pragma")) {
        const Name *path = glsl_name(unit, word->span.source->path);
        if (directive->rest.count && token_is(directive->rest.items, "once"))
            map_put(unit->arena, &preprocessor->read_once, (uintptr_t)path, path);
    } else if (!token_is(word, "version") && !token_is(word, "extension") &&
               !token_is(word, "line") && strncmp(word->name->text, "iChannel", 8) != 0) {
        glsl_fail(unit, directive->span, "unknown directive `#%s`", word->name->text);
    }
}

static void read_file(Preprocessor *preprocessor, const Source *source) {
    GlslUnit *unit = preprocessor->unit;
    if (unit->host.include && source->size > MAX_IMPORTED_BYTES)
        glsl_fail(unit, (Span){source}, "a GLSL file cannot be larger than %d MB",
                  MAX_IMPORTED_BYTES >> 20);
    GlslTokens tokens = scan_tokens(unit, source);
    Conditionals open = {0};
    for (int i = 0; i < tokens.count; i++) {
        GlslToken *token = &tokens.items[i];
        if (!token->starts_line || !token_is(token, "#")) {
            if (is_on(&open)) LIST_PUSH(unit->arena, &preprocessor->gathered, *token);
            continue;
        }
        int count = 0;
        for (; i + 1 < tokens.count && !tokens.items[i + 1].starts_line; i++) count++;
        if (!count) continue;
        Directive directive = {
            token + 1, {token + 2, count - 1}, span_through(token->span, token[count].span)};
        if (!follow_conditional(unit, &open, &directive) && is_on(&open))
            follow(preprocessor, &directive);
    }
    if (open.count) glsl_fail(unit, open.items[open.count - 1].span, "this has no `#endif`");
}

GlslTokens preprocess(GlslUnit *unit, const Source *source) {
    Preprocessor preprocessor = {unit};
    read_file(&preprocessor, &predefined_source);
    unit->macro_list.count = 0;
    read_file(&preprocessor, source);
    flush(&preprocessor);
    return preprocessor.output;
}
