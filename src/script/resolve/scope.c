// What each name means at the place being resolved, and what a function takes from outside.
// Bindings are an array by the name's id, so finding one takes the same time among any number.
#include "script/eval/eval.h"

Variable *scope_find(const Eval *eval, const Name *name) {
    return name->id < eval->bindings.count ? eval->bindings.items[name->id].variable : NULL;
}

void scope_add(Eval *eval, Variable *variable) {
    while (eval->bindings.count <= variable->name->id)
        LIST_PUSH(eval->arena, &eval->bindings, (Binding){0});
    Binding *binding = &eval->bindings.items[variable->name->id];
    variable->shadowed = binding->variable;
    variable->function = binding->variable ? binding->variable->function : NULL;
    if (variable->kind == VARIABLE_FN) variable->function = variable;
    *binding = (Binding){variable->name->text, variable,
                         binding->is_users || !variable->span.source->is_library};
}

void scope_remove(Eval *eval, const Variable *variable) {
    eval->bindings.items[variable->name->id].variable = variable->shadowed;
}

int variable_set_position(const VariableSet *set, const Variable *variable) {
    return (int)(intptr_t)map_get(&set->positions, (uintptr_t)variable) - 1;
}

bool variable_set_add(Arena *arena, VariableSet *set, Variable *variable) {
    if (variable_set_position(set, variable) >= 0) return false;
    LIST_PUSH(arena, &set->list, variable);
    map_put(arena, &set->positions, (uintptr_t)variable, map_number(set->list.count));
    return true;
}

const VariableSet *code_captures(Eval *eval, Code *code) {
    if (code->has_captures) return &code->captures;
    for (int i = 0; i < code->outer.list.count; i++) {
        Variable *variable = code->outer.list.items[i];
        eval_spend(eval, STEPS_FOR_A_NODE);
        if (variable->kind != VARIABLE_FN)
            variable_set_add(eval->arena, &code->captures, variable);
        else if (variable->code != code)
            LIST_EACH (further, &variable->code->outer.list)
                variable_set_add(eval->arena, &code->outer, *further);
    }
    code->has_captures = true;
    return &code->captures;
}

const char *code_title(Eval *eval, const Code *code) {
    const Name *name = code->ast->name.name;
    return name ? arena_format(eval->arena, "`%s`", name->text) : "this function";
}

const char *code_signature(Eval *eval, const Code *code) {
    if (!code->ast->name.name) return "";
    Span span = code->ast->signature;
    char *line = arena_alloc(eval->arena, span.end - span.start + 1), *end = line;
    for (const char *c = span.source->text + span.start; c < span.source->text + span.end; c++) {
        if (!strchr(" \t\r\n", *c))
            *end++ = *c;
        else if (end[-1] != ' ')
            *end++ = ' ';
    }
    return arena_format(eval->arena, "\nit is called as %s", line);
}
