// Partial evaluation. Each function is traced again through the ordinary constructors, which do all
// the folding. A *variant* is a function with some of its inputs built in. The first pass builds in
// every constant and records how each function is used. The second builds in only the arguments
// that were the same at every call, so that each function is printed once.
#include "shader/print/specialize.h"

#include "base/map.h"
#include "ir/declared.h"
#include "shader/print/idiom.h"

// Sizes in operations. A tiny function is always inlined. A small one is inlined if it is private
// to the library and has one caller.
enum { TINY_FUNCTION = 1, SMALL_FUNCTION = 20 };
enum { MAX_INFORMATIVE_INPUTS = 5 };

struct Specializer {
    Graph *graph;
    Arena *arena;
    const Scene *scene;
    bool is_first_pass;
    Map usage, variants, replacements;
};

typedef struct {
    const Node **constants; // For each input, the constant that every call has passed, or NULL.
    bool *wanted;           // For each result, whether any call has used it.
    const Node *site;       // The first call.
    const char *name;
    bool is_worth_a_name;
} Usage;

typedef struct {
    const Function *original;
    const Node **built_in; // For each input, a constant or NULL.
    const Node **inputs;   // Those constants, and variables for the rest.
    const Node **results;
    NodeList passed, returned; // The inputs and results that the new function has.
    Closure closure;           // Without a function if it is to be inlined.
} Variant;

// The copying of one list of nodes. The image of a call or a loop is the array of its results.
typedef struct {
    Specializer *spec;
    const Node *const *inputs, *const *holes;
    bool only_prunes; // Only removes the states of loops that nothing reads.
    Map images, wanted;
} Copy;

Specializer *specializer_new(Graph *graph, const Scene *scene) {
    Specializer *spec = ARENA_NEW(graph_arena(graph), Specializer);
    *spec = (Specializer){
        .graph = graph, .arena = graph_arena(graph), .scene = scene, .is_first_pass = true};
    return spec;
}

void specializer_end_first_pass(Specializer *spec) {
    spec->is_first_pass = false;
    spec->variants = spec->replacements = (Map){0};
}

static const Node **new_nodes(const Specializer *spec, int count) {
    return ARENA_ARRAY(spec->arena, const Node *, count);
}

static int position_of(const Node *const *nodes, int count, const Node *node) {
    for (int i = 0; i < count; i++)
        if (nodes[i] == node) return i;
    return -1;
}

// Whether any function could use the node as it is.
static bool is_global(const Node *node) {
    return node->op == OP_CONSTANT || node->op == OP_UNIFORM;
}

static const Node **copy_nodes(Copy copy, const Node *const *roots, int count);

static const Node **copy_body(Specializer *spec, const Function *function,
                              const Node *const *args) {
    return copy_nodes((Copy){spec, args}, function->results, function->result_count);
}

// What a loop must give is only known once the code after it has been folded.
const Node **specialize_inline(Specializer *spec, const Function *function,
                               const Node *const *args) {
    const Node **results = copy_body(spec, function, args);
    if (spec->is_first_pass) return results;
    return copy_nodes((Copy){spec, .only_prunes = true}, results, function->result_count);
}

const Node **specialize_nodes(Specializer *spec, const Node *const *nodes, int count) {
    return copy_nodes((Copy){.spec = spec}, nodes, count);
}

const Node **specialize_with_holes(Specializer *spec, NodeList nodes, const Node *const *inputs,
                                   const Node *const *holes) {
    return copy_nodes((Copy){spec, inputs, holes}, nodes.items, nodes.count);
}

void specialize_replace(Specializer *spec, const Node *node, const Function *function) {
    map_put(spec->arena, &spec->replacements, (uintptr_t)node, function);
}

// Variables for the inputs that are not built in.
static const Node **make_inputs(Specializer *spec, const Function *function,
                                const Node **built_in) {
    const Node **inputs = new_nodes(spec, function->input_count);
    for (int i = 0; i < function->input_count; i++) {
        const Node *input = function->inputs[i];
        inputs[i] = built_in[i] ? built_in[i]
                                : ir_variable(spec->graph, input->width, input->is_boolean,
                                              function->input_names[i]);
    }
    return inputs;
}

