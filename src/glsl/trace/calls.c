// Calls. A body is always run in full, on aliases of its arguments, and only then closed into a
// function of the formula. Its results are what it returns, its `out`s, and the globals that it
// has changed; the globals that it reads are captured.
#include "glsl/trace/tracing.h"
#include "ir/declared.h"

enum {
    MIN_OPERATIONS_IN_A_CALL = 3, // A shorter body reads better in place.
    MAX_TRACED_DEPTH = 24,        // Back ends follow calls by recursion.
    MAX_LEAVES_PASSED = 16,       // Longer arrays stay outside, and are captured as they are read.
};

typedef struct {
    Tracing *tracing;
    GlslFunction *function;
    NodeList args, inputs;
    int varies; // Of all the arguments.
    Declared declared;
} Invocation;

static bool is_passed(GlslLeaf leaf) {
    return leaf.node->op != OP_CONSTANT || leaf.base == GLSL_FLOAT;
}

static bool stays_a_matrix(const GlslType *type) {
    return glsl_is_matrix(type) && type->length == type->element->length;
}

static const GlslLeaf *stand_ins(Invocation *call, const GlslVariable *parameter, GlslValue value) {
    Tracing *tracing = call->tracing;
    const GlslType *type = value.type;
    if (type->leaf_count > MAX_LEAVES_PASSED) return value.leaves;
    if (stays_a_matrix(type) && call->inputs.count < MAX_DECLARED)
        call->declared.matrices |= 1U << call->inputs.count;
    GlslLeaf *leaves = leaves_new(tracing, type->leaf_count);
    for (int i = 0; i < type->leaf_count; i++) {
        leaves[i] = value.leaves[i];
        if (!is_passed(leaves[i])) continue;
        const Name *name =
            type->fields.count == type->leaf_count ? type->fields.items[i]->name : parameter->name;
        LIST_PUSH(tracing->scratch, &call->args, leaves[i].node);
        call->varies |= leaves[i].node->varies;
        leaves[i].node = ir_alias(tracing->graph, leaves[i].node, name ? name->text : NULL);
        LIST_PUSH(tracing->scratch, &call->inputs, leaves[i].node);
    }
    return leaves;
}

static bool may_stay(const Tracing *tracing, const GlslFunction *function, const GlslValue *args) {
    if (function->is_builtin || tracing->now.depth >= MAX_TRACED_DEPTH) return false;
    for (int i = 0; i < function->parameters.count; i++)
        for (int k = 0; args[i].leaves && k < args[i].type->leaf_count; k++)
            if (args[i].leaves[k].node->op != OP_CONSTANT) return true;
    return false;
}

static void run_body(GlslUnit *unit, void *context) {
    const Invocation *call = context;
    int first_exit = call->tracing->exits.count;
    tracing_run(call->tracing, glsl_body(unit, call->function));
    flow_join(call->tracing, GLSL_RETURN, first_exit);
}

// A result that depends on less than the call does is better left outside it.
static bool is_result(const Invocation *call, const Node *node) {
    return node->id > call->inputs.items[0]->id && node->op != OP_CONSTANT &&
           !(call->varies & ~node->varies & VARIES_POINT);
}

// The slots that a call gives back, with the returned value first.
static bool is_output(const Tracing *tracing, const Slot *before, int slot) {
    const Slot *now = &tracing->slots.items[slot];
    if (slot < tracing->now.result_slot) return now->leaves && now->leaves != before[slot].leaves;
    return now->variable->qualifiers & GLSL_OUT;
}

static void close_call(Invocation *call, const Slot *before) {
    Tracing *tracing = call->tracing;
    NodeList results = {0};
    LIST(GlslLeaf *) places = {0};
    const GlslType *type = call->function->type;
    for (int n = 0; n < tracing->slots.count; n++) {
        int i = (n + tracing->now.result_slot) % tracing->slots.count;
        Slot *slot = &tracing->slots.items[i];
        if (!is_output(tracing, before, i)) continue;
        int count = slot->variable->type->leaf_count;
        GlslLeaf *leaves = leaves_new(tracing, count);
        for (int k = 0; k < count; k++) {
            leaves[k] = slot->leaves[k];
            if (!is_result(call, leaves[k].node) && !(n == 0 && stays_a_matrix(type))) continue;
            LIST_PUSH(tracing->scratch, &results, leaves[k].node);
            LIST_PUSH(tracing->scratch, &places, &leaves[k]);
        }
        slot->leaves = leaves;
    }
    if (!results.count) return;
    call->declared.input_count = call->inputs.count;
    call->declared.gives_matrix = stays_a_matrix(type) && results.count == type->length;
    const char *name = declared_mangle(tracing->arena, call->function->name->text, call->declared);
    Closure closure = ir_close(tracing->graph, name, CAPTURE_OLDER, call->inputs.items,
                               call->inputs.count, results.items, results.count);
    const Node *node = ir_call(tracing->graph, closure, call->args.items);
    for (int i = 0; i < results.count; i++) {
        const Node *result = places.items[i]->node = ir_result(tracing->graph, node, i);
        if (result->op == OP_RESULT && result->args[0] == node)
            map_put(tracing->arena, &tracing->equals, result->id, results.items[i]);
    }
}

GlslValue tracing_invoke(Tracing *tracing, GlslFunction *function, GlslValue *args, Span site) {
    GlslUnit *unit = tracing->unit;
    if (function->is_running)
        glsl_fail(unit, site, "`%s` calls itself, which GLSL does not allow", function->name->text);
    ArenaMark mark = arena_mark(tracing->scratch);
    Course outer = tracing->now;
    Invocation call = {tracing, function};
    bool stays = may_stay(tracing, function, args);
    const Slot *before = stays ? slots_copy(tracing) : NULL;
    GlslVariable result = {.qualifiers = GLSL_OUT, .type = function->type};
    slots_push(tracing, &result, tracing_zero(tracing, function->type).leaves);
    tracing->now.depth++;
    tracing->now.result_slot = result.slot;
    tracing->now.is_in_builtin = function->is_builtin;
    for (int i = 0; i < function->parameters.count; i++) {
        GlslVariable *parameter = function->parameters.items[i];
        GlslValue value = args[i].type ? args[i] : tracing_zero(tracing, parameter->type);
        slots_push(tracing, parameter,
                   stays && args[i].type ? stand_ins(&call, parameter, value) : value.leaves);
    }
    int64_t operations = tracing->operations;
    function->is_running = true;
    bool has_run = glsl_try(unit, run_body, &call);
    function->is_running = false;
    if (!has_run) {
        if (site.source) LIST_PUSH(unit->arena, &unit->failure->call_sites, site);
        glsl_fail_again(unit, unit->failure);
    }
    if (before && call.inputs.count && tracing->operations - operations >= MIN_OPERATIONS_IN_A_CALL)
        close_call(&call, before);
    const Slot *own = &tracing->slots.items[result.slot];
    for (int i = 0; i < function->parameters.count; i++)
        args[i] = (GlslValue){own[1 + i].variable->type, own[1 + i].leaves};
    tracing->slots.count = result.slot;
    tracing->now = outer;
    arena_rewind(tracing->scratch, mark);
    return (GlslValue){function->type, own->leaves};
}
