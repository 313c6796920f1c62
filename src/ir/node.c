// Storage for nodes: one table shares equal ones, and a walk without recursion puts them in order.
#include "ir/node.h"

Graph *graph_new(Arena *arena) {
    Graph *graph = ARENA_NEW(arena, Graph);
    graph->arena = arena;
    graph->scratch = arena_child(arena);
    return graph;
}

Arena *graph_arena(const Graph *graph) {
    return graph->arena;
}

uint32_t graph_size(const Graph *graph) {
    return graph->size;
}

typedef struct {
    const Node *model;
    const Node *const *args;
    int count;
} Wanted;

// How many words of the union at `values` a node uses.
static size_t payload_words(const Node *node) {
    return node->op == OP_CONSTANT ? node->width : 1;
}

static uint64_t payload_word(const Node *node, size_t index) {
    uint64_t word;
    memcpy(&word, &node->values[index], sizeof word);
    return word;
}

static uint64_t kind_of(const Node *node) {
    return (uint64_t)(uint32_t)node->index << 32 | (uint64_t)node->op << 8 | node->width << 2 |
           node->is_boolean << 1 | node->is_literal;
}

// A constant's name counts, so that two arguments that happen to be equal stay two.
static bool is_wanted(const void *stored, const void *key) {
    const Node *node = stored;
    const Wanted *wanted = key;
    if (kind_of(node) != kind_of(wanted->model) || node->count != wanted->count) return false;
    if (node->op == OP_CONSTANT && node->name != wanted->model->name) return false;
    for (size_t i = 0; i < payload_words(node); i++)
        if (payload_word(node, i) != payload_word(wanted->model, i)) return false;
    for (int i = 0; i < node->count; i++)
        if (node->args[i] != wanted->args[i]) return false;
    return true;
}

const Node *node_new(Graph *graph, const Node *model, const Node *const *args, int count) {
    Node *node = arena_alloc(graph->arena, sizeof(Node) + (size_t)count * sizeof(const Node *));
    *node = *model;
    node->id = graph->size++;
    node->count = count;
    node->height = 0;
    for (int i = 0; i < count; i++) {
        node->args[i] = args[i];
        node->varies |= args[i]->varies;
        if (args[i]->height >= node->height) node->height = args[i]->height + 1;
    }
    return node;
}

const Node *node_share(Graph *graph, const Node *model, const Node *const *args, int count) {
    uint64_t hash = kind_of(model);
    for (size_t i = 0; i < payload_words(model); i++) hash = hash_mix(hash, payload_word(model, i));
    for (int i = 0; i < count; i++) hash = hash_mix(hash, args[i]->id);
    const Node *node = map_find(&graph->nodes, hash, is_wanted, &(Wanted){model, args, count});
    if (!node) {
        node = node_new(graph, model, args, count);
        map_add(graph->arena, &graph->nodes, hash, node);
    }
    return node;
}

int node_place(const NodeOrder *order, const Node *node) {
    return (int)(intptr_t)map_get(&order->places, node->id) - 1;
}

typedef struct {
    const Node *node;
    bool is_open;
} Visit;

typedef LIST(Visit) Visits;

// The tallest argument is visited first, so that few values wait while a long chain is worked out.
static void push_arguments(Arena *arena, Visits *stack, const Node *node) {
    int tallest = 0;
    for (int i = 1; i < node->count; i++)
        if (node->args[i]->height > node->args[tallest]->height) tallest = i;
    for (int i = node->count - 1; i >= 0; i--)
        if (i != tallest) LIST_PUSH(arena, stack, (Visit){.node = node->args[i]});
    LIST_PUSH(arena, stack, (Visit){.node = node->args[tallest]});
}

NodeOrder node_order(Arena *arena, const Node *const *roots, int count, uint32_t oldest) {
    NodeOrder order = {0};
    Visits stack = {0};
    for (int i = count - 1; i >= 0; i--) LIST_PUSH(arena, &stack, (Visit){.node = roots[i]});
    while (stack.count > 0) {
        Visit visit = stack.items[--stack.count];
        if (!visit.is_open && node_place(&order, visit.node) >= 0) continue;
        if (!visit.is_open && visit.node->count > 0 && visit.node->id >= oldest) {
            LIST_PUSH(arena, &stack, (Visit){visit.node, true});
            push_arguments(arena, &stack, visit.node);
            continue;
        }
        LIST_PUSH(arena, &order.nodes, visit.node);
        map_add(arena, &order.places, visit.node->id, map_number(order.nodes.count));
    }
    return order;
}

NodeList ir_order(Arena *arena, const Node *const *roots, int count) {
    return node_order(arena, roots, count, 0).nodes;
}
