// Two letters have different kernels for as long as their outlines are code. Once those are rows of
// a table, only a few numbers differ, which become the operands of one kernel.
#include "shader/reroll/expansion.h"

#include "ir/declared.h"

// In operations. A function with a signature stays a call up to the second size, as it may itself
// be a link.
enum { MIN_EXPANDED_SIZE = 60, MAX_LINK_SIZE = 400 };

typedef struct {
    Graph *graph;
    Arena *arena;
    ChainKind kind;
    Map verdicts; // By function: 1 if it holds no chain, and 2 if it does.
    Map indices, kernels_seen;
} Expander;

static bool holds_chain(Expander *expander, const Function *function) {
    if (function->size < (is_declared(function) ? MAX_LINK_SIZE : MIN_EXPANDED_SIZE)) return false;
    intptr_t verdict = (intptr_t)map_get(&expander->verdicts, (uintptr_t)function);
    if (verdict) return verdict == 2;
    Arena *scratch = arena_new();
    bool holds = chains_exist(scratch, expander->kind, function->results, function->result_count);
    NodeList order = ir_order(scratch, function->results, function->result_count);
    LIST_EACH (node, &order)
        holds = holds || ((*node)->op == OP_CALL && holds_chain(expander, (*node)->function));
    arena_free(scratch);
    map_put(expander->arena, &expander->verdicts, (uintptr_t)function, map_number(1 + holds));
    return holds;
}

static bool is_expanded(Expander *expander, const Node *node) {
    return node->op == OP_CALL && holds_chain(expander, node->function);
}

static const Node **expand(Expander *expander, const Function *function, const Node *const *args);

// The image of an expanded call is the array of its results.
static const void *copy_node(Expander *expander, const Map *images, const Node *node) {
    Graph *graph = expander->graph;
    if (node->op == OP_UNIFORM) return ir_uniform(graph, node->index, node->width, NULL);
    if (node->op == OP_CONSTANT)
        return node->is_boolean ? ir_boolean(graph, node->values[0] != 0)
                                : ir_constant(graph, node->values, node->width, true, NULL);
    if (node->op == OP_RESULT && is_expanded(expander, node->args[0]))
        return ((const Node **)map_get(images, node->args[0]->id))[node->index];
    const Node **args = ARENA_ARRAY(expander->arena, const Node *, node->count);
    for (int i = 0; i < node->count; i++) args[i] = map_get(images, node->args[i]->id);
    if (is_expanded(expander, node)) return expand(expander, node->function, args);
    const Node *image = ir_remake(graph, node, args);
    ir_name(image, node->name);
    return image;
}

static const Node **expand(Expander *expander, const Function *function, const Node *const *args) {
    Arena *scratch = arena_new();
    NodeList order = ir_order(scratch, function->results, function->result_count);
    Map images = {0};
    LIST_EACH (node, &order) {
        const void *image =
            (*node)->op == OP_INPUT ? args[(*node)->index] : copy_node(expander, &images, *node);
        map_put(scratch, &images, (*node)->id, image);
    }
    const Node **results = ARENA_ARRAY(expander->arena, const Node *, function->result_count);
    for (int i = 0; i < function->result_count; i++)
        results[i] = map_get(&images, function->results[i]->id);
    arena_free(scratch);
    return results;
}

// The inputs are the nodes that any function of those types has, so closing one changes no node.
static const Node *const *set_inputs(Graph *graph, Expansion *expansion, const Operand *operands) {
    const Function *function = expansion->kernel->function;
    int leading = function->input_count, count = expansion->kernel->operand_count;
    for (int left = count; left > 0;) left -= function->inputs[--leading]->width;
    NodeList variables = {0};
    for (int i = 0; i < leading + count; i++) {
        if (i >= leading && !operands[i - leading].live) continue;
        int width = i < leading ? function->inputs[i]->width : 1;
        LIST_PUSH(graph_arena(graph), &variables, ir_variable(graph, width, false, NULL));
    }
    const Function *model =
        ir_close(graph, NULL, CAPTURE_NOTHING, variables.items, variables.count, variables.items, 1)
            .function;
    for (int i = 0; i < variables.count; i++)
        LIST_PUSH(graph_arena(graph), &expansion->inputs, model->inputs[i]);
    expansion->leading_count = leading;
    return model->inputs;
}

static Expansion expansion_new(Expander *expander, const Kernel *kernel, const Operand *operands) {
    const Function *function = kernel->function;
    Expansion expansion = {kernel, !map_get(&expander->kernels_seen, (uintptr_t)kernel)};
    map_put(expander->arena, &expander->kernels_seen, (uintptr_t)kernel, kernel);
    const Node *const *next_input = set_inputs(expander->graph, &expansion, operands);
    const Node **args = ARENA_ARRAY(expander->arena, const Node *, function->input_count);
    for (int i = 0; i < expansion.leading_count; i++) args[i] = *next_input++;
    for (int i = expansion.leading_count; i < function->input_count; i++) {
        const Node *parts[4];
        for (int k = 0; k < function->inputs[i]->width; k++, operands++)
            parts[k] = operands->live ? *next_input++ : ir_number(expander->graph, operands->value);
        args[i] = ir_vector(expander->graph, parts, function->inputs[i]->width);
    }
    expansion.roots = expand(expander, function, args);
    return expansion;
}

// Slot 2i is the distance of instance i, and the next is its surface.
static int *kernel_of(const Scene *scene, int slot) {
    Instance *instance = &scene->instances.items[slot / 2];
    return slot % 2 ? &instance->surface : &instance->distance;
}

static const Operand *operands_of(const Scene *scene, int slot) {
    int before = slot % 2 ? scene->kernels.items[*kernel_of(scene, slot - 1)].operand_count : 0;
    return scene->operands.items + scene->instances.items[slot / 2].data + DATA_OPERANDS + before;
}

