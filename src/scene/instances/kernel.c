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

const Sharing *sharings_add(SceneBuilder *builder, Sharings *sharings, Closure closure, unsigned traits) {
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