// Marks the inputs that the roots need, and returns how many operations they take.
static int mark_needed(Specializer *spec, NodeList roots, const Node **inputs, int count,
                       bool *needed) {
    NodeList order = ir_order(spec->arena, roots.items, roots.count);
    int operations = 0;
    LIST_EACH (node, &order) {
        int position = (*node)->op == OP_VARIABLE ? position_of(inputs, count, *node) : -1;
        if (position >= 0) needed[position] = true;
        operations += (*node)->count > 0 && (*node)->op != OP_SWIZZLE && (*node)->op != OP_RESULT;
        if ((*node)->op == OP_LOOP) operations += TINY_FUNCTION;
    }
    return operations;
}

static void close_variant(Specializer *spec, Variant *variant, const Usage *usage) {
    const Function *original = variant->original;
    Declared declared = declared_of(original);
    NodeList *returned = &variant->returned;
    for (int i = 0; i < original->result_count; i++) {
        const Node *result = variant->results[i];
        bool is_new =
            result->count > 0 && position_of(returned->items, returned->count, result) < 0;
        if (declared.gives_matrix || (is_new && (spec->is_first_pass || usage->wanted[i])))
            LIST_PUSH(spec->arena, returned, result);
    }
    bool *needed = ARENA_ARRAY(spec->arena, bool, original->input_count);
    int operations = mark_needed(spec, *returned, variant->inputs, original->input_count, needed);
    bool has_name = spec->is_first_pass || usage->is_worth_a_name;
    if (operations <= TINY_FUNCTION) return;
    if (!has_name && (operations <= SMALL_FUNCTION || returned->count > 2)) return;
    for (int i = 0; i < original->input_count; i++)
        if (needed[i] || i < declared.input_count)
            LIST_PUSH(spec->arena, &variant->passed, variant->inputs[i]);
    variant->closure = ir_close(spec->graph, usage->name, CAPTURE_NOTHING, variant->passed.items,
                                variant->passed.count, returned->items, returned->count);
    if (original->word_op)
        variant->closure = ir_mark_word_op(spec->graph, variant->closure, original->word_op);
}

static bool same_variant(const void *stored, const void *wanted) {
    const Variant *a = stored, *b = wanted;
    size_t size = (size_t)a->original->input_count * sizeof(const Node *);
    return a->original == b->original && memcmp(a->built_in, b->built_in, size) == 0;
}

static const Variant *variant_of(Specializer *spec, const Function *function, const Node **built_in,
                                 const Usage *usage) {
    Variant model = {.original = function, .built_in = built_in};
    uint64_t hash = hash_bytes(built_in, (size_t)function->input_count * sizeof(const Node *));
    hash = hash_mix(hash, (uintptr_t)function);
    Variant *variant = map_find(&spec->variants, hash, same_variant, &model);
    if (variant) return variant;
    variant = arena_copy(spec->arena, &model, sizeof model);
    variant->inputs = make_inputs(spec, function, built_in);
    variant->results = specialize_inline(spec, function, variant->inputs);
    close_variant(spec, variant, usage);
    map_add(spec->arena, &spec->variants, hash, variant);
    return variant;
}

// The site is NULL for a kernel.
static Usage *record_usage(Specializer *spec, const Node *site, const Function *function,
                           const Node *const *args, const bool *wanted) {
    Usage *usage = map_get(&spec->usage, (uintptr_t)function);
    if (usage && spec->is_first_pass) usage->is_worth_a_name |= !site || site != usage->site;
    if (!usage) {
        usage = ARENA_NEW(spec->arena, Usage);
        usage->site = site;
        usage->name = function->name;
        usage->is_worth_a_name = site && function->name[0] != '_';
        usage->constants =
            arena_copy(spec->arena, args, function->input_count * sizeof(const Node *));
        usage->wanted = ARENA_ARRAY(spec->arena, bool, function->result_count);
        map_put(spec->arena, &spec->usage, (uintptr_t)function, usage);
    }
    for (int i = 0; i < function->input_count; i++)
        if (usage->constants[i] != args[i] || !is_global(args[i])) usage->constants[i] = NULL;
    for (int i = 0; i < function->result_count; i++) usage->wanted[i] |= wanted[i];
    return usage;
}

