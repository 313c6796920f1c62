// One walk over a tree that gives each variable a slot, points each use of a name at its variable,
// notes what each function takes from outside, and reports the mistakes that need no running.
#include "script/eval/eval.h"

typedef struct Loop {
    struct Loop *outer;
    LoopFacts *facts;
} Loop;

typedef struct {
    Eval *eval;
    Code *code;
    const Enclosing *enclosing;
    Loop *loop;         // The innermost one in this function.
    VariableList scope; // All that this walk has declared and not yet left.
} Resolver;

static void resolve(void *context, Ast *node);

static Variable *declare(Resolver *resolver, Identifier *identifier, VariableKind kind,
                         bool is_global) {
    Variable *variable = ARENA_NEW(resolver->eval->arena, Variable);
    *variable = (Variable){identifier->name, identifier->span,        kind,
                           is_global,        .owner = resolver->code, .value.kind = VALUE_UNSET};
    if (!is_global && kind != VARIABLE_FN) variable->slot = resolver->code->slot_count++;
    variable->is_read = is_global || kind != VARIABLE_LET || identifier->span.source->is_library;
    scope_add(resolver->eval, variable);
    LIST_PUSH(resolver->eval->arena, &resolver->scope, variable);
    return identifier->resolved = variable;
}

static void leave_scope(Resolver *resolver, int first) {
    for (int i = first; i < resolver->scope.count; i++) {
        const Variable *variable = resolver->scope.items[i];
        if (!variable->is_read)
            eval_warn_at(resolver->eval, variable->span,
                         "`%s` is never read\na `let` only gives a value a name; a shape is drawn "
                         "when it stands as a statement",
                         variable->name->text);
    }
    while (resolver->scope.count > first)
        scope_remove(resolver->eval, resolver->scope.items[--resolver->scope.count]);
}

// Each function between here and the variable's own must capture it.
static void note_use(Resolver *resolver, Variable *variable) {
    if (variable->is_global && variable->kind != VARIABLE_VAR) return;
    for (Code *code = resolver->code; code != variable->owner && !code->is_global;
         code = code->parent)
        if (!variable_set_add(resolver->eval->arena, &code->outer, variable)) return;
}

static Variable *find(Resolver *resolver, Identifier *identifier, bool is_called) {
    Variable *variable = scope_find(resolver->eval, identifier->name);
    if (!variable) unknown_name_report(resolver->eval, identifier, is_called, resolver->enclosing);
    // A call passes over a module, as it does over any other name that is no function.
    if (variable && variable->kind == VARIABLE_MODULE && is_called && variable->function)
        variable = variable->function;
    if (variable && imports_report_clash(resolver->eval, variable, identifier->span))
        variable = NULL;
    if (variable && variable->kind == VARIABLE_MODULE)
        eval_report(resolver->eval, identifier->span,
                    "`%s` stands for an imported file\nname something in it, as in `%s.name`",
                    variable->name->text, variable->name->text);
    return identifier->resolved = variable ? variable : &resolver->eval->unknown;
}

static void resolve_name(Resolver *resolver, Identifier *identifier) {
    Variable *variable = find(resolver, identifier, false);
    variable->is_read = true;
    note_use(resolver, variable);
}

// Which of the variables with this name holds a function is only known when the call is run.
static void resolve_callee(Resolver *resolver, Identifier *identifier, bool is_method) {
    Variable *variable = find(resolver, identifier, true);
    if (is_method && variable->function) identifier->resolved = variable = variable->function;
    variable->is_read = true;
    for (; variable && variable->last_caller != resolver->code; variable = variable->shadowed) {
        note_use(resolver, variable);
        if (variable->kind == VARIABLE_FN) return;
        variable->last_caller = resolver->code;
    }
}

static void resolve_postfix(Resolver *resolver, Ast *node) {
    Ast *first = node->postfix.first;
    Variable *member = imports_resolve_member(resolver->eval, node);
    if (member) note_use(resolver, member);
    if (node->kind != AST_POSTFIX) return;
    if (!member && first->kind == AST_NAME && node->postfix.suffixes.items[0].kind == SUFFIX_CALL)
        resolve_callee(resolver, &first->name, false);
    else if (!member)
        resolve(resolver, first);
    LIST_EACH (suffix, &node->postfix.suffixes) {
        Variable *method = imports_resolve_method(resolver->eval, node, suffix);
        if (method)
            note_use(resolver, method);
        else if (suffix->kind == SUFFIX_METHOD)
            resolve_callee(resolver, &suffix->name, true);
        LIST_EACH (argument, &suffix->arguments) resolve(resolver, argument->value);
        if (suffix->index) resolve(resolver, suffix->index);
        if (!suffix->block) continue;
        // What the block yields goes to the call, and is no result of the function.
        bool had_result = resolver->code->has_result;
        resolve(resolver, suffix->block);
        resolver->code->has_result = had_result;
    }
}