Expansions expansions_new(Graph *graph, const Scene *scene, ChainKind kind, const Map *kept) {
    Expander expander = {graph, graph_arena(graph), kind};
    Expansions all = {.of_instance = ARENA_ARRAY(expander.arena, int, 2 * scene->instances.count)};
    for (int slot = 0; slot < 2 * scene->instances.count; slot++) {
        const Kernel *kernel = &scene->kernels.items[*kernel_of(scene, slot)];
        all.of_instance[slot] = -1;
        if (kernel->traits & (KERNEL_IS_RANGED | KERNEL_IS_SOLVED) ||
            map_get(kept, (uintptr_t)kernel->function) || !holds_chain(&expander, kernel->function))
            continue;
        const Operand *operands = operands_of(scene, slot);
        uint64_t key = (uintptr_t)kernel;
        for (int i = 0; i < kernel->operand_count; i++)
            key = hash_mix(key,
                           operands[i].live ? 1 : hash_bytes(&operands[i].value, sizeof(double)));
        if (!map_get(&expander.indices, key)) {
            LIST_PUSH(expander.arena, &all.list, expansion_new(&expander, kernel, operands));
            map_put(expander.arena, &expander.indices, key, map_number(all.list.count));
        }
        all.of_instance[slot] = (int)(intptr_t)map_get(&expander.indices, key) - 1;
    }
    return all;
}

// The expansions of one form.
typedef struct {
    const Expansion *first;
    NodeList roots;
    int count, kernel;
    Generalization general;
} Group;

typedef struct {
    Group *group; // NULL for an expansion that was not changed.
    int index;
} Member;

static Member join_group(Arena *arena, Map *groups, Map *forms, const Expansion *expansion) {
    int count = expansion->kernel->function->result_count;
    uint64_t key = hash_mix((uint64_t)expansion->inputs.count, expansion->kernel->traits);
    for (int i = 0; i < count; i++) key = hash_mix(key, form_of(arena, forms, expansion->roots[i]));
    Group *group = map_get(groups, key) ?: ARENA_NEW(arena, Group);
    map_put(arena, groups, key, group);
    if (!group->first) group->first = expansion;
    for (int i = 0; i < count; i++) LIST_PUSH(arena, &group->roots, expansion->roots[i]);
    return (Member){group, group->count++};
}

static Kernel merged_kernel(Graph *graph, Group *group) {
    const Function *old = group->first->kernel->function;
    group->general = form_generalize(graph, group->roots.items, old->result_count, group->count);
    NodeList inputs = {0};
    LIST_EACH (input, &group->first->inputs) LIST_PUSH(graph_arena(graph), &inputs, *input);
    LIST_EACH (hole, &group->general.holes) LIST_PUSH(graph_arena(graph), &inputs, *hole);
    Closure closure = ir_close(graph, old->name, CAPTURE_NOTHING, inputs.items, inputs.count,
                               group->general.roots, old->result_count);
    Function *named = arena_copy(graph_arena(graph), closure.function, sizeof(Function));
    const char **names = ARENA_ARRAY(graph_arena(graph), const char *, inputs.count);
    for (int i = 0; i < group->first->leading_count; i++) names[i] = old->input_names[i];
    named->input_names = names;
    return (Kernel){named, inputs.count - group->first->leading_count,
                    .traits = group->first->kernel->traits};
}

static void add_operands(Arena *arena, Scene *copy, const Scene *scene, int slot, Member member) {
    const Operand *operands = operands_of(scene, slot);
    if (slot % 2 == 0) {
        copy->instances.items[slot / 2].data = copy->operands.count;
        for (int i = -DATA_OPERANDS; i < 0; i++) LIST_PUSH(arena, &copy->operands, operands[i]);
    }
    for (int i = 0; i < scene->kernels.items[*kernel_of(scene, slot)].operand_count; i++)
        if (!member.group || operands[i].live) LIST_PUSH(arena, &copy->operands, operands[i]);
    if (!member.group) return;
    LIST_EACH (column, &member.group->general.columns)
        LIST_PUSH(arena, &copy->operands, (Operand){.value = (*column)[member.index]});
    *kernel_of(copy, slot) = member.group->kernel;
    copy->kernels.items[member.group->kernel].instance_count++;
}

const Scene *expansions_to_scene(Graph *graph, const Scene *scene, const Expansions *expansions) {
    Arena *arena = graph_arena(graph);
    Scene *copy = arena_copy(arena, scene, sizeof *scene);
    memset(&copy->instances, 0, sizeof copy->instances);
    memset(&copy->kernels, 0, sizeof copy->kernels);
    memset(&copy->operands, 0, sizeof copy->operands);
    LIST_EACH (instance, &scene->instances) LIST_PUSH(arena, &copy->instances, *instance);
    LIST_EACH (kernel, &scene->kernels) LIST_PUSH(arena, &copy->kernels, *kernel);
    Member *members = ARENA_ARRAY(arena, Member, expansions->list.count);
    Map groups = {0}, forms = {0};
    for (int i = 0; i < expansions->list.count; i++)
        if (expansions->list.items[i].is_changed)
            members[i] = join_group(arena, &groups, &forms, &expansions->list.items[i]);
    for (int i = 0; i < expansions->list.count; i++) {
        if (!members[i].group || members[i].index > 0) continue;
        members[i].group->kernel = copy->kernels.count;
        LIST_PUSH(arena, &copy->kernels, merged_kernel(graph, members[i].group));
    }
    for (int slot = 0; slot < 2 * scene->instances.count; slot++) {
        int index = expansions->of_instance[slot];
        add_operands(arena, copy, scene, slot, index < 0 ? (Member){0} : members[index]);
    }
    return copy;
}
