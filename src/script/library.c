// The library, read a declaration at a time. A script uses a small part of it, so starting up only
// looks for the lines that begin with `fn` or `let`; each is parsed when it is first needed.
#include "script/library.h"

#include <assert.h>

#include "script/eval/eval.h"
#include "syntax/parse.h"

static Variable *index_declaration(Eval *eval, const Source *source, const char *line) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    bool is_function = strncmp(line, "fn ", 3) == 0;
    if (!is_function && strncmp(line, "let ", 4) != 0) return NULL;
    const char *name = strchr(line, ' ') + 1;
    uint32_t start = (uint32_t)(name - source->text), length = (uint32_t)strspn(name, letters);
    Variable *variable = ARENA_NEW(eval->arena, Variable);
    *variable = (Variable){names_intern(&eval->names, name, length),
                           {source, start, start + length},
                           is_function ? VARIABLE_FN : VARIABLE_LET,
                           .is_global = true,
                           .value.kind = VALUE_UNSET,
                           .unparsed = {source, (uint32_t)(line - source->text), source->size}};
    scope_add(eval, variable);
    if (variable->shadowed)
        eval_report(eval, variable->span, "the library declares `%s` twice", variable->name->text);
    return variable;
}

void library_index(Eval *eval) {
    for (int i = 0; i < library_source_count; i++) {
        const Source *source = &library_sources[i];
        Variable *previous = NULL;
        for (const char *line = source->text; *line; line = strchr(line, '\n') + 1) {
            // A declaration's further lines are indented, or close a bracket.
            bool is_new = *line == 'f' || *line == 'l' || *line == '/';
            if (!is_new) continue;
            if (previous) previous->unparsed.end = (uint32_t)(line - source->text);
            previous = *line == '/' ? NULL : index_declaration(eval, source, line);
        }
    }
}

void library_load(Eval *eval, Variable *variable) {
    int error_count = eval_diagnostics(eval)->error_count;
    Ast *block = parse_span(variable->unparsed, &eval->names, eval_diagnostics(eval));
    if (eval_diagnostics(eval)->error_count > error_count) eval_abandon(eval);
    Ast *declaration = block->block.statements.items[0];
    resolve_library(eval, variable, declaration);
    if (variable->kind == VARIABLE_LET) {
        Activation activation;
        activation_enter(eval, &activation, variable->owner, NULL);
        variable->value = expression_run(eval, declaration->declaration->value);
        activation_leave(eval);
        const char *name = variable->name->text;
        if (variable->value.kind == VALUE_LIVE)
            ir_name(variable->value.node, name + strspn(name, "_"));
    }
    variable->unparsed = (Span){0};
}

Value eval_library(Eval *eval, const char *name) {
    Variable *variable = scope_find(eval, names_intern(&eval->names, name, strlen(name)));
    assert(variable);
    return variable_read(eval, variable, eval->now.span);
}
