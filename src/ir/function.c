// Closing a trace into a function, and tracing one again. Both go over the nodes in order and
// rebuild each on new arguments through the ordinary constructors. A body is rebuilt on input nodes
// that all functions share, so equal bodies come out as the same nodes.
#include <assert.h>

#include "ir/node.h"
#include "ir/query.h"

const Node *ir_variable(Graph *graph, int width, bool is_boolean, const char *name) {
    Node model = {.op = OP_VARIABLE, .width = (uint8_t)width, .is_boolean = is_boolean};
    model.varies = VARIES_POINT;
    model.name = name;
    return node_new(graph, &model, NULL, 0);
}

const Node *ir_alias(Graph *graph, const Node *value, const char *name) {
    Node model = {.op = OP_ALIAS, .width = value->width, .is_boolean = value->is_boolean};
    model.name = name;
    return node_new(graph, &model, &value, 1);
}

static const Node *apply(Graph *graph, Op op, int trips, Closure closure, const Node *const *args) {
    const Function *function = closure.function;
    int given = function->input_count - closure.captured_count;
    ArenaMark mark = arena_mark(graph->scratch);
    const Node **all = ARENA_ARRAY(graph->scratch, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++) {
        all[i] = i < given ? args[i] : closure.captured[i - given];
        assert(all[i]->width == function->inputs[i]->width);
    }
    Node model = {.op = op, .index = trips, .function = function, .varies = function->varies};
    const Node *node = node_share(graph, &model, all, function->input_count);
    arena_rewind(graph->scratch, mark);
    return node;
}

const Node *ir_call(Graph *graph, Closure closure, const Node *const *args) {
    return apply(graph, OP_CALL, 0, closure, args);
}

const Node *ir_loop(Graph *graph, Closure body, int trips, const Node *const *start) {
    return apply(graph, OP_LOOP, trips, body, start);
}

// A result that is known without running the call or the loop, or NULL.
static const Node *evident_result(Graph *graph, const Node *source, int index) {
    const Node *result = source->function->results[index];
    if (source->op == OP_CALL) {
        if (result->op == OP_INPUT) return source->args[result->index];
        // The function may belong to another graph.
        return result->op == OP_CONSTANT ? node_share(graph, result, NULL, 0) : NULL;
    }
    const Node *enter = source->args[0];
    bool never_runs = source->index <= 0 || (enter->op == OP_CONSTANT && enter->values[0] == 0);
    bool never_changes = result == source->function->inputs[index];
    return never_runs || never_changes ? source->args[index] : NULL;
}

const Node *ir_result(Graph *graph, const Node *source, int index) {
    Node model = {.op = OP_RESULT, .index = index};
    if (source->op == OP_QUERY) {
        model.width = query_table[source->index].results[index].width;
    } else {
        const Node *evident = evident_result(graph, source, index);
        if (evident) return evident;
        model.width = source->function->results[index]->width;
        model.is_boolean = source->function->results[index]->is_boolean;
    }
    return node_share(graph, &model, &source, 1);
}

const Node *ir_remake(Graph *graph, const Node *node, const Node *const *args) {
    Closure closure = {.function = node->function};
    switch (node->op) {
    case OP_VECTOR: return ir_vector(graph, args, node->count);
    case OP_SWIZZLE: return ir_swizzle(graph, args[0], node->lanes, node->width);
    case OP_TEXTURE: return ir_texture(graph, node->texture, args[0]);
    case OP_ALIAS: return args[0];
    case OP_CALL:
    case OP_LOOP: return apply(graph, node->op, node->index, closure, args);
    case OP_QUERY: return ir_query(graph, (Query)node->index, args);
    case OP_RESULT: return ir_result(graph, args[0], node->index);
    default:
        return ir_op(graph, node->op, args[0], node->count > 1 ? args[1] : NULL,
                     node->count > 2 ? args[2] : NULL);
    }
}

// A walk that gives nodes their images. All its memory is scratch.
typedef struct {
    Graph *graph;
    ArenaMark mark;
    NodeOrder order;
    const Node **images; // By place in the order.
    NodeList captured;
    int input_count;
} Rewrite;

static Rewrite rewrite_begin(Graph *graph, const Node *const *roots, int count, uint32_t oldest) {
    Rewrite rewrite = {.graph = graph, .mark = arena_mark(graph->scratch)};
    rewrite.order = node_order(graph->scratch, roots, count, oldest);
    rewrite.images = ARENA_ARRAY(graph->scratch, const Node *, rewrite.order.nodes.count);
    return rewrite;
}

static void rewrite_set(Rewrite *rewrite, const Node *node, const Node *image) {
    int place = node_place(&rewrite->order, node);
    if (place >= 0) rewrite->images[place] = image;
}

