// A chain is followed down from its top for as long as nothing else reads the link before.
#include "shader/reroll/chain.h"

// A chain that reads more has links with live numbers of their own, which no table can hold.
enum { MIN_LINKS = 3, MAX_SHARED = 16 };

// A node of a chain, and which of its operation's arguments is the link before.
typedef struct {
    const Node *node;
    int argument;
} Step;

typedef LIST(Step) Path; // From the top down.
typedef LIST(Path) Paths;

static int count_of(const Map *counts, const Node *node) {
    return (int)(intptr_t)map_get(counts, node->id);
}

static void count_one(Arena *arena, Map *counts, const Node *node) {
    map_put(arena, counts, node->id, map_number(count_of(counts, node) + 1));
}

// The node that has a link's arguments, or NULL if this cannot be a link.
static const Node *operation_of(ChainKind kind, const Node *node) {
    if (kind == CHAIN_OF_OPERATIONS) {
        bool folds = node->op == OP_MIN || node->op == OP_MAX || node->op == OP_BLEND ||
                     node->op == OP_ADD || node->op == OP_MUL;
        return folds ? node : NULL;
    }
    const Node *call = node->op == OP_RESULT ? node->args[0] : NULL;
    return call && call->op == OP_CALL && call->function->result_count == 1 ? call : NULL;
}

static bool has_same_type(const Node *a, const Node *b) {
    return a->width == b->width && a->is_boolean == b->is_boolean;
}

// Which argument is another link, or -1. Of several it is the tallest.
static int link_before(ChainKind kind, const Map *uses, const Node *node) {
    const Node *operation = operation_of(kind, node);
    int best = -1;
    for (int i = 0; operation && i < operation->count; i++) {
        const Node *arg = operation->args[i];
        bool is_link = arg->op == node->op && operation_of(kind, arg) && has_same_type(arg, node) &&
                       count_of(uses, arg) == 1;
        if (is_link && (best < 0 || arg->height > operation->args[best]->height)) best = i;
    }
    return best;
}

// The lowest link takes the start in the same place as the others take a link.
static Path follow(Arena *arena, ChainKind kind, const Map *uses, const Node *node) {
    Path path = {0};
    int argument = -1;
    for (int next; (next = link_before(kind, uses, node)) >= 0;) {
        LIST_PUSH(arena, &path, (Step){node, argument = next});
        node = operation_of(kind, node)->args[next];
    }
    const Node *lowest = operation_of(kind, node);
    if (argument >= 0 && argument < lowest->count && has_same_type(lowest->args[argument], node))
        LIST_PUSH(arena, &path, (Step){node, argument});
    return path;
}

static Paths find_paths(Arena *arena, ChainKind kind, const Node *const *roots, int count) {
    NodeList order = ir_order(arena, roots, count);
    Map uses = {0}, taken = {0};
    for (int i = 0; i < count; i++)
        if (!count_of(&uses, roots[i])) count_one(arena, &uses, roots[i]);
    LIST_EACH (node, &order)
        for (int i = 0; i < (*node)->count; i++) count_one(arena, &uses, (*node)->args[i]);
    Paths paths = {0};
    for (int i = order.count - 1; i >= 0; i--) {
        if (count_of(&taken, order.items[i])) continue;
        Path path = follow(arena, kind, &uses, order.items[i]);
        LIST_EACH (step, &path) count_one(arena, &taken, step->node);
        if (path.count >= MIN_LINKS) LIST_PUSH(arena, &paths, path);
    }
    return paths;
}

bool chains_exist(Arena *arena, ChainKind kind, const Node *const *roots, int count) {
    return find_paths(arena, kind, roots, count).count > 0;
}

static const Node *variable_like(ChainFinder *finder, int index, const Node *model) {
    uint64_t key = (uint64_t)index << 8 | model->width << 1 | model->is_boolean;
    const Node *variable = map_get(&finder->variables, key);
    if (variable) return variable;
    const char *name = index == 0 ? "so_far" : model->width > 1 ? "p" : "a";
    variable = ir_variable(finder->graph, model->width, model->is_boolean, name);
    map_put(graph_arena(finder->graph), &finder->variables, key, variable);
    return variable;
}

static Link detach(Graph *graph, ChainKind kind, Step step, const Node *state) {
    const Node *operation = operation_of(kind, step.node);
    const Node **args = arena_copy(graph_arena(graph), operation->args,
                                   (size_t)operation->count * sizeof(const Node *));
    args[step.argument] = state;
    const Node *body = ir_remake(graph, operation, args);
    return (Link){step.node, operation->args[step.argument],
                  operation == step.node ? body : ir_result(graph, body, 0)};
}

