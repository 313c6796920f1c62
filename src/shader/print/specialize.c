// Each function is traced again through the ordinary constructors, which do all the folding. A
// *variant* is a function traced with some of its inputs built in. The survey builds in every
// constant that it can and notes each function's *habits*; the second round builds in only those
// that were the same at every call, so that each function is printed once.
#include "shader/print/specialize.h"

#include "base/map.h"
#include "shader/print/idiom.h"

// A function of no more operations than the first is clearer spelled out than called. So is one of
// up to the second, if it is called from one place and the user has never seen its name, and
// any such function that would need several `out` parameters.
enum { TINY_FUNCTION = 1, SMALL_FUNCTION = 20 };
enum { MAX_TELLING_INPUTS = 5 };

struct Tidy {
    Graph *graph;
    Arena *arena;
    const Scene *scene;
    bool is_survey;
    Map habits, variants, replacements;
};

typedef struct {
    const Node **usual; // For each input, the constant that every call has passed, or NULL.
    bool *wanted;       // For each result, whether any call has used it.
    const Node *site;   // The first call.
    const char *name;
    bool is_worth_a_name;
} Habits;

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
    Tidy *tidy;
    const Node *const *inputs, *const *holes;
    bool only_prunes; // The nodes are tidy already, but for states of loops that nothing reads.
    Map images, wanted;
} Copy;

Tidy *tidy_new(Graph *graph, const Scene *scene) {
    Tidy *tidy = ARENA_NEW(graph_arena(graph), Tidy);
    *tidy = (Tidy){.graph = graph, .arena = graph_arena(graph), .scene = scene, .is_survey = true};
    return tidy;
}

void tidy_end_survey(Tidy *tidy) {
    tidy->is_survey = false;
    tidy->variants = tidy->replacements = (Map){0};
}

