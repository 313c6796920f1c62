// Operands. Each operation works out the present value at once, and builds a formula beside it only
// if an argument is live.
#include "scene/operand.h"

#include <math.h>

Modeller *modeller_new(Scene *scene, double time) {
    Arena *arena = graph_arena(scene->graph);
    Modeller *modeller = ARENA_NEW(arena, Modeller);
    *modeller = (Modeller){.graph = scene->graph, .arena = arena, .scene = scene, .time = time};
    return modeller;
}

const float *modeller_uniforms(Modeller *modeller) {
    const Scene *scene = modeller->scene;
    while (modeller->uniforms.count < UNIFORM_PARAMS)
        LIST_PUSH(modeller->arena, &modeller->uniforms, 0.0F);
    modeller->uniforms.items[UNIFORM_TIME] = (float)modeller->time;
    for (; modeller->param_count < scene->params.count; modeller->param_count++) {
        const Param *param = &scene->params.items[modeller->param_count];
        for (int i = 0; i < param->width; i++)
            LIST_PUSH(modeller->arena, &modeller->uniforms, (float)param->values[i]);
    }
    return modeller->uniforms.items;
}

NodeList nodes_variables(Arena *arena, const Node *const *roots, int count) {
    NodeList nodes = formula_order(arena, roots, count), variables = {0};
    LIST_EACH (node, &nodes)
        if ((*node)->op == OP_VARIABLE) LIST_PUSH(arena, &variables, *node);
    return variables;
}

// A shape inside a formula or a repeat may depend on its variables. For estimates they are all 0.
static const Node *without_variables(Modeller *modeller, const Node *node) {
    static const double zeros[4];
    NodeList variables = nodes_variables(modeller->arena, &node, 1);
    const Node **values = ARENA_ARRAY(modeller->arena, const Node *, variables.count);
    for (int i = 0; i < variables.count; i++)
        values[i] =
            variables.items[i]->is_boolean
                ? formula_boolean(modeller->graph, false)
                : formula_constant(modeller->graph, zeros, variables.items[i]->width, true, NULL);
    formula_substitute(modeller->graph, variables.items, values, variables.count, &node, 1);
    return node;
}

void operands_from_node(Modeller *modeller, const Node *node, Operand *operands) {
    if (node->op == OP_CONSTANT) {
        for (int i = 0; i < node->width; i++) operands[i] = operand_constant(node->values[i]);
        return;
    }
    double values[4];
    const Node *settled = node->varies & VARIES_POINT ? without_variables(modeller, node) : node;
    formula_evaluate(settled, modeller_uniforms(modeller), values);
    for (int i = 0; i < node->width; i++) {
        const Node *lane = node->width > 1 ? formula_lane(modeller->graph, node, i) : node;
        operands[i] = (Operand){lane->varies ? lane : NULL, values[i]};
    }
}

Operand operand_from_node(Modeller *modeller, const Node *node) {
    Operand operands[4] = {0};
    operands_from_node(modeller, node, operands);
    return operands[0];
}

const Node *operand_node(Modeller *modeller, Operand operand) {
    if (operand.live) return operand.live;
    return formula_constant(modeller->graph, &operand.value, 1, false, NULL);
}

const Node *operands_node(Modeller *modeller, const Operand *operands, int count) {
    double values[4] = {0};
    bool is_live = false;
    for (int i = 0; i < count; i++) {
        values[i] = operands[i].value;
        is_live |= operands[i].live != NULL;
    }
    if (!is_live) return formula_constant(modeller->graph, values, count, false, NULL);
    const Node *parts[4];
    for (int i = 0; i < count; i++) parts[i] = operand_node(modeller, operands[i]);
    return formula_vector(modeller->graph, parts, count);
}

Operand operand_op(Modeller *modeller, Op op, Operand a, Operand b, Operand c) {
    Operand result = operand_constant(op_table[op].value(a.value, b.value, c.value));
    if (!a.live && !b.live && !c.live) return result;
    int arity = op_table[op].arity;
    Operand given[3] = {a, b, c};
    const Node *args[3] = {0};
    double known[3] = {NAN, NAN, NAN};
    for (int i = 0; i < arity && i < COUNT_OF(given); i++) {
        args[i] = operand_node(modeller, given[i]);
        if (!given[i].live) known[i] = given[i].value;
    }
    if (op == OP_MUL && (known[0] == 0 || known[1] == 0)) return operand_constant(0);
    int shortcut = op_shortcut(op, known);
    if (shortcut >= 0) return given[shortcut];
    result.live = formula_op(modeller->graph, op, args[0], args[1], args[2]);
    return result;
}

const Node *node_raised(Modeller *modeller, const Node *where, const Node *node, double least) {
    const Node *higher = node_op(modeller, OP_MAX, node, node_number(modeller, least));
    return formula_op(modeller->graph, OP_SELECT, where, higher, node);
}

const Node *node_inlined(Modeller *modeller, const Node *node) {
    if (node->op == OP_ALIAS) return node->args[0];
    if (node->op != OP_RESULT || node->args[0]->op != OP_CALL) return NULL;
    const Node *call = node->args[0];
    const Node **results = ARENA_ARRAY(modeller->arena, const Node *, call->function->result_count);
    formula_inline(modeller->graph, (Closure){.function = call->function}, call->args, results);
    return results[node->index];
}
