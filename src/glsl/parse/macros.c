// Macros, as C has them. Tokens wait on a stack, and a macro's body is pushed back there to be read
// again, above a mark that ends its expansion. Until that mark is popped its name is left alone.
#include "glsl/parse/parse.h"

enum { MAX_EXPANDED_TOKENS = 1 << 21, MAX_MACRO_NESTING = 200 };

typedef struct {
    GlslToken token;
    GlslMacro *ends; // In a mark.
} Waiting;

typedef struct {
    GlslUnit *unit;
    GlslTokens input; // What is left of it lies below the stack.
    LIST(Waiting) stack;
    int depth;
} Expansion;

typedef LIST(GlslTokens) Arguments;

static void expand(Expansion *expansion, GlslTokens *output);

GlslMacro *macros_find(GlslUnit *unit, const Name *name) {
    GlslMacro *macro = map_get(&unit->macros, (uintptr_t)name);
    return macro && macro->is_defined ? macro : NULL;
}

void macros_define(GlslUnit *unit, GlslTokens line) {
    const GlslToken *name = line.items, *at = name + 1, *end = name + line.count;
    GlslMacro *macro = ARENA_NEW(unit->arena, GlslMacro);
    *macro = (GlslMacro){name->name, name->span, .is_defined = true};
    macro->is_function = at < end && token_is(at, "(") && !at->follows_space;
    while (macro->is_function && !token_is(at++, ")")) {
        if (at < end && at->kind == GLSL_TOKEN_NAME)
            LIST_PUSH(unit->arena, &macro->parameters, at++->name);
        if (at == end || !(token_is(at, ",") || token_is(at, ")")))
            glsl_fail(unit, at[-1].span, "a macro's parameters are names, and end with `)`");
    }
    macro->body = (GlslTokens){(GlslToken *)at, (int)(end - at)};
    map_put(unit->arena, &unit->macros, (uintptr_t)macro->name, macro);
    LIST_PUSH(unit->arena, &unit->macro_list, macro);
}

static const GlslToken *peek(Expansion *expansion) {
    for (; expansion->stack.count; expansion->stack.count--) {
        const Waiting *top = &expansion->stack.items[expansion->stack.count - 1];
        if (!top->ends) return &top->token;
        top->ends->is_expanding = false;
    }
    return expansion->input.count ? expansion->input.items : NULL;
}

// Takes the token that `peek` has just given.
static GlslToken take(Expansion *expansion) {
    GlslToken token;
    if (expansion->stack.count) {
        token = expansion->stack.items[--expansion->stack.count].token;
    } else {
        token = *expansion->input.items++;
        expansion->input.count--;
    }
    const GlslMacro *macro = macros_find(expansion->unit, token.name);
    token.is_spent |= macro && macro->is_expanding;
    return token;
}

static void add_token(GlslUnit *unit, GlslTokens *tokens, GlslToken token, Span site) {
    if (++unit->expanded_count > MAX_EXPANDED_TOKENS)
        glsl_fail(unit, site, "macros expand to more than %d tokens", MAX_EXPANDED_TOKENS);
    LIST_PUSH(unit->arena, tokens, token);
}

static Arguments read_arguments(Expansion *expansion, const GlslMacro *macro, Span *site) {
    GlslUnit *unit = expansion->unit;
    Arguments arguments = {0};
    GlslTokens argument = {0};
    take(expansion);
    for (int depth = 1; depth > 0;) {
        if (!peek(expansion))
            glsl_fail(unit, *site, "the arguments of `%s` never end", macro->name->text);
        GlslToken token = take(expansion);
        depth += token_is(&token, "(") - token_is(&token, ")");
        if (depth == 0) *site = span_through(*site, token.span);
        if (depth > 1 || (depth == 1 && !token_is(&token, ","))) {
            add_token(unit, &argument, token, *site);
        } else if (depth == 1 || argument.count || macro->parameters.count) {
            LIST_PUSH(unit->arena, &arguments, argument);
            argument = (GlslTokens){0};
        }
    }
    if (arguments.count != macro->parameters.count)
        glsl_fail(unit, *site, "the macro `%s` takes %d argument%s, and is given %d",
                  macro->name->text, macro->parameters.count,
                  macro->parameters.count == 1 ? "" : "s", arguments.count);
    return arguments;
}

// What one token of a macro's body stands for. Beside `##` an argument is not expanded.
static GlslTokens replacement(const Expansion *outer, const GlslMacro *macro, Arguments arguments,
                              GlslToken *token, bool is_pasted) {
    for (int i = 0; i < arguments.count; i++) {
        if (macro->parameters.items[i] != token->name) continue;
        if (is_pasted) return arguments.items[i];
        if (outer->depth == MAX_MACRO_NESTING)
            glsl_fail(outer->unit, token->span, "macros are nested more than %d deep",
                      MAX_MACRO_NESTING);
        GlslTokens expanded = {0};
        expand(&(Expansion){outer->unit, arguments.items[i], .depth = outer->depth + 1}, &expanded);
        return expanded;
    }
    return (GlslTokens){token, 1};
}

static GlslTokens substitute(const Expansion *expansion, const GlslMacro *macro,
                             Arguments arguments, Span site) {
    GlslUnit *unit = expansion->unit;
    GlslTokens result = {0};
    const GlslToken *body = macro->body.items;
    int run_start = 0; // Where the tokens begin that `##` is joining.
    for (int i = 0; i < macro->body.count; i++) {
        if (token_is(&body[i], "##")) continue;
        bool joins_last = i > 0 && token_is(&body[i - 1], "##");
        bool joins_next = i + 1 < macro->body.count && token_is(&body[i + 1], "##");
        GlslToken token = body[i];
        token.span = site;
        GlslTokens more =
            replacement(expansion, macro, arguments, &token, joins_last || joins_next);
        if (!joins_last) run_start = result.count;
        for (int k = 0; k < more.count; k++) {
            GlslToken next = more.items[k];
            if (k == 0 && result.count > run_start)
                next = scan_pasted(unit, result.items[--result.count], next);
            add_token(unit, &result, next, site);
        }
    }
    return result;
}

static void expand(Expansion *expansion, GlslTokens *output) {
    GlslUnit *unit = expansion->unit;
    while (peek(expansion)) {
        glsl_spend(unit, 2);
        GlslToken token = take(expansion);
        GlslMacro *macro = token.is_spent ? NULL : macros_find(unit, token.name);
        const GlslToken *next = macro && macro->is_function ? peek(expansion) : NULL;
        if (token_is(&token, "__LINE__")) {
            int line = source_position(token.span.source, token.span.start).line;
            token.kind = GLSL_TOKEN_NUMBER;
            token.name = glsl_name(unit, arena_format(unit->arena, "%d", line));
        }
        if (!macro || (macro->is_function && !(next && token_is(next, "(")))) {
            LIST_PUSH(unit->arena, output, token);
            continue;
        }
        Arguments arguments = {0};
        if (macro->is_function) arguments = read_arguments(expansion, macro, &token.span);
        GlslTokens body = substitute(expansion, macro, arguments, token.span);
        macro->is_expanding = true;
        LIST_PUSH(unit->arena, &expansion->stack, (Waiting){.ends = macro});
        for (int i = body.count - 1; i >= 0; i--)
            LIST_PUSH(unit->arena, &expansion->stack, (Waiting){body.items[i]});
    }
}

void macros_expand(GlslUnit *unit, GlslTokens input, GlslTokens *output) {
    expand(&(Expansion){unit, input}, output);
}