static const Node *input_like(Graph *graph, const Node *node, int index) {
    Node model = {.op = OP_INPUT, .width = node->width, .is_boolean = node->is_boolean};
    model.index = index;
    model.varies = VARIES_POINT;
    return node_share(graph, &model, NULL, 0);
}

static const Node *capture(Rewrite *rewrite, const Node *node) {
    LIST_PUSH(rewrite->graph->scratch, &rewrite->captured, node);
    return input_like(rewrite->graph, node, rewrite->input_count + rewrite->captured.count - 1);
}

// A node that has no image by the time it is needed lies outside, and is captured.
static const Node *image_of(Rewrite *rewrite, const Node *node, Capture kind) {
    Graph *graph = rewrite->graph;
    const Node **image = &rewrite->images[node_place(&rewrite->order, node)];
    if (*image) return *image;
    if (node->is_literal || kind == CAPTURE_NOTHING) return node;
    if (kind == CAPTURE_OLDER && node->op == OP_UNIFORM) return node;
    if (kind == CAPTURE_OLDER || !node->is_boolean) return *image = capture(rewrite, node);
    const Node *zero = ir_number(graph, 0), *one = ir_number(graph, 1);
    const Node *number = capture(rewrite, ir_op(graph, OP_SELECT, node, one, zero));
    return *image = ir_op(graph, OP_LESS, zero, number, NULL);
}

static const Node *rewrite_node(Rewrite *rewrite, const Node *node, Capture kind) {
    // One result of a call from outside is captured by itself, since a call is no value.
    if (node->op == OP_RESULT && !rewrite->images[node_place(&rewrite->order, node->args[0])])
        return NULL;
    const Node **args = ARENA_ARRAY(rewrite->graph->scratch, const Node *, node->count);
    for (int i = 0; i < node->count; i++) args[i] = image_of(rewrite, node->args[i], kind);
    const Node *image = ir_remake(rewrite->graph, node, args);
    if (node->op != OP_ALIAS) ir_name(image, node->name);
    return image;
}

static bool has_rewritten_argument(const Rewrite *rewrite, const Node *node, const bool *inside) {
    for (int i = 0; i < node->count; i++)
        if (inside[node_place(&rewrite->order, node->args[i])]) return true;
    return false;
}

// Rewrites the nodes from `oldest` on: all of them, or those that depend on one with an image.
static void rewrite_all(Rewrite *rewrite, uint32_t oldest, bool only_dependent, Capture kind) {
    NodeList nodes = rewrite->order.nodes;
    bool *inside = ARENA_ARRAY(rewrite->graph->scratch, bool, nodes.count);
    for (int i = 0; i < nodes.count; i++) {
        const Node *node = nodes.items[i];
        if (!rewrite->images[i] && node->count > 0 && node->id >= oldest &&
            (!only_dependent || has_rewritten_argument(rewrite, node, inside)))
            rewrite->images[i] = rewrite_node(rewrite, node, kind);
        inside[i] = rewrite->images[i] != NULL;
    }
}

// The id of the first node that can depend on one of these.
static uint32_t oldest_dependent(const Node *const *nodes, int count, uint32_t otherwise) {
    uint32_t oldest = otherwise;
    for (int i = 0; i < count; i++)
        if (nodes[i]->id + 1 < oldest) oldest = nodes[i]->id + 1;
    return oldest;
}

void ir_substitute(Graph *graph, const Node *const *from, const Node *const *to, int count,
                   const Node **roots, int root_count) {
    uint32_t oldest = oldest_dependent(from, count, graph->size);
    Rewrite rewrite = rewrite_begin(graph, roots, root_count, oldest);
    for (int i = 0; i < count; i++) {
        assert(from[i]->width == to[i]->width);
        rewrite_set(&rewrite, from[i], to[i]);
    }
    rewrite_all(&rewrite, oldest, true, CAPTURE_NOTHING);
    for (int i = 0; i < root_count; i++) roots[i] = image_of(&rewrite, roots[i], CAPTURE_NOTHING);
    arena_rewind(graph->scratch, rewrite.mark);
}

void ir_inline(Graph *graph, Closure closure, const Node *const *args, const Node **results) {
    const Function *function = closure.function;
    int given = function->input_count - closure.captured_count;
    ArenaMark mark = arena_mark(graph->scratch);
    const Node **all = ARENA_ARRAY(graph->scratch, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++)
        all[i] = i < given ? args[i] : closure.captured[i - given];
    for (int i = 0; i < function->result_count; i++) results[i] = function->results[i];
    ir_substitute(graph, function->inputs, all, function->input_count, results,
                  function->result_count);
    arena_rewind(graph->scratch, mark);
}