static Code *code_new(Resolver *resolver, AstFunction *function, bool is_global) {
    Code *code = ARENA_NEW(resolver->eval->arena, Code);
    *code = (Code){function, resolver->code, .is_global = is_global, .plain = {code}};
    if (function) function->resolved = code;
    return code;
}

static void resolve_function(Resolver *resolver, AstFunction *function) {
    Resolver inner = {resolver->eval, function->resolved, resolver->enclosing};
    signature_resolve(inner.eval, inner.code);
    // The parameters take the first slots, although a default may declare variables among them.
    inner.code->slot_count = function->parameters.count;
    LIST_EACH (parameter, &function->parameters) {
        if (parameter->fallback) resolve(&inner, parameter->fallback);
        Variable *variable = declare(&inner, &parameter->name, VARIABLE_VAR, false);
        variable->slot = (int)(parameter - function->parameters.items);
        inner.code->slot_count--;
    }
    if (!inner.code->builtin && !inner.code->makes_record) resolve(&inner, function->body);
    if (function->body->kind == AST_BLOCK && !inner.code->has_result)
        eval_report(inner.eval, function->name.name ? function->name.span : function->body->span,
                    "%s has no result\nend it with the value that it gives, or use `return`",
                    code_title(inner.eval, inner.code));
    leave_scope(&inner, 0);
}

static void declare_function(Resolver *resolver, AstFunction *function, Span block, bool is_file) {
    const Variable *earlier = scope_find(resolver->eval, function->name.name);
    if (earlier && earlier->kind == VARIABLE_FN && earlier->span.source == block.source &&
        earlier->block_start == block.start && earlier->is_global == is_file) {
        eval_report(resolver->eval, function->name.span,
                    "`%s` is declared twice in this block\nfunctions cannot be overloaded, but "
                    "parameters can have defaults",
                    earlier->name->text);
        diagnostics_note(eval_diagnostics(resolver->eval), earlier->span, "the first is here");
    }
    Variable *variable = declare(resolver, &function->name, VARIABLE_FN, is_file);
    variable->code = code_new(resolver, function, is_file);
    variable->block_start = block.start;
}

static void resolve_declaration(Resolver *resolver, Ast *node, bool is_global) {
    resolve(resolver, node->declaration->value);
    if (node->declaration->range) resolve(resolver, node->declaration->range);
    VariableKind kind = node->kind == AST_LET   ? VARIABLE_LET
                        : node->kind == AST_VAR ? VARIABLE_VAR
                                                : VARIABLE_PARAM;
    declare(resolver, &node->declaration->name, kind, is_global);
}

// Unreachable code only draws a warning, unless it looks like the second line of a sum.
static void check_reach(Eval *eval, const Ast *block) {
    bool has_left = false;
    LIST_EACH (item, &block->block.statements) {
        const Ast *statement = *item;
        if (has_left && statement->kind != AST_FN) {
            if (ast_starts_with_minus(statement))
                eval_report(eval, statement->span, "this is never reached" ADVICE_ON_MINUS);
            else
                eval_warn_at(eval, statement->span, "this is never reached");
            return;
        }
        has_left |= ast_is_exit(statement);
    }
}

static void resolve_statements(Resolver *resolver, Ast *block, bool is_file) {
    int first_variable = resolver->scope.count, first_slot = resolver->code->slot_count;
    LIST_EACH (statement, &block->block.statements)
        if ((*statement)->kind == AST_FN)
            declare_function(resolver, (*statement)->function, block->span, is_file);
    bool has_functions = resolver->scope.count > first_variable;
    Enclosing enclosing = {resolver->enclosing, block};
    resolver->enclosing = &enclosing;
    LIST_EACH (statement, &block->block.statements) {
        if ((*statement)->kind < AST_BLOCK) resolver->code->has_result = true;
        if (ast_is_declaration(*statement))
            resolve_declaration(resolver, *statement, is_file);
        else
            resolve(resolver, *statement);
    }
    resolver->enclosing = enclosing.outer;
    if (!is_file) check_reach(resolver->eval, block);
    SlotRange slots = {first_slot, resolver->code->slot_count};
    if (has_functions)
        block->block.resolved = arena_copy(resolver->eval->arena, &slots, sizeof slots);
}

// Says why a variable cannot be assigned from here, or returns NULL.
static const char *assignment_fault(const Resolver *resolver, const Variable *variable) {
    if (!variable || (variable->span.source->is_library && variable->is_global))
        return "a new name is declared with `let`, or with `var` if it will change";
    bool is_outside = variable->owner != resolver->code;
    if (is_outside && (variable->kind == VARIABLE_LET || variable->kind == VARIABLE_VAR))
        return resolver->code->ast
                   ? "it was declared outside this function, which can only read it\nreturn the "
                     "new value, and assign it where the function is called"
                   : "it belongs to an imported file; copy it into a `var`";
    switch (variable->kind) {
    case VARIABLE_LET: return "declare it with `var` instead of `let`";
    case VARIABLE_LOOP: return "the loop sets it; copy it into a `var`";
    case VARIABLE_PARAM: return "it is a `param`; copy it into a `var`";
    case VARIABLE_FN: return "it is a function";
    case VARIABLE_MODULE: return "an imported file's names cannot be changed";
    default: return NULL;
    }
}