static const Node **call_variant(Specializer *spec, const Variant *variant,
                                 const Node *const *args) {
    const Function *original = variant->original;
    const Node **passed = new_nodes(spec, variant->passed.count);
    for (int i = 0, count = 0; count < variant->passed.count; i++)
        if (variant->inputs[i] == variant->passed.items[count]) passed[count++] = args[i];
    const Node *call = ir_call(spec->graph, variant->closure, passed);
    const Node **results = new_nodes(spec, original->result_count);
    for (int i = 0; i < original->result_count; i++) {
        const Node *result = variant->results[i];
        int returned = position_of(variant->returned.items, variant->returned.count, result);
        int input = position_of(variant->inputs, original->input_count, result);
        if (returned >= 0)
            results[i] = ir_result(spec->graph, call, returned);
        else
            results[i] = is_global(result) ? result : input >= 0 ? args[input] : NULL;
    }
    return results;
}

// Whether a constant argument stays in the call for the reader's sake: `sphere(p, 2.0)`.
static bool is_informative(const Function *function, int input, const Node *arg) {
    int declared = declared_of(function).input_count;
    if (function->word_op) return true;
    if (declared > 0) return input < declared;
    bool is_zero = arg->op == OP_CONSTANT;
    for (int i = 0; i < arg->width; i++) is_zero &= arg->values[i] == 0;
    return function->name[0] != '_' && function->input_count <= MAX_INFORMATIVE_INPUTS &&
           function->input_names[input] && !arg->is_boolean && !is_zero;
}

static const Node **copy_call(Specializer *spec, const Node *site, const Function *function,
                              const Node *const *args, const bool *wanted) {
    if (!function->name) return copy_body(spec, function, args);
    const Usage *usage = record_usage(spec, site, function, args, wanted);
    const Node **built_in = new_nodes(spec, function->input_count);
    bool is_constant = !function->varies;
    for (int i = 0; i < function->input_count; i++) {
        is_constant &= args[i]->op == OP_CONSTANT;
        built_in[i] = spec->is_first_pass && is_global(args[i]) ? args[i] : usage->constants[i];
        if (built_in[i] && is_informative(function, i, args[i]) && site) built_in[i] = NULL;
    }
    const Variant *variant = is_constant ? NULL : variant_of(spec, function, built_in, usage);
    if (!variant || !variant->closure.function) return copy_body(spec, function, args);
    return call_variant(spec, variant, args);
}

const Node **specialize_kernel(Specializer *spec, const Function *kernel, const char *name,
                               const Node *const *args, const bool *wanted) {
    if (name) {
        Usage *usage = record_usage(spec, NULL, kernel, args, wanted);
        usage->name = name;
        usage->is_worth_a_name = true;
    }
    return copy_call(spec, NULL, kernel, args, wanted);
}

// Marks the inputs of a loop's body that matter, and returns the results that do. A state matters
// if it is wanted afterwards, or if another that matters is worked out from it.
static NodeList needed_states(Specializer *spec, const Function *body, const Node **inputs,
                              const Node **results, bool *needed) {
    NodeList kept = {0};
    for (int before = -1; kept.count != before;) {
        before = kept.count;
        kept.count = 0;
        for (int i = 0; i < body->result_count; i++)
            if (needed[i]) LIST_PUSH(spec->arena, &kept, results[i]);
        mark_needed(spec, kept, inputs, body->input_count, needed);
    }
    return kept;
}

// Whether each trip sets a state to the very value that it starts from.
static bool stays(const Function *body, const Node **args, const Node **inputs, const Node *next,
                  int state) {
    int input = position_of(inputs, body->input_count, next);
    return next == args[state] || input == state ||
           (input >= body->result_count && args[input] == args[state]);
}