static bool same_nodes(const Node *const *a, const Node *const *b, int count) {
    return count == 0 || memcmp(a, b, (size_t)count * sizeof(const Node *)) == 0;
}

static bool same_bound(const SlopeBound *a, const SlopeBound *b) {
    if (!a || !b) return a == b;
    return a->slope == b->slope && a->curvature == b->curvature && a->range.low == b->range.low &&
           a->range.high == b->range.high;
}

static bool same_function(const void *stored, const void *wanted) {
    const Function *a = stored, *b = wanted;
    return a->input_count == b->input_count && a->result_count == b->result_count &&
           same_nodes(a->inputs, b->inputs, a->input_count) &&
           same_nodes(a->results, b->results, a->result_count) && same_bound(a->bound, b->bound) &&
           a->word_op == b->word_op && strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0;
}

static const Node *const *copy_nodes(Arena *arena, const Node *const *nodes, int count) {
    return arena_copy(arena, nodes, (size_t)count * sizeof(const Node *));
}

// Finds a function's size, and what its results vary with apart from its inputs.
static void measure_body(Graph *graph, Function *function) {
    NodeList body = ir_order(graph->scratch, function->results, function->result_count);
    LIST_EACH (item, &body) {
        const Node *node = *item;
        assert(node->op != OP_VARIABLE);
        if (node->op == OP_UNIFORM || node->op == OP_QUERY) function->varies |= node->varies;
        if (node->op == OP_CALL || node->op == OP_LOOP) {
            function->varies |= node->function->varies;
            function->size += node->function->size * (node->op == OP_LOOP ? node->index : 1);
        } else {
            function->size += node->count > 0;
        }
    }
    if (function->size > graph->largest) graph->largest = function->size;
}

double graph_largest(const Graph *graph) {
    return graph->largest;
}

static const Function *function_share(Graph *graph, Function model) {
    uint64_t hash = (uint64_t)model.input_count;
    for (int i = 0; i < model.result_count; i++) hash = hash_mix(hash, model.results[i]->id);
    const Function *function = map_find(&graph->functions, hash, same_function, &model);
    if (function) return function;
    measure_body(graph, &model);
    if (model.bound) model.bound = arena_copy(graph->arena, model.bound, sizeof *model.bound);
    model.inputs = copy_nodes(graph->arena, model.inputs, model.input_count);
    model.results = copy_nodes(graph->arena, model.results, model.result_count);
    model.input_names =
        arena_copy(graph->arena, model.input_names, (size_t)model.input_count * sizeof(char *));
    function = arena_copy(graph->arena, &model, sizeof model);
    map_add(graph->arena, &graph->functions, hash, function);
    return function;
}

static Closure with_function(Graph *graph, Closure closure, Function model) {
    model.size = 0;
    ArenaMark mark = arena_mark(graph->scratch);
    closure.function = function_share(graph, model);
    arena_rewind(graph->scratch, mark);
    return closure;
}

Closure ir_bound_slope(Graph *graph, Closure closure, SlopeBound bound) {
    Function model = *closure.function;
    model.bound = &bound;
    return with_function(graph, closure, model);
}

Closure ir_mark_word_op(Graph *graph, Closure closure, WordOp op) {
    Function model = *closure.function;
    model.word_op = op;
    return with_function(graph, closure, model);
}

Closure ir_close(Graph *graph, const char *name, Capture kind, const Node *const *inputs,
                 int input_count, const Node *const *results, int result_count) {
    uint32_t oldest = oldest_dependent(inputs, input_count, graph->size);
    Rewrite rewrite = rewrite_begin(graph, results, result_count, oldest);
    rewrite.input_count = input_count;
    for (int i = 0; i < input_count; i++)
        rewrite_set(&rewrite, inputs[i], input_like(graph, inputs[i], i));
    rewrite_all(&rewrite, oldest, kind != CAPTURE_OLDER, kind);
    const Node **body = ARENA_ARRAY(graph->scratch, const Node *, result_count);
    for (int i = 0; i < result_count; i++) body[i] = image_of(&rewrite, results[i], kind);

    int total = input_count + rewrite.captured.count;
    const Node **all = ARENA_ARRAY(graph->scratch, const Node *, total);
    const char **names = ARENA_ARRAY(graph->scratch, const char *, total);
    for (int i = 0; i < total; i++) {
        const Node *outer = i < input_count ? inputs[i] : rewrite.captured.items[i - input_count];
        all[i] = input_like(graph, outer, i);
        names[i] = outer->name;
    }
    Closure closure = {
        function_share(graph, (Function){name, total, result_count, all, names, body, 0}),
        copy_nodes(graph->arena, rewrite.captured.items, rewrite.captured.count),
        rewrite.captured.count};
    arena_rewind(graph->scratch, rewrite.mark);
    return closure;
}
