// Views of a finished scene: its distance as one function, and its description for `--dump`.
#include "scene/shapes/tree.h"

static const Node *instance_distance(SceneBuilder *builder, const Instance *instance,
                                     const Node *point, int which) {
    const Scene *scene = builder->scene;
    const Operand *data = &scene->operands.items[instance->data];
    const Function *function = scene->kernels.items[instance->distance].function;
    Affine to_local;
    memcpy(to_local.rows, data + DATA_TO_LOCAL, sizeof to_local.rows);
    const Node **args = ARENA_ARRAY(builder->arena, const Node *, function->input_count);
    args[0] = affine_point(builder, &to_local, point);
    data += DATA_OPERANDS;
    for (int i = 1; i < function->input_count; data += function->inputs[i++]->width)
        args[i] = operands_node(builder, data, function->inputs[i]->width);
    const Node *call = ir_call(builder->graph, (Closure){.function = function}, args);
    return ir_result(builder->graph, call, which);
}

const Function *scene_distance(const Scene *scene, int which, bool with_endless_instances) {
    Scene copy = *scene;
    SceneBuilder *builder = scene_builder_new(&copy, 0);
    const Node *point = ir_variable(scene->graph, 3, false, "p"), *least = NULL;
    LIST_EACH (instance, &scene->instances) {
        if (instance->is_endless && !with_endless_instances) continue;
        const Node *distance = instance_distance(builder, instance, point, which);
        least = least ? node_op(builder, OP_MIN, least, distance) : distance;
    }
    if (!least) least = ir_number(scene->graph, SHAPE_FAR);
    return ir_close(scene->graph, "scene", CAPTURE_NOTHING, &point, 1, &least, 1).function;
}

static void print_operands(const char *label, const Operand *operands, int count, FILE *stream) {
    if (count == 0) return;
    fprintf(stream, "  %s", label);
    for (int i = 0; i < count; i++)
        fprintf(stream, " %s%.8g", operands[i].live ? "~" : "", operands[i].value + 0.0);
    fputc('\n', stream);
}

static void print_instance(const Scene *scene, const Instance *instance, FILE *stream) {
    const Operand *data = &scene->operands.items[instance->data];
    fprintf(stream, "instance %d: distance %d, surface %d%s%s%s%s%s",
            (int)(instance - scene->instances.items), instance->distance, instance->surface,
            instance->is_plane ? ", plane" : "", instance->is_glass ? ", glass" : "",
            instance->glows ? ", glows" : "", instance->is_endless ? ", endless" : "",
            instance->moves ? ", moves" : "");
    fputc('\n', stream);
    print_operands("to local", data + DATA_TO_LOCAL, DATA_LOW - DATA_TO_LOCAL, stream);
    print_operands("low", data + DATA_LOW, 3, stream);
    print_operands("high", data + DATA_HIGH, 3, stream);
    print_operands("glow", data + DATA_GLOW, instance->glows, stream);
    print_operands("operands", data + DATA_OPERANDS,
                   scene->kernels.items[instance->distance].operand_count +
                       scene->kernels.items[instance->surface].operand_count,
                   stream);
}

void scene_print(const Scene *scene, FILE *stream) {
    fprintf(stream, "%s scene from %.6g %.6g %.6g to %.6g %.6g %.6g; ~ marks a live number\n",
            scene->is_flat ? "flat" : "solid", scene->low[0], scene->low[1], scene->low[2],
            scene->high[0], scene->high[1], scene->high[2]);
    LIST_EACH (instance, &scene->instances) print_instance(scene, instance, stream);
    LIST_EACH (kernel, &scene->kernels) {
        fprintf(stream, "kernel %d: %d instances, %d operands\n",
                (int)(kernel - scene->kernels.items), kernel->instance_count,
                kernel->operand_count);
        function_print(kernel->function, stream);
    }
}
