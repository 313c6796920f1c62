// Operands. Each operation works out the present value at once, and builds a formula beside it only
// if an argument is live.
#include "scene/operands/operand.h"

#include <math.h>

SceneBuilder *scene_builder_new(Scene *scene, double time) {
    Arena *arena = graph_arena(scene->graph);
    SceneBuilder *builder = ARENA_NEW(arena, SceneBuilder);
    *builder = (SceneBuilder){.graph = scene->graph, .arena = arena, .scene = scene, .time = time};
    builder->is_drawn = ir_variable(scene->graph, 1, true, NULL);
    return builder;
}

const float *scene_builder_uniforms(SceneBuilder *builder) {
    const Scene *scene = builder->scene;
    while (builder->uniforms.count < UNIFORM_PARAMS)
        LIST_PUSH(builder->arena, &builder->uniforms, 0.0F);
    builder->uniforms.items[UNIFORM_TIME] = (float)builder->time;
    for (; builder->param_count < scene->params.count; builder->param_count++) {
        const Param *param = &scene->params.items[builder->param_count];
        for (int i = 0; i < param->width; i++)
            LIST_PUSH(builder->arena, &builder->uniforms, (float)param->values[i]);
    }
    return builder->uniforms.items;
}

NodeList nodes_variables(Arena *arena, const Node *const *roots, int count) {
    NodeList nodes = ir_order(arena, roots, count), variables = {0};
    LIST_EACH (node, &nodes)
        if ((*node)->op == OP_VARIABLE) LIST_PUSH(arena, &variables, *node);
    return variables;
}

// A shape inside a formula or a repeat may depend on its variables. For estimates they are all 0.
static const Node *without_variables(SceneBuilder *builder, const Node *node) {
    static const double zeros[4];
    NodeList variables = nodes_variables(builder->arena, &node, 1);
    const Node **values = ARENA_ARRAY(builder->arena, const Node *, variables.count);
    for (int i = 0; i < variables.count; i++)
        values[i] = variables.items[i]->is_boolean
                        ? ir_boolean(builder->graph, false)
                        : ir_constant(builder->graph, zeros, variables.items[i]->width, true, NULL);
    ir_substitute(builder->graph, variables.items, values, variables.count, &node, 1);
    return node;
}

void operands_from_node(SceneBuilder *builder, const Node *node, Operand *operands) {
    if (node->op == OP_CONSTANT) {
        for (int i = 0; i < node->width; i++) operands[i] = operand_constant(node->values[i]);
        return;
    }
    double values[4];
    const Node *settled = node->varies & VARIES_POINT ? without_variables(builder, node) : node;
    ir_evaluate(settled, scene_builder_uniforms(builder), values);
    for (int i = 0; i < node->width; i++) {
        const Node *lane = node->width > 1 ? ir_lane(builder->graph, node, i) : node;
        operands[i] = (Operand){lane->varies ? lane : NULL, values[i]};
    }
}

Operand operand_from_node(SceneBuilder *builder, const Node *node) {
    Operand operands[4] = {0};
    operands_from_node(builder, node, operands);
    return operands[0];
}

const Node *operand_node(SceneBuilder *builder, Operand operand) {
    if (operand.live) return operand.live;
    return ir_constant(builder->graph, &operand.value, 1, false, NULL);
}

const Node *operands_node(SceneBuilder *builder, const Operand *operands, int count) {
    double values[4] = {0};
    bool is_live = false;
    for (int i = 0; i < count; i++) {
        values[i] = operands[i].value;
        is_live |= operands[i].live != NULL;
    }
    if (!is_live) return ir_constant(builder->graph, values, count, false, NULL);
    const Node *parts[4];
    for (int i = 0; i < count; i++) parts[i] = operand_node(builder, operands[i]);
    return ir_vector(builder->graph, parts, count);
}

Operand operand_op(SceneBuilder *builder, Op op, Operand a, Operand b, Operand c) {
    Operand result = operand_constant(op_table[op].value(a.value, b.value, c.value));
    if (!a.live && !b.live && !c.live) return result;
    int arity = op_table[op].arity;
    Operand given[3] = {a, b, c};
    const Node *args[3] = {0};
    double known[3] = {NAN, NAN, NAN};
    for (int i = 0; i < arity && i < COUNT_OF(given); i++) {
        args[i] = operand_node(builder, given[i]);
        if (!given[i].live) known[i] = given[i].value;
    }
    if (op == OP_MUL && (known[0] == 0 || known[1] == 0)) return operand_constant(0);
    int shortcut = op_shortcut(op, known);
    if (shortcut >= 0) return given[shortcut];
    result.live = ir_op(builder->graph, op, args[0], args[1], args[2]);
    return result;
}

const Node *node_inlined(SceneBuilder *builder, const Node *node) {
    if (node->op == OP_ALIAS) return node->args[0];
    if (node->op != OP_RESULT || node->args[0]->op != OP_CALL) return NULL;
    const Node *call = node->args[0];
    const Node **results = ARENA_ARRAY(builder->arena, const Node *, call->function->result_count);
    ir_inline(builder->graph, (Closure){.function = call->function}, call->args, results);
    return results[node->index];
}
