// The present values of formulas that depend on params alone. They are worked out from the params'
// exact values, and not from the uniforms, which are rounded: `x == 0.1` must hold for an `x` of
// 0.1. Each node is visited once in a run, however many conditions share it.
#include <math.h>

#include "script/eval/eval.h"

// Calls `visit` on each node under `root` that is not yet in `done`, arguments first, and keeps
// what it gives there.
static const Node *walk(Eval *eval, const Node *root, Map *done,
                        const Node *(*visit)(Eval *eval, const Node *node)) {
    ArenaMark mark = arena_mark(eval->scratch);
    NodeList stack = {0};
    LIST_PUSH(eval->scratch, &stack, root);
    while (stack.count > 0) {
        const Node *node = stack.items[stack.count - 1];
        int count = stack.count;
        for (int i = 0; i < node->count; i++)
            if (!map_get(done, node->args[i]->id)) LIST_PUSH(eval->scratch, &stack, node->args[i]);
        if (stack.count > count) continue;
        if (!map_get(done, node->id)) map_put(eval->arena, done, node->id, visit(eval, node));
        stack.count--;
    }
    arena_rewind(eval->scratch, mark);
    return map_get(done, root->id);
}

static Param *param_of(Eval *eval, const Node *uniform) {
    return &eval->scene->params.items[(intptr_t)map_get(&eval->params, uniform->id) - 1];
}

static const Node *present_node(Eval *eval, const Node *node) {
    if (node->op == OP_UNIFORM)
        return ir_constant(eval->graph, param_of(eval, node)->values, node->width, false, NULL);
    if (node->count == 0) return node;
    const Node **args = ARENA_ARRAY(eval->scratch, const Node *, node->count);
    for (int i = 0; i < node->count; i++) args[i] = map_get(&eval->present, node->args[i]->id);
    eval_spend(eval, STEPS_FOR_A_NODE);
    return ir_remake(eval->graph, node, args);
}

static const Node *fix_node(Eval *eval, const Node *node) {
    if (node->op == OP_UNIFORM) param_of(eval, node)->is_fixed = true;
    return node;
}

Value params_peek(Eval *eval, Value value) {
    if (value.kind != VALUE_LIVE || value.node->varies != VARIES_PARAM) return value;
    return value_of_node(eval, walk(eval, value.node, &eval->present, present_node));
}

Value params_fix(Eval *eval, Value value) {
    if (value.kind != VALUE_LIVE || value.node->varies != VARIES_PARAM) return value;
    walk(eval, value.node, &eval->fixed, fix_node);
    value = params_peek(eval, value);
    if (value.kind == VALUE_NUMBER && !isfinite(value.number))
        eval_fail(eval, "a number here has no answer at the params' present values\n"
                        "does it divide by a param that is 0?");
    return value;
}

Value params_fix_all(Eval *eval, Value value) {
    if (value.kind != VALUE_LIST) return params_fix(eval, value);
    int count = value.list->count;
    if (value.list->varies != VARIES_PARAM) return value;
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++) items[i] = params_fix_all(eval, value_item(eval, value, i));
    return list_like(eval, value, items);
}
