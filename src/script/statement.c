// Runs statements. Yields go on one stack, from which the owner of a block takes those above the
// height it started at; so loops and `if` pass theirs on by doing nothing.
#include "script/fork.h"

static void run_yield(Eval *eval, const Ast *node) {
    Value value = expression_run(eval, node);
    // A `return` inside a call's block has left before the call's value could be used.
    if (value.kind == VALUE_NOTHING || eval->now.activation->exits.returned == eval->yes) return;
    if (eval->yields.count >= MOST_LIST_ITEMS + MOST_CALL_DEPTH)
        eval_fail_at(eval, node->span, "a block cannot yield more than %d values", MOST_LIST_ITEMS);
    LIST_PUSH(eval->arena, &eval->yields, (Yield){value, node});
}

Value statement_take_yields(Eval *eval, int first) {
    int count = eval->yields.count - first;
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) items[i] = eval->yields.items[first + i].value;
    eval->yields.count = first;
    return list_of(eval, items, count);
}

static void run_block(Eval *eval, const Ast *node) {
    const SlotRange *slots = node->block.resolved;
    for (int i = slots ? slots->first : 0; slots && i < slots->end; i++)
        eval->now.activation->slots[i].kind = VALUE_UNSET;
    Sequel sequel = {node->span};
    LIST_EACH (statement, &node->block.statements) {
        if (!sequel_proceeds(eval, &sequel)) break;
        statement_run(eval, *statement);
    }
    sequel_close(eval, &sequel);
}

// Names serve to make shaders readable.
static Value named(Value value, const Name *name) {
    if (value.kind == VALUE_LIVE) formula_name(value.node, name->text);
    value.name = (uint32_t)name->id + 1;
    return value;
}

static void run_declaration(Eval *eval, const Ast *node) {
    const Declaration *declaration = node->declaration;
    Value value = node->kind == AST_PARAM ? params_declare(eval, declaration)
                                          : expression_run(eval, declaration->value);
    *variable_place(eval, declaration->name.resolved) = named(value, declaration->name.name);
}

// What `whole` becomes when the assignment is made to the part that the suffixes from `step` name.
static Value assigned(Eval *eval, const Ast *node, Value whole, int step, Value operand) {
    const Ast *target = node->assign.target;
    if (target->kind == AST_NAME || step == target->postfix.suffixes.count) {
        eval->now.span = node->span;
        Operator op = node->assign.op;
        return op == OPERATOR_ASSIGN ? operand : arithmetic_operator(eval, op, whole, operand);
    }
    const Suffix *suffix = &target->postfix.suffixes.items[step];
    Value index = suffix->index ? expression_run(eval, suffix->index) : value_none();
    eval->now.span = suffix->span;
    if (step > MOST_LIST_DEPTH)
        eval_fail(eval, "this goes more than %d parts deep", MOST_LIST_DEPTH);
    Value part = suffix->index ? access_index(eval, whole, index)
                               : access_member(eval, whole, suffix->name.name);
    part = assigned(eval, node, part, step + 1, operand);
    return suffix->index ? access_with_index(eval, whole, index, part)
                         : access_with_member(eval, whole, suffix->name.name, part);
}

static void run_assignment(Eval *eval, const Ast *node) {
    const Ast *target = node->assign.target;
    const Identifier *name =
        target->kind == AST_NAME ? &target->name : &target->postfix.first->name;
    Value operand = expression_run(eval, node->assign.value);
    Value whole = variable_read(eval, name->resolved, name->span);
    whole = value_passed(assigned(eval, node, whole, 0, operand), name->name);
    variable_write(eval, name->resolved, named(whole, name->name));
}

static void run_if(Eval *eval, const Ast *node) {
    int fork_count = 0;
    LIST_EACH (branch, &node->branching.branches) {
        Value condition = branch->condition
                              ? params_settle(eval, logic_boolean(eval, branch->condition))
                              : value_boolean(true);
        if (condition.kind != VALUE_LIVE) {
            if (condition.number == 0) continue;
            statement_run(eval, branch->body);
            break;
        }
        fork_begin(eval, ARENA_NEW(eval->arena, Fork), condition.node, branch->condition->span);
        fork_count++;
        statement_run(eval, branch->body);
        fork_switch(eval);
    }
    while (fork_count-- > 0) fork_join(eval);
}

static void run_return(Eval *eval, const Ast *node) {
    Activation *activation = eval->now.activation;
    Value result = expression_run(eval, node->operand);
    if (!activation->code->ast) eval_abandon(eval); // It was reported when names were resolved.
    if (eval->yields.count > activation->first_yield)
        eval_fail_at(eval, eval->yields.items[activation->first_yield].statement->span,
                     "this value is lost, because the function goes on to a `return`\n"
                     "make it part of what is returned, or use `if` and `else` with no `return`");
    activation->exits.returned = eval->yes;
    activation->exits.result = result;
}

void statement_run(Eval *eval, const Ast *node) {
    eval_step(eval);
    switch (node->kind) {
    case AST_BLOCK: run_block(eval, node); break;
    case AST_LET:
    case AST_VAR:
    case AST_PARAM: run_declaration(eval, node); break;
    case AST_ASSIGN: run_assignment(eval, node); break;
    case AST_FOR: loop_run_for(eval, node); break;
    case AST_WHILE: loop_run_while(eval, node); break;
    case AST_IF: run_if(eval, node); break;
    case AST_RETURN: run_return(eval, node); break;
    case AST_BREAK: eval->now.activation->exits.broke = eval->yes; break;
    case AST_CONTINUE: eval->now.activation->exits.continued = eval->yes; break;
    case AST_FN:
    case AST_IMPORT: break;
    default: run_yield(eval, node);
    }
}
