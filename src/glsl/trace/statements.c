// Statements, but for loops.
#include "glsl/trace/tracing.h"

static void declare(Tracing *tracing, GlslVariable *variable) {
    if (variable->failure) glsl_fail_again(tracing->unit, variable->failure);
    GlslValue value = variable->value ? tracing_evaluate(tracing, variable->value)
                                      : tracing_zero(tracing, variable->type);
    slots_push(tracing, variable, value.leaves);
}

static void run_scoped(Tracing *tracing, GlslStatement *const *items, int count) {
    int slot_count = tracing->slots.count;
    for (int i = 0; i < count && !tracing->now.is_dead; i++) tracing_run(tracing, items[i]);
    tracing->slots.count = slot_count;
}

static void run_side(Tracing *tracing, void *context, bool holds) {
    const GlslStatement *statement = context;
    GlslStatement *side = holds ? statement->body : statement->otherwise;
    run_scoped(tracing, &side, side != NULL);
}

typedef struct {
    const GlslStatements *items;
    int label;
} Case;

// A case goes on through those after it, until something leaves.
static void run_case(Tracing *tracing, void *context, bool holds) {
    const Case *taken = context;
    if (!holds) return;
    int slot_count = tracing->slots.count;
    for (int i = 0; i < taken->label; i++)
        LIST_EACH (skipped, &taken->items->items[i]->variables)
            if ((*skipped)->type)
                slots_push(tracing, *skipped, tracing_zero(tracing, (*skipped)->type).leaves);
    run_scoped(tracing, taken->items->items + taken->label, taken->items->count - taken->label);
    tracing->slots.count = slot_count;
    if (!tracing->now.is_dead) flow_leave(tracing, GLSL_BREAK, tracing->yes);
}

static void run_switch(Tracing *tracing, const GlslStatement *statement) {
    const GlslStatements *items = &statement->body->items;
    GlslLeaf selector = tracing_evaluate(tracing, statement->expression).leaves[0];
    int first_exit = tracing->exits.count, otherwise = items->count;
    for (int i = 0; i < items->count && !tracing->now.is_dead; i++) {
        const GlslStatement *label = items->items[i];
        if (label->kind != GLSL_CASE) continue;
        if (label->failure) glsl_fail_again(tracing->unit, label->failure);
        if (!label->expression) {
            otherwise = i;
            continue;
        }
        GlslLeaf value = tracing_evaluate(tracing, label->expression).leaves[0];
        value = leaf_convert(tracing, value, selector.base);
        flow_branch(tracing, integer_operate(tracing, GLSL_EQUAL, selector, value).node, run_case,
                    &(Case){items, i});
    }
    if (!tracing->now.is_dead) run_case(tracing, &(Case){items, otherwise}, true);
    flow_join(tracing, GLSL_BREAK, first_exit);
}

static void run_exit(Tracing *tracing, const GlslStatement *statement) {
    if (statement->expression) {
        GlslValue result = tracing_evaluate(tracing, statement->expression);
        tracing->slots.items[tracing->now.result_slot].leaves = result.leaves;
    }
    flow_leave(tracing, statement->kind, tracing->yes);
}

void tracing_run(Tracing *tracing, const GlslStatement *statement) {
    if (statement->failure) glsl_fail_again(tracing->unit, statement->failure);
    tracing->now.span = statement->span;
    switch (statement->kind) {
    case GLSL_BLOCK: run_scoped(tracing, statement->items.items, statement->items.count); break;
    case GLSL_DECLARATION:
        LIST_EACH (variable, &statement->variables) declare(tracing, *variable);
        break;
    case GLSL_EXPRESSION:
        if (statement->expression) tracing_evaluate(tracing, statement->expression);
        break;
    case GLSL_IF:
        flow_branch(tracing, tracing_condition(tracing, statement->expression), run_side,
                    (void *)statement);
        break;
    case GLSL_WHILE:
    case GLSL_DO: tracing_loop(tracing, statement); break;
    case GLSL_SWITCH: run_switch(tracing, statement); break;
    case GLSL_BREAK ... GLSL_RETURN: run_exit(tracing, statement); break;
    case GLSL_DISCARD:
        glsl_fail(tracing->unit, statement->span, "`discard` cannot be used in a formula");
    default: break;
    }
}