// A loop's body is printed in place, so every constant from outside is built in.
static const Node **copy_loop(const Copy *outer, const Node *loop, const Node **args,
                              const bool *wanted) {
    Specializer *spec = outer->spec;
    const Function *body = loop->function;
    const Node **built_in = new_nodes(spec, body->input_count);
    for (int i = body->result_count; i < body->input_count; i++)
        if (is_global(args[i])) built_in[i] = args[i];
    const Node **inputs = make_inputs(spec, body, built_in);
    Copy inner = {spec, inputs, .only_prunes = outer->only_prunes};
    const Node **results = copy_nodes(inner, body->results, body->result_count);
    if (loop->index == 1) results[0] = ir_boolean(spec->graph, true);

    bool *needed = ARENA_ARRAY(spec->arena, bool, body->input_count);
    for (int i = 0; i < body->result_count; i++)
        needed[i] = i == 0 || (wanted[i] && !stays(body, args, inputs, results[i], i));
    NodeList kept = needed_states(spec, body, inputs, results, needed), passed = {0}, start = {0};
    for (int i = 0; i < body->input_count; i++) {
        if (needed[i]) LIST_PUSH(spec->arena, &passed, inputs[i]);
        if (needed[i]) LIST_PUSH(spec->arena, &start, args[i]);
    }
    Closure closure = ir_close(spec->graph, body->name, CAPTURE_NOTHING, passed.items, passed.count,
                               kept.items, kept.count);
    const Node *copy = ir_loop(spec->graph, closure, loop->index, start.items);
    for (int i = 1, state = 1; i < body->result_count; i++)
        results[i] = needed[i] ? ir_result(spec->graph, copy, state++) : args[i];
    return results;
}

static const Node *copy_uniform(Specializer *spec, const Node *node) {
    LIST_EACH (param, &spec->scene->params) {
        int lane = node->index - param->slot;
        if (param->is_fixed && lane >= 0 && lane < param->width)
            return ir_constant(spec->graph, param->values + lane, node->width, true, NULL);
    }
    return ir_uniform(spec->graph, node->index, node->width, NULL);
}

static const Node *copy_leaf(const Copy *copy, const Node *node) {
    Graph *graph = copy->spec->graph;
    if (node->op == OP_INPUT) return copy->inputs[node->index];
    if (copy->only_prunes) return node;
    if (node->op == OP_UNIFORM) return copy_uniform(copy->spec, node);
    if (node->is_boolean) return ir_boolean(graph, node->values[0] != 0);
    return ir_constant(graph, node->values, node->width, true, NULL);
}

// Whether the node is a result of something whose image is an array.
static bool is_from_array(const Copy *copy, const Node *node) {
    if (node->op != OP_RESULT) return false;
    return node->args[0]->op == OP_LOOP || (node->args[0]->op == OP_CALL && !copy->only_prunes);
}

static const void *copy_node(Copy *copy, const Node *node) {
    Specializer *spec = copy->spec;
    if (node->count == 0 && node->op != OP_CALL) return copy_leaf(copy, node);
    if (is_from_array(copy, node))
        return ((const Node **)map_get(&copy->images, node->args[0]->id))[node->index];
    Closure replacement = {map_get(&spec->replacements, (uintptr_t)node)};
    if (replacement.function && !copy->holes)
        return ir_result(spec->graph, ir_call(spec->graph, replacement, copy->inputs), 0);
    const Node **args = new_nodes(spec, node->count);
    for (int i = 0; i < node->count; i++) {
        bool is_hole = copy->holes && node->args[i]->op == OP_CONSTANT;
        args[i] = is_hole ? *copy->holes++ : map_get(&copy->images, node->args[i]->id);
    }
    const bool *wanted = map_get(&copy->wanted, node->id);
    if (node->op == OP_LOOP) return copy_loop(copy, node, args, wanted);
    if (node->op == OP_CALL && !copy->only_prunes)
        return copy_call(spec, node, node->function, args, wanted);
    return idiom_remake(spec->graph, node, args);
}

static void want_result(Copy *copy, const Node *result) {
    const Node *source = result->args[0];
    bool *wanted = map_get(&copy->wanted, source->id);
    if (!wanted) wanted = ARENA_ARRAY(copy->spec->arena, bool, source->function->result_count);
    wanted[result->index] = true;
    map_put(copy->spec->arena, &copy->wanted, source->id, wanted);
}

static const Node **copy_nodes(Copy copy, const Node *const *roots, int count) {
    Arena *arena = copy.spec->arena;
    NodeList order = ir_order(arena, roots, count);
    LIST_EACH (node, &order)
        if (is_from_array(&copy, *node)) want_result(&copy, *node);
    LIST_EACH (node, &order) {
        const void *image = copy_node(&copy, *node);
        if ((*node)->width > 0 && (*node)->op != OP_ALIAS) ir_name(image, (*node)->name);
        map_put(arena, &copy.images, (*node)->id, image);
    }
    const Node **images = new_nodes(copy.spec, count);
    for (int i = 0; i < count; i++) images[i] = map_get(&copy.images, roots[i]->id);
    return images;
}