// The outermost nodes that more than half of the links read, and any input that one of them does.
static NodeList find_shared(Arena *arena, NodeList bodies) {
    Map readers = {0}, reached = {0};
    LIST_EACH (body, &bodies) {
        Arena *scratch = arena_new();
        NodeList order = ir_order(scratch, body, 1);
        LIST_EACH (node, &order) count_one(arena, &readers, *node);
        count_one(arena, &reached, *body);
        arena_free(scratch);
    }
    NodeList order = ir_order(arena, bodies.items, bodies.count), shared = {0};
    Map reads_state = {0};
    LIST_EACH (node, &order) {
        bool reads = (*node)->op == OP_VARIABLE;
        for (int i = 0; i < (*node)->count; i++) reads |= count_of(&reads_state, (*node)->args[i]);
        if (reads) count_one(arena, &reads_state, *node);
    }
    for (int i = order.count - 1; i >= 0; i--) {
        const Node *node = order.items[i];
        if (!count_of(&reached, node)) continue;
        bool is_common = node->count > 0 && node->width > 0 && node->op != OP_SWIZZLE &&
                         !count_of(&reads_state, node) &&
                         2 * count_of(&readers, node) > bodies.count;
        if (is_common || node->op == OP_INPUT)
            LIST_PUSH(arena, &shared, node);
        else
            for (int k = 0; k < node->count; k++) count_one(arena, &reached, node->args[k]);
    }
    return shared;
}

// Chains whose variables differ never have a form in common.
static void set_form(ChainFinder *finder, const Chain *chain, Link *link) {
    ir_substitute(finder->graph, chain->shared.items, chain->variables.items + 1,
                  chain->shared.count, &link->body, 1);
    size_t size = (size_t)chain->variables.count * sizeof(const Node *);
    link->form = hash_mix(form_of(graph_arena(finder->graph), &finder->forms, link->body),
                          hash_bytes(chain->variables.items, size));
}

// A fold starts from its first member. If that is like the others, it gets a link too.
static void add_first_member(ChainFinder *finder, Chain *chain, Step lowest) {
    Graph *graph = finder->graph;
    const Node *node = lowest.node, *member = node->args[lowest.argument], *args[3] = {0};
    if (lowest.argument > 1) return;
    for (int i = 0; i < node->count; i++) args[i] = node->args[i];
    args[lowest.argument] = chain->variables.items[0];
    args[1 - lowest.argument] = member;
    double neutral = node->op == OP_ADD ? 0 : node->op == OP_MUL ? 1 : 1e30;
    if (node->op == OP_MAX) neutral = -neutral;
    double values[4] = {neutral, neutral, neutral, neutral};
    Link link = {member, ir_constant(graph, values, node->width, true, NULL),
                 ir_remake(graph, node, args)};
    set_form(finder, chain, &link);
    bool is_like = false;
    LIST_EACH (other, &chain->links) is_like |= other->form == link.form;
    if (!is_like) return;
    LIST_PUSH(graph_arena(graph), &chain->links, link);
    memmove(chain->links.items + 1, chain->links.items, (chain->links.count - 1) * sizeof link);
    chain->links.items[0] = link;
}

Chains chains_find(ChainFinder *finder, ChainKind kind, const Node *const *roots, int count) {
    Arena *arena = graph_arena(finder->graph);
    Paths paths = find_paths(arena, kind, roots, count);
    Chains chains = {0};
    LIST_EACH (path, &paths) {
        Chain chain = {0};
        NodeList bodies = {0};
        const Node *state = variable_like(finder, 0, path->items[0].node);
        for (int i = path->count - 1; i >= 0; i--) {
            Link link = detach(finder->graph, kind, path->items[i], state);
            LIST_PUSH(arena, &chain.links, link);
            LIST_PUSH(arena, &bodies, link.body);
        }
        chain.shared = find_shared(arena, bodies);
        if (chain.shared.count > MAX_SHARED) continue;
        LIST_PUSH(arena, &chain.variables, state);
        for (int i = 0; i < chain.shared.count; i++)
            LIST_PUSH(arena, &chain.variables, variable_like(finder, i + 1, chain.shared.items[i]));
        LIST_EACH (link, &chain.links) set_form(finder, &chain, link);
        if (kind == CHAIN_OF_OPERATIONS)
            add_first_member(finder, &chain, path->items[path->count - 1]);
        LIST_PUSH(arena, &chains, chain);
    }
    return chains;
}
