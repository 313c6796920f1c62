// Generalising is anti-unification (Plotkin, "A Note on Inductive Generalization", 1970). The
// formulas are walked side by side, so each step sees a tuple with one node from each. A form's
// hash is that of its tree, and so does not depend on which of its nodes happen to be shared.
#include "shader/reroll/form.h"

uint64_t form_of_node(const Node *node) {
    uint64_t kind = hash_mix((uint64_t)node->op << 8 | node->width, (uint64_t)node->index);
    switch (node->op) {
    case OP_CONSTANT: return node->is_boolean ? kind + 1 + (node->values[0] != 0) : kind;
    case OP_VARIABLE: return hash_mix(kind, node->id);
    case OP_SWIZZLE: return hash_mix(kind, hash_bytes(node->lanes, node->width));
    case OP_TEXTURE: return hash_mix(kind, (uintptr_t)node->texture);
    case OP_CALL:
    case OP_LOOP: return hash_mix(kind, (uintptr_t)node->function);
    default: return kind;
    }
}

uint64_t form_of(Arena *arena, Map *known, const Node *root) {
    NodeList order = map_get(known, root->id) ? (NodeList){0} : ir_order(arena, &root, 1);
    LIST_EACH (item, &order) {
        uint64_t form = form_of_node(*item);
        for (int i = 0; i < (*item)->count; i++)
            form = hash_mix(form, (uintptr_t)map_get(known, (*item)->args[i]->id));
        map_put(arena, known, (*item)->id, map_number((intptr_t)(form | 1)));
    }
    return (uintptr_t)map_get(known, root->id);
}

typedef const Node **Tuple;

typedef struct {
    Graph *graph;
    Arena *arena;
    int count;
    Map images, holes; // By the hash of a tuple, and of a column.
    LIST(Tuple) stack;
    Generalization result;
} Walk;

static uint64_t key_of(const Walk *walk, Tuple tuple) {
    return hash_bytes(tuple, (size_t)walk->count * sizeof(const Node *));
}

static const Node *hole_for(Walk *walk, Tuple constants, int lane) {
    double *column = ARENA_ARRAY(walk->arena, double, walk->count);
    bool differs = false;
    for (int i = 0; i < walk->count; i++) {
        column[i] = constants[i]->values[lane];
        differs |= column[i] != column[0];
    }
    if (!differs) return ir_number(walk->graph, column[0]);
    uint64_t key = hash_bytes(column, (size_t)walk->count * sizeof(double));
    const Node *hole = map_get(&walk->holes, key);
    if (hole) return hole;
    hole = ir_variable(walk->graph, 1, false, NULL);
    map_put(walk->arena, &walk->holes, key, hole);
    LIST_PUSH(walk->arena, &walk->result.holes, hole);
    LIST_PUSH(walk->arena, &walk->result.columns, column);
    return hole;
}

// Gives NULL if some arguments have no image yet, and pushes those.
static const Node *image_of(Walk *walk, Tuple tuple) {
    const Node *model = tuple[0];
    bool is_same = true, is_ready = true;
    for (int i = 1; i < walk->count; i++) is_same &= tuple[i] == model;
    if (is_same) return model;
    const Node **args = ARENA_ARRAY(walk->arena, const Node *, model->count + model->width);
    if (model->op == OP_CONSTANT) {
        for (int i = 0; i < model->width; i++) args[i] = hole_for(walk, tuple, i);
        return ir_vector(walk->graph, args, model->width);
    }
    for (int k = model->count - 1; k >= 0; k--) {
        Tuple below = ARENA_ARRAY(walk->arena, const Node *, walk->count);
        for (int i = 0; i < walk->count; i++) below[i] = tuple[i]->args[k];
        args[k] = map_get(&walk->images, key_of(walk, below));
        if (!args[k]) LIST_PUSH(walk->arena, &walk->stack, below);
        is_ready &= args[k] != NULL;
    }
    const Node *image = is_ready ? ir_remake(walk->graph, model, args) : NULL;
    if (image) ir_name(image, model->name);
    return image;
}

Generalization form_generalize(Graph *graph, const Node *const *roots, int root_count, int count) {
    Walk walk = {graph, graph_arena(graph), count};
    walk.result.roots = ARENA_ARRAY(walk.arena, const Node *, root_count);
    for (int k = 0; k < root_count; k++) {
        Tuple top = ARENA_ARRAY(walk.arena, const Node *, count);
        for (int i = 0; i < count; i++) top[i] = roots[i * root_count + k];
        LIST_PUSH(walk.arena, &walk.stack, top);
        while (walk.stack.count > 0) {
            Tuple tuple = walk.stack.items[walk.stack.count - 1];
            uint64_t key = key_of(&walk, tuple);
            const Node *image = map_get(&walk.images, key) ?: image_of(&walk, tuple);
            if (!image) continue;
            map_put(walk.arena, &walk.images, key, image);
            walk.stack.count--;
        }
        walk.result.roots[k] = map_get(&walk.images, key_of(&walk, top));
    }
    return walk.result;
}