static const Node **new_nodes(const Tidy *tidy, int count) {
    return ARENA_ARRAY(tidy->arena, const Node *, count);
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

static const Node **copy_body(Tidy *tidy, const Function *function, const Node *const *args) {
    return copy_nodes((Copy){tidy, args}, function->results, function->result_count);
}

// What a loop must give is only known once the code after it has been folded.
const Node **tidy_inline(Tidy *tidy, const Function *function, const Node *const *args) {
    const Node **results = copy_body(tidy, function, args);
    if (tidy->is_survey) return results;
    return copy_nodes((Copy){tidy, .only_prunes = true}, results, function->result_count);
}

const Node **tidy_nodes(Tidy *tidy, const Node *const *nodes, int count) {
    return copy_nodes((Copy){.tidy = tidy}, nodes, count);
}

const Node **tidy_with_holes(Tidy *tidy, NodeList nodes, const Node *const *inputs,
                             const Node *const *holes) {
    return copy_nodes((Copy){tidy, inputs, holes}, nodes.items, nodes.count);
}

void tidy_replace(Tidy *tidy, const Node *node, const Function *function) {
    map_put(tidy->arena, &tidy->replacements, (uintptr_t)node, function);
}

// Variables for the inputs that are not built in.
static const Node **make_inputs(Tidy *tidy, const Function *function, const Node **built_in) {
    const Node **inputs = new_nodes(tidy, function->input_count);
    for (int i = 0; i < function->input_count; i++) {
        const Node *input = function->inputs[i];
        inputs[i] = built_in[i] ? built_in[i]
                                : ir_variable(tidy->graph, input->width, input->is_boolean,
                                              function->input_names[i]);
    }
    return inputs;
}

// Marks the inputs that the roots need, and returns how many operations they take.
static int mark_needed(Tidy *tidy, NodeList roots, const Node **inputs, int count, bool *needed) {
    NodeList order = ir_order(tidy->arena, roots.items, roots.count);
    int operations = 0;
    LIST_EACH (node, &order) {
        int position = (*node)->op == OP_VARIABLE ? position_of(inputs, count, *node) : -1;
        if (position >= 0) needed[position] = true;
        operations += (*node)->count > 0 && (*node)->op != OP_SWIZZLE && (*node)->op != OP_RESULT;
        if ((*node)->op == OP_LOOP) operations += TINY_FUNCTION;
    }
    return operations;
}

static void close_variant(Tidy *tidy, Variant *variant, const Habits *habits) {
    const Function *original = variant->original;
    NodeList *returned = &variant->returned;
    for (int i = 0; i < original->result_count; i++) {
        const Node *result = variant->results[i];
        if ((tidy->is_survey || habits->wanted[i]) && result->count > 0 &&
            position_of(returned->items, returned->count, result) < 0)
            LIST_PUSH(tidy->arena, returned, result);
    }
    bool *needed = ARENA_ARRAY(tidy->arena, bool, original->input_count);
    int operations = mark_needed(tidy, *returned, variant->inputs, original->input_count, needed);
    bool has_name = tidy->is_survey || habits->is_worth_a_name;
    if (operations <= TINY_FUNCTION) return;
    if (!has_name && (operations <= SMALL_FUNCTION || returned->count > 2)) return;
    for (int i = 0; i < original->input_count; i++)
        if (needed[i]) LIST_PUSH(tidy->arena, &variant->passed, variant->inputs[i]);
    variant->closure = ir_close(tidy->graph, habits->name, CAPTURE_NOTHING, variant->passed.items,
                                variant->passed.count, returned->items, returned->count);
}

static bool same_variant(const void *stored, const void *wanted) {
    const Variant *a = stored, *b = wanted;
    size_t size = (size_t)a->original->input_count * sizeof(const Node *);
    return a->original == b->original && memcmp(a->built_in, b->built_in, size) == 0;
}

static const Variant *variant_of(Tidy *tidy, const Function *function, const Node **built_in,
                                 const Habits *habits) {
    Variant model = {.original = function, .built_in = built_in};
    uint64_t hash = hash_bytes(built_in, (size_t)function->input_count * sizeof(const Node *));
    hash = hash_mix(hash, (uintptr_t)function);
    Variant *variant = map_find(&tidy->variants, hash, same_variant, &model);
    if (variant) return variant;
    variant = arena_copy(tidy->arena, &model, sizeof model);
    variant->inputs = make_inputs(tidy, function, built_in);
    variant->results = tidy_inline(tidy, function, variant->inputs);
    close_variant(tidy, variant, habits);
    map_add(tidy->arena, &tidy->variants, hash, variant);
    return variant;
}

// The site is NULL for a kernel.
static Habits *note_habits(Tidy *tidy, const Node *site, const Function *function,
                           const Node *const *args, const bool *wanted) {
    Habits *habits = map_get(&tidy->habits, (uintptr_t)function);
    if (habits && tidy->is_survey) habits->is_worth_a_name |= !site || site != habits->site;
    if (!habits) {
        habits = ARENA_NEW(tidy->arena, Habits);
        habits->site = site;
        habits->name = function->name;
        habits->is_worth_a_name = site && function->name[0] != '_';
        habits->usual = arena_copy(tidy->arena, args, function->input_count * sizeof(const Node *));
        habits->wanted = ARENA_ARRAY(tidy->arena, bool, function->result_count);
        map_put(tidy->arena, &tidy->habits, (uintptr_t)function, habits);
    }
    for (int i = 0; i < function->input_count; i++)
        if (habits->usual[i] != args[i] || !is_global(args[i])) habits->usual[i] = NULL;
    for (int i = 0; i < function->result_count; i++) habits->wanted[i] |= wanted[i];
    return habits;
}

static const Node **call_variant(Tidy *tidy, const Variant *variant, const Node *const *args) {
    const Function *original = variant->original;
    const Node **passed = new_nodes(tidy, variant->passed.count);
    for (int i = 0, count = 0; count < variant->passed.count; i++)
        if (variant->inputs[i] == variant->passed.items[count]) passed[count++] = args[i];
    const Node *call = ir_call(tidy->graph, variant->closure, passed);
    const Node **results = new_nodes(tidy, original->result_count);
    for (int i = 0; i < original->result_count; i++) {
        const Node *result = variant->results[i];
        int returned = position_of(variant->returned.items, variant->returned.count, result);
        int input = position_of(variant->inputs, original->input_count, result);
        if (returned >= 0)
            results[i] = ir_result(tidy->graph, call, returned);
        else
            results[i] = is_global(result) ? result : input >= 0 ? args[input] : NULL;
    }
    return results;
}

// Whether an argument that never changes still says more than its absence would: `sphere(p, 2.0)`.
static bool is_telling(const Function *function, int input, const Node *arg) {
    bool is_zero = arg->op == OP_CONSTANT;
    for (int i = 0; i < arg->width; i++) is_zero &= arg->values[i] == 0;
    return function->name[0] != '_' && function->input_count <= MAX_TELLING_INPUTS &&
           function->input_names[input] && !arg->is_boolean && !is_zero;
}

static const Node **copy_call(Tidy *tidy, const Node *site, const Function *function,
                              const Node *const *args, const bool *wanted) {
    if (!function->name) return copy_body(tidy, function, args);
    const Habits *habits = note_habits(tidy, site, function, args, wanted);
    const Node **built_in = new_nodes(tidy, function->input_count);
    bool is_constant = !function->varies;
    for (int i = 0; i < function->input_count; i++) {
        is_constant &= args[i]->op == OP_CONSTANT;
        built_in[i] = tidy->is_survey && is_global(args[i]) ? args[i] : habits->usual[i];
        if (built_in[i] && is_telling(function, i, args[i]) && site) built_in[i] = NULL;
    }
    const Variant *variant = is_constant ? NULL : variant_of(tidy, function, built_in, habits);
    if (!variant || !variant->closure.function) return copy_body(tidy, function, args);
    return call_variant(tidy, variant, args);
}

const Node **tidy_kernel(Tidy *tidy, const Function *kernel, const char *name,
                         const Node *const *args, const bool *wanted) {
    if (name) {
        Habits *habits = note_habits(tidy, NULL, kernel, args, wanted);
        habits->name = name;
        habits->is_worth_a_name = true;
    }
    return copy_call(tidy, NULL, kernel, args, wanted);
}

// Marks the inputs of a loop's body that matter, and returns the results that do. A state matters
// if it is wanted afterwards, or if another that matters is worked out from it.
static NodeList needed_states(Tidy *tidy, const Function *body, const Node **inputs,
                              const Node **results, bool *needed) {
    NodeList kept = {0};
    for (int before = -1; kept.count != before;) {
        before = kept.count;
        kept.count = 0;
        for (int i = 0; i < body->result_count; i++)
            if (needed[i]) LIST_PUSH(tidy->arena, &kept, results[i]);
        mark_needed(tidy, kept, inputs, body->input_count, needed);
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
    Tidy *tidy = outer->tidy;
    const Function *body = loop->function;
    const Node **built_in = new_nodes(tidy, body->input_count);
    for (int i = body->result_count; i < body->input_count; i++)
        if (is_global(args[i])) built_in[i] = args[i];
    const Node **inputs = make_inputs(tidy, body, built_in);
    Copy inner = {tidy, inputs, .only_prunes = outer->only_prunes};
    const Node **results = copy_nodes(inner, body->results, body->result_count);
    if (loop->index == 1) results[0] = ir_boolean(tidy->graph, true);

    bool *needed = ARENA_ARRAY(tidy->arena, bool, body->input_count);
    for (int i = 0; i < body->result_count; i++)
        needed[i] = i == 0 || (wanted[i] && !stays(body, args, inputs, results[i], i));
    NodeList kept = needed_states(tidy, body, inputs, results, needed), passed = {0}, start = {0};
    for (int i = 0; i < body->input_count; i++) {
        if (needed[i]) LIST_PUSH(tidy->arena, &passed, inputs[i]);
        if (needed[i]) LIST_PUSH(tidy->arena, &start, args[i]);
    }
    Closure closure = ir_close(tidy->graph, body->name, CAPTURE_NOTHING, passed.items, passed.count,
                               kept.items, kept.count);
    const Node *copy = ir_loop(tidy->graph, closure, loop->index, start.items);
    for (int i = 1, state = 1; i < body->result_count; i++)
        results[i] = needed[i] ? ir_result(tidy->graph, copy, state++) : args[i];
    return results;
}

static const Node *copy_uniform(Tidy *tidy, const Node *node) {
    LIST_EACH (param, &tidy->scene->params) {
        int lane = node->index - param->slot;
        if (param->is_fixed && lane >= 0 && lane < param->width)
            return ir_constant(tidy->graph, param->values + lane, node->width, true, NULL);
    }
    return ir_uniform(tidy->graph, node->index, node->width, NULL);
}

static const Node *copy_leaf(const Copy *copy, const Node *node) {
    Graph *graph = copy->tidy->graph;
    if (node->op == OP_INPUT) return copy->inputs[node->index];
    if (copy->only_prunes) return node;
    if (node->op == OP_UNIFORM) return copy_uniform(copy->tidy, node);
    if (node->is_boolean) return ir_boolean(graph, node->values[0] != 0);
    return ir_constant(graph, node->values, node->width, true, NULL);
}

// Whether the node is a result of something whose image is an array.
static bool is_from_array(const Copy *copy, const Node *node) {
    if (node->op != OP_RESULT) return false;
    return node->args[0]->op == OP_LOOP || (node->args[0]->op == OP_CALL && !copy->only_prunes);
}

static const void *copy_node(Copy *copy, const Node *node) {
    Tidy *tidy = copy->tidy;
    if (node->count == 0 && node->op != OP_CALL) return copy_leaf(copy, node);
    if (is_from_array(copy, node))
        return ((const Node **)map_get(&copy->images, node->args[0]->id))[node->index];
    Closure replacement = {map_get(&tidy->replacements, (uintptr_t)node)};
    if (replacement.function && !copy->holes)
        return ir_result(tidy->graph, ir_call(tidy->graph, replacement, copy->inputs), 0);
    const Node **args = new_nodes(tidy, node->count);
    for (int i = 0; i < node->count; i++) {
        bool is_hole = copy->holes && node->args[i]->op == OP_CONSTANT;
        args[i] = is_hole ? *copy->holes++ : map_get(&copy->images, node->args[i]->id);
    }
    const bool *wanted = map_get(&copy->wanted, node->id);
    if (node->op == OP_LOOP) return copy_loop(copy, node, args, wanted);
    if (node->op == OP_CALL && !copy->only_prunes)
        return copy_call(tidy, node, node->function, args, wanted);
    return idiom_remake(tidy->graph, node, args);
}

static void want_result(Copy *copy, const Node *result) {
    const Node *source = result->args[0];
    bool *wanted = map_get(&copy->wanted, source->id);
    if (!wanted) wanted = ARENA_ARRAY(copy->tidy->arena, bool, source->function->result_count);
    wanted[result->index] = true;
    map_put(copy->tidy->arena, &copy->wanted, source->id, wanted);
}

static const Node **copy_nodes(Copy copy, const Node *const *roots, int count) {
    Arena *arena = copy.tidy->arena;
    NodeList order = ir_order(arena, roots, count);
    LIST_EACH (node, &order)
        if (is_from_array(&copy, *node)) want_result(&copy, *node);
    LIST_EACH (node, &order) {
        const void *image = copy_node(&copy, *node);
        if ((*node)->width > 0 && (*node)->op != OP_ALIAS) ir_name(image, (*node)->name);
        map_put(arena, &copy.images, (*node)->id, image);
    }
    const Node **images = new_nodes(copy.tidy, count);
    for (int i = 0; i < count; i++) images[i] = map_get(&copy.images, roots[i]->id);
    return images;
}
