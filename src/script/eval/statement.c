// Runs statements. Yields go on one stack, from which the owner of a block takes those above the
// height it started at; so loops and `if` pass theirs on by doing nothing.
#include "scene/shapes/shape.h"
#include "script/eval/if_conversion.h"

static void run_yield(Eval *eval, const Ast *node) {
    Value value = expression_run(eval, node);
    // A `return` inside a call's block has left before the call's value could be used.
    if (eval->now.activation->exits.returned == eval->yes) return;
    if (eval->yields.count >= MAX_LIST_ITEMS + MAX_CALL_DEPTH)
        eval_fail_at(eval, node->span, "a block cannot yield more than %d values", MAX_LIST_ITEMS);
    LIST_PUSH(eval->arena, &eval->yields, (Yield){value, node});
}

Value statement_take_yields(Eval *eval, int first) {
    int count = eval->yields.count - first;
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) items[i] = eval->yields.items[first + i].value;
    eval->yields.count = first;
    return list_of(eval, items, count);
}

void statement_run_block(Eval *eval, const Ast *block, Remainder *remainder) {
    const SlotRange *slots = block->block.resolved;
    if (slots) {
        eval_spend(eval, (slots->end - slots->first) / 8);
        for (int i = slots->first; i < slots->end; i++)
            eval->now.activation->slots[i].kind = VALUE_UNSET;
    }
    LIST_EACH (statement, &block->block.statements) {
        if (!remainder_proceeds(eval, remainder)) break;
        int count = eval->yields.count;
        statement_run(eval, *statement);
        // A statement may give nothing. In a list that would be a missing item, so it stays there.
        if (eval->yields.count == count + 1 &&
            eval->yields.items[count].value.kind == VALUE_NOTHING)
            eval->yields.count = count;
    }
}

static void run_block(Eval *eval, const Ast *node) {
    Remainder remainder = {node->span};
    statement_run_block(eval, node, &remainder);
    remainder_close(eval, &remainder);
}

// Names serve to make shaders readable.
static Value named(Value value, const Name *name) {
    if (value.kind == VALUE_LIVE) ir_name(value.node, name->text);
    value.name = (uint32_t)name->id + 1;
    return value;
}

static void run_declaration(Eval *eval, const Ast *node) {
    const Declaration *declaration = node->declaration;
    Value value = node->kind == AST_PARAM ? params_declare(eval, declaration)
                                          : expression_run(eval, declaration->value);
    if (value.kind == VALUE_SHAPE && !node->span.source->is_library)
        shape_name(value.shape, declaration->name.name->text);
    *variable_place(eval, declaration->name.resolved) = named(value, declaration->name.name);
}

// An assignment, with its parts worked out.
typedef struct {
    const Ast *node;
    const Suffix *path; // From the variable to the part that is set.
    Value *indices, operand;
    int length;
} Assignment;

static Value part_at(Eval *eval, const Assignment *assignment, Value whole, int step) {
    const Suffix *suffix = &assignment->path[step];
    eval->now.span = suffix->span;
    return suffix->index ? access_index(eval, whole, assignment->indices[step])
                         : access_member(eval, whole, suffix->name.name);
}

// What `whole`, which lies `step` along the path, becomes.
static Value assigned(Eval *eval, const Assignment *assignment, Value whole, int step) {
    if (step == assignment->length) {
        eval->now.span = assignment->node->span;
        Operator op = assignment->node->assign.op;
        return op == OPERATOR_ASSIGN ? assignment->operand
                                     : arithmetic_operator(eval, op, whole, assignment->operand);
    }
    eval_check_stack(eval);
    Value part = assigned(eval, assignment, part_at(eval, assignment, whole, step), step + 1);
    const Suffix *suffix = &assignment->path[step];
    return suffix->index ? access_with_index(eval, whole, assignment->indices[step], part)
                         : access_with_member(eval, whole, suffix->name.name, part);
}

// Returns false unless the path leads through a long list, by items that can be changed in place.
static bool assign_in_place(Eval *eval, const Assignment *assignment, Variable *variable,
                            Value part) {
    const Activation *activation = eval->now.activation;
    if (assignment->length == 0 || activation->conversion || activation->has_lent) return false;
    int *positions = ARENA_ARRAY(eval->scratch, int, assignment->length), length = 0;
    bool is_long = false;
    for (; length < assignment->length; length++) {
        const Suffix *suffix = &assignment->path[length];
        eval->now.span = suffix->span;
        positions[length] = access_position(
            eval, part, suffix->index ? &assignment->indices[length] : NULL, suffix->name.name);
        if (positions[length] < 0) break;
        is_long |= part.list->count >= MIN_ITEMS_SET_IN_PLACE;
        part = value_borrow_item(eval, part, positions[length]);
    }
    if (!is_long) return false;
    part = assigned(eval, assignment, part, length);
    access_set_in_place(eval, variable_place(eval, variable), positions, length, part);
    return true;
}

static void assign(Eval *eval, const Assignment *assignment, const Identifier *name) {
    Value whole = variable_borrow(eval, name->resolved, name->span);
    if (assign_in_place(eval, assignment, name->resolved, whole)) return;
    whole = assigned(eval, assignment, whole, 0);
    variable_write(eval, name->resolved, named(value_passed(whole, name->name), name->name));
}

static void run_assignment(Eval *eval, const Ast *node) {
    const Ast *target = node->assign.target;
    Assignment assignment = {node, .operand = expression_run(eval, node->assign.value)};
    if (target->kind == AST_NAME) {
        assign(eval, &assignment, &target->name);
        return;
    }
    ArenaMark mark = arena_mark(eval->scratch);
    assignment.path = target->postfix.suffixes.items;
    assignment.length = target->postfix.suffixes.count;
    assignment.indices = ARENA_ARRAY(eval->scratch, Value, assignment.length);
    for (int i = 0; i < assignment.length; i++)
        if (assignment.path[i].index)
            assignment.indices[i] = expression_run(eval, assignment.path[i].index);
    assign(eval, &assignment, &target->postfix.first->name);
    arena_rewind(eval->scratch, mark);
}

static void run_if(Eval *eval, const Ast *node) {
    int depth = 0;
    LIST_EACH (branch, &node->branching.branches) {
        Value condition = branch->condition
                              ? params_fix(eval, logic_boolean(eval, branch->condition))
                              : value_boolean(true);
        if (condition.kind != VALUE_LIVE) {
            if (condition.number == 0) continue;
            statement_run(eval, branch->body);
            break;
        }
        if_convert_begin(eval, ARENA_NEW(eval->arena, IfConversion), condition.node,
                         branch->condition->span);
        depth++;
        statement_run(eval, branch->body);
        if_convert_switch(eval);
    }
    while (depth-- > 0) if_convert_join(eval);
}

static void run_return(Eval *eval, const Ast *node) {
    Activation *activation = eval->now.activation;
    Value result = expression_run(eval, node->operand);
    if (!activation->code->ast) eval_abandon(eval); // It was reported when names were resolved.
    if (eval->yields.count > activation->first_yield) {
        const Ast *lost = eval->yields.items[activation->first_yield].statement;
        eval_fail_at(
            eval, lost->span, "this value is lost, because the function goes on to a `return`%s",
            ast_starts_with_minus(lost)
                ? ADVICE_ON_MINUS
                : "\nmake it part of what is returned, or use `if` and `else` with no `return`");
    }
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
