// The message for an unknown name. It gives the sdfc spelling of another language's word, points at
// a declaration that is out of scope, or suggests the nearest known name.
#include "script/eval/eval.h"

static const char *nearest_name(Eval *eval, const Name *name, bool is_called) {
    // Names of the kind that is wanted come first, and so win a tie.
    Suggestion suggestion = {.word = name->text};
    for (int round = 0; round < 2; round++) {
        LIST_EACH (binding, &eval->bindings) {
            const Variable *variable = binding->variable;
            if (!variable || (binding->text[0] == '_' && variable->span.source->is_library))
                continue;
            if (((variable->function != NULL) == is_called) == (round == 0))
                suggestion_offer(&suggestion, binding->text);
        }
    }
    return suggestion_line(eval, &suggestion);
}

static const char *advice_for(Eval *eval, const Name *name, bool is_called) {
    const Variable *module = imports_module_with(eval, name);
    if (module)
        return arena_format(eval->arena, "\ndid you mean `%s.%s`?", module->name->text, name->text);
    if (name->id < eval->bindings.count && eval->bindings.items[name->id].text)
        return "\nit is declared in a block that has ended, or in a file that is not imported here";
    if (strcmp(name->text, "p") == 0)
        return "\nthe point is handed to a function, as in `field(p => length(p) - 1)`";
    const char *advice = suggestion_for_foreign_word(name->text);
    if (advice) return arena_format(eval->arena, "\n%s", advice);
    advice = nearest_name(eval, name, is_called);
    bool is_hex = !is_called && !name->text[strspn(name->text, "0123456789abcdefABCDEF")];
    bool has_digit = strpbrk(name->text, "0123456789");
    if (is_hex && (name->length == 6 || (name->length == 3 && (has_digit || !*advice))))
        return arena_format(eval->arena, "\na colour starts with `#`: write `#%s`", name->text);
    return advice;
}

static const Ast *declaration_of(const Name *name, const Enclosing *enclosing) {
    for (; enclosing; enclosing = enclosing->outer)
        LIST_EACH (statement, &enclosing->block->block.statements)
            if (ast_is_declaration(*statement) && (*statement)->declaration->name.name == name)
                return *statement;
    return NULL;
}

void unknown_name_report(Eval *eval, const Identifier *use, bool is_called,
                         const Enclosing *enclosing) {
    if (eval_diagnostics(eval)->error_count >= MAX_ERRORS) return;
    const Ast *later = declaration_of(use->name, enclosing);
    eval_report(eval, use->span, "unknown %s `%s`%s", is_called ? "function" : "name",
                use->name->text, later ? "" : advice_for(eval, use->name, is_called));
    if (later)
        diagnostics_note(eval_diagnostics(eval), later->declaration->name.span,
                         "it is only known below this statement%s",
                         is_called ? "; a `fn` is known in its whole block" : "");
}

const char *unknown_name_for_function(Eval *eval, Span use) {
    const char *word = arena_string(eval->arena, span_text(use), (size_t)span_length(use));
    if (strpbrk(word, "(=>")) return "";
    Suggestion suggestion = {word};
    LIST_EACH (binding, &eval->bindings)
        if (binding->is_users && strcmp(binding->text, word) != 0)
            suggestion_offer(&suggestion, binding->text);
    return arena_format(eval->arena, "%s\n`%s` is a function; to call it, write `%s()`",
                        suggestion_line(eval, &suggestion), word, word);
}