static void resolve_assignment(Resolver *resolver, Ast *node) {
    Ast *target = node->assign.target;
    Identifier *name = target->kind == AST_NAME ? &target->name : &target->postfix.first->name;
    Variable *variable = scope_find(resolver->eval, name->name);
    const char *fault = assignment_fault(resolver, variable);
    if (fault) {
        eval_report(resolver->eval, name->span, "cannot assign to `%s`\n%s", name->name->text,
                    fault);
        // From here on the name fails silently, so that one mistake gives one error.
        if (variable) variable->is_read = true;
        variable = declare(resolver, name, VARIABLE_VAR, true);
        variable->value.kind = VALUE_FAILED;
    }
    ast_each_child(node, resolve, resolver);
    for (Loop *loop = resolver->loop; loop && variable->span.start < loop->facts->start;
         loop = loop->outer)
        if (!variable_set_add(resolver->eval->arena, &loop->facts->carried, variable)) return;
}

static void resolve_loop(Resolver *resolver, Ast *node) {
    Loop loop = {resolver->loop, ARENA_NEW(resolver->eval->arena, LoopFacts)};
    loop.facts->start = node->span.start;
    int first = resolver->scope.count;
    if (node->kind == AST_WHILE)
        resolve(resolver, node->while_loop.condition);
    else
        LIST_EACH (clause, &node->for_loop.clauses) {
            resolve(resolver, clause->list);
            declare(resolver, &clause->name, VARIABLE_LOOP, false)->loop = loop.facts;
        }
    resolver->loop = &loop;
    resolve(resolver, node->kind == AST_WHILE ? node->while_loop.body : node->for_loop.body);
    resolver->loop = loop.outer;
    leave_scope(resolver, first);
}

static void resolve_exit(Resolver *resolver, Ast *node) {
    if (node->kind == AST_RETURN) {
        if (!resolver->code->ast)
            eval_report(resolver->eval, node->span, "`return` is outside any function");
        resolve(resolver, node->operand);
        resolver->code->has_result = true;
        for (Loop *loop = resolver->loop; loop; loop = loop->outer) loop->facts->can_leave = true;
    } else if (!resolver->loop) {
        eval_report(resolver->eval, node->span, "`%s` is outside any loop",
                    node->kind == AST_BREAK ? "break" : "continue");
    } else if (node->kind == AST_BREAK) {
        resolver->loop->facts->can_leave = true;
    }
}

static void resolve(void *context, Ast *node) {
    Resolver *resolver = context;
    int first = resolver->scope.count;
    switch (node->kind) {
    case AST_NAME: resolve_name(resolver, &node->name); break;
    case AST_POSTFIX: resolve_postfix(resolver, node); break;
    case AST_ASSIGN: resolve_assignment(resolver, node); break;
    case AST_FN: resolve_function(resolver, node->function); break;
    case AST_LAMBDA:
        code_new(resolver, node->function, false);
        resolve_function(resolver, node->function);
        break;
    case AST_BLOCK:
        resolve_statements(resolver, node, false);
        leave_scope(resolver, first);
        break;
    case AST_FOR:
    case AST_WHILE: resolve_loop(resolver, node); break;
    case AST_RETURN:
    case AST_BREAK:
    case AST_CONTINUE: resolve_exit(resolver, node); break;
    default: ast_each_child(node, resolve, resolver);
    }
}

Code *resolve_file(Eval *eval, Ast *file, VariableList imported, VariableList *declared) {
    Resolver resolver = {eval};
    resolver.code = code_new(&resolver, NULL, true);
    LIST_EACH (variable, &imported) {
        scope_add(eval, *variable);
        LIST_PUSH(eval->arena, &resolver.scope, *variable);
    }
    resolve_statements(&resolver, file, true);
    LIST_EACH (variable, &resolver.scope)
        if ((*variable)->owner == resolver.code && scope_find(eval, (*variable)->name) == *variable)
            LIST_PUSH(eval->arena, declared, *variable);
    leave_scope(&resolver, 0);
    return resolver.code;
}

void resolve_library(Eval *eval, Variable *variable, Ast *declaration) {
    Resolver resolver = {eval};
    variable->owner = resolver.code = code_new(&resolver, NULL, true);
    if (declaration->kind == AST_FN)
        variable->code = code_new(&resolver, declaration->function, true);
    resolve(&resolver, declaration->kind == AST_FN ? declaration : declaration->declaration->value);
}
