// The names that imports bring. The importer gets a copy of each variable, as it stood when its
// file ended. `module.name` is resolved before anything runs, so a module is never a value.
#include "script/eval/eval.h"

static Variable *copy_of(Eval *eval, const Variable *variable) {
    Variable *copy = arena_copy(eval->arena, variable, sizeof *variable);
    copy->shadowed = NULL;
    eval_spend(eval, STEPS_FOR_A_NODE);
    return copy;
}

// The later of two with one name hides the earlier, and remembers it as its rival.
static void add_name(Eval *eval, Imported *imported, const Variable *variable) {
    const Variable *earlier = map_get(&imported->by_name, (uintptr_t)variable->name);
    if (earlier == variable) return;
    map_put(eval->arena, &imported->by_name, (uintptr_t)variable->name, variable);
    Variable *copy = copy_of(eval, variable);
    copy->rival = earlier;
    LIST_PUSH(eval->arena, &imported->list, copy);
}

void imports_add(Eval *eval, Imported *imported, VariableList names, const Identifier *alias) {
    if (!alias) {
        LIST_EACH (variable, &names) add_name(eval, imported, *variable);
        return;
    }
    Variable module = {alias->name,
                       alias->span,
                       VARIABLE_MODULE,
                       .is_global = true,
                       .is_read = true,
                       .value.kind = VALUE_FAILED,
                       .members = ARENA_NEW(eval->arena, VariableList)};
    LIST_EACH (variable, &names) LIST_PUSH(eval->arena, module.members, copy_of(eval, *variable));
    add_name(eval, imported, copy_of(eval, &module));
}

bool imports_report_clash(Eval *eval, const Variable *variable, Span use) {
    if (!variable->rival) return false;
    const char *name = variable->name->text, *path = variable->span.source->path;
    if (variable->kind == VARIABLE_MODULE || variable->rival->kind == VARIABLE_MODULE)
        eval_report(eval, use, "two imports bring the name `%s`\nwrite another name after `as`",
                    name);
    else
        eval_report(
            eval, use,
            "`%s` is imported from both \"%s\" and \"%s\"\n"
            "give the one you mean a name, as in `import \"%s\" as lib`, and write `lib.%s`",
            name, variable->rival->span.source->path, path, basename(path), name);
    return true;
}

// NULL too if the variable is no module.
static Variable *member_of(const Variable *module, const Name *name) {
    if (!module || module->kind != VARIABLE_MODULE) return NULL;
    LIST_EACH (variable, module->members)
        if ((*variable)->name == name) return *variable;
    return NULL;
}

const Variable *imports_module_with(const Eval *eval, const Name *name) {
    LIST_EACH (binding, &eval->bindings)
        if (member_of(binding->variable, name)) return binding->variable;
    return NULL;
}

static Variable *find_member(Eval *eval, const Variable *module, const Identifier *member) {
    Variable *found = member_of(module, member->name);
    if (found) return found;
    Suggestion suggestion = {.word = member->name->text};
    LIST_EACH (variable, module->members) suggestion_offer(&suggestion, (*variable)->name->text);
    eval_report(eval, member->span, "the file imported as `%s` declares no `%s`%s",
                module->name->text, member->name->text, suggestion_line(eval, &suggestion));
    return &eval->unknown;
}

Variable *imports_resolve_member(Eval *eval, Ast *chain) {
    Ast *first = chain->postfix.first;
    Suffix *suffix = chain->postfix.suffixes.items;
    const Variable *module = first->kind == AST_NAME ? scope_find(eval, first->name.name) : NULL;
    if (!module || module->kind != VARIABLE_MODULE || module->rival || !suffix->name.name)
        return NULL;
    Variable *member = find_member(eval, module, &suffix->name);
    first->span.end = suffix->name.span.end;
    first->name = (Identifier){suffix->name.name, first->span, member};
    if (suffix->kind == SUFFIX_METHOD) {
        suffix->kind = SUFFIX_CALL;
    } else if (--chain->postfix.suffixes.count > 0) {
        chain->postfix.suffixes.items++;
    } else {
        *chain = *first;
    }
    return member;
}

// A record's field may be named like a module, so the module must declare the name.
Variable *imports_resolve_method(Eval *eval, Ast *chain, Suffix *suffix) {
    const Suffix *end = chain->postfix.suffixes.items + chain->postfix.suffixes.count;
    if (suffix->kind != SUFFIX_MEMBER || suffix + 1 == end || suffix[1].kind != SUFFIX_METHOD)
        return NULL;
    const Variable *module = scope_find(eval, suffix->name.name);
    Variable *member = module && !module->rival ? member_of(module, suffix[1].name.name) : NULL;
    if (!member) return NULL;
    memmove(suffix, suffix + 1, (size_t)(end - suffix - 1) * sizeof *suffix);
    chain->postfix.suffixes.count--;
    return suffix->name.resolved = member;
}
