// Instances whose formulas differ only in their numbers share one function, and the numbers go in
// their rows. A number that turns out to be the same for all of them is built into the kernel
// instead.
#include "scene/instances/kernel.h"

bool nodes_are_same_constant(const Node *a, const Node *b) {
    if (a->op != OP_CONSTANT || b->op != OP_CONSTANT) return false;
    for (int i = 0; i < a->width; i++)
        if (a->values[i] != b->values[i]) return false;
    return true;
}

Sharing *sharings_add(SceneBuilder *builder, Sharings *sharings, Closure closure, unsigned traits) {
    Arena *arena = builder->arena;
    Sharing *sharing = map_get(&sharings->by_function, (uintptr_t)closure.function);
    if (!sharing) {
        sharing = ARENA_NEW(arena, Sharing);
        *sharing = (Sharing){.first = closure, .index = sharings->list.count};
        sharing->differs = ARENA_ARRAY(arena, bool, closure.captured_count);
        map_put(arena, &sharings->by_function, (uintptr_t)closure.function, sharing);
        LIST_PUSH(arena, &sharings->list, sharing);
    }
    for (int i = 0; i < closure.captured_count; i++)
        if (!sharing->differs[i])
            sharing->differs[i] =
                !nodes_are_same_constant(sharing->first.captured[i], closure.captured[i]);
    sharing->traits |= traits;
    sharing->use_count++;
    return sharing;
}

// `args` are those of the distance, and `inputs` those of them that the kernel keeps.
static const Function *make_ray(SceneBuilder *builder, Closure ray, const Node **args,
                                const Node **inputs, int input_count) {
    int count = ray.function->input_count - ray.captured_count;
    const Node **given = ARENA_ARRAY(builder->arena, const Node *, count), *t;
    const Node **kept = ARENA_ARRAY(builder->arena, const Node *, input_count + 1);
    given[0] = kept[0] = inputs[0];
    given[1] = kept[1] = ir_variable(builder->graph, 3, false, "direction");
    for (int i = 2; i < count; i++) given[i] = args[i - 1];
    for (int i = 1; i < input_count; i++) kept[i + 1] = inputs[i];
    ir_inline(builder->graph, ray, given, &t);
    return ir_close(builder->graph, "ray", CAPTURE_NOTHING, kept, input_count + 1, &t, 1).function;
}

static Kernel make_kernel(SceneBuilder *builder, const Sharing *sharing) {
    Graph *graph = builder->graph;
    const Function *function = sharing->first.function;
    int given = function->input_count - sharing->first.captured_count, input_count = 0;
    const Node **args = ARENA_ARRAY(builder->arena, const Node *, function->input_count);
    const Node **inputs = ARENA_ARRAY(builder->arena, const Node *, function->input_count);
    Kernel kernel = {.instance_count = sharing->use_count, .traits = sharing->traits};
    for (int i = 0; i < function->input_count; i++) {
        int width = function->inputs[i]->width;
        if (i >= given && !sharing->differs[i - given]) {
            const double *values = sharing->first.captured[i - given]->values;
            args[i] = ir_constant(graph, values, width, true, NULL);
            continue;
        }
        args[i] = ir_variable(graph, width, false, function->input_names[i]);
        inputs[input_count++] = args[i];
        kernel.operand_count += i >= given ? width : 0;
    }
    const Node **results = ARENA_ARRAY(builder->arena, const Node *, function->result_count);
    ir_inline(graph, (Closure){.function = function}, args, results);
    kernel.function = ir_close(graph, function->name, CAPTURE_NOTHING, inputs, input_count, results,
                               function->result_count)
                          .function;
    if (sharing->ray.function)
        kernel.ray = make_ray(builder, sharing->ray, args, inputs, input_count);
    if (kernel.traits & KERNEL_IS_RANGED) kernel_derive(builder, &kernel);
    return kernel;
}

void sharings_make_kernels(SceneBuilder *builder, const Sharings *sharings) {
    LIST_EACH (sharing, &sharings->list)
        LIST_PUSH(builder->arena, &builder->scene->kernels, make_kernel(builder, *sharing));
}

void sharing_append_operands(SceneBuilder *builder, const Sharing *sharing, Closure closure) {
    for (int i = 0; i < closure.captured_count; i++) {
        if (!sharing->differs[i]) continue;
        Operand operands[4];
        operands_from_node(builder, closure.captured[i], operands);
        for (int j = 0; j < closure.captured[i]->width; j++)
            LIST_PUSH(builder->arena, &builder->scene->operands, operands[j]);
    }
}
