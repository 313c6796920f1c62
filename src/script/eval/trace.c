// A function's body is always run in full, on aliases of its live arguments, so its errors and its
// constants are just what they would be inline. Only afterwards is the trace closed into a call.
//
// That folds constant arguments into the body. For a shader, the user's functions are then traced
// again with unknowns for all their parameters, so that one function serves every call.
//
// A function of the library whose first parameter is `so_far` is a step of a fold, such as one edge
// of a polygon. It is only traced on unknowns, and only once. Each step then costs a few nodes, and
// a shader can turn the chain of calls into a loop over their arguments (see shader/reroll).
#include "script/eval/trace.h"

#include "ir/declared.h"

enum {
    MIN_OPERATIONS_IN_A_CALL = 3, // A shorter body reads better in place.
    MAX_TRACED_DEPTH = 24,        // Back ends follow calls by recursion.
    MAX_ITEMS_PASSED = 16,        // Longer lists stay outside, and are captured as they are read.
    MAX_NODES_CARRIED = 256,
};

static bool varies_with_point(Value value) {
    return value_varies(value) & VARIES_POINT;
}

static bool is_one_node(Value value) {
    if (value.kind != VALUE_LIST)
        return value.kind == VALUE_LIVE || value.kind == VALUE_NUMBER ||
               value.kind == VALUE_BOOLEAN;
    return value.list->is_vector && value.list->count >= 2 && value.list->count <= 4;
}

// Gives each node of a value its replacement.
typedef struct Mapping {
    const Node *(*replace)(Eval *eval, struct Mapping *mapping, const Node *node);
    bool keeps_uniform; // Leaves alone what does not vary with the point.
    const char *name;
    NodeList *from, *to;
    const Node *source; // For `read_result`, with the next of its results.
    int next;
} Mapping;

static bool has_uniform_item(Value value) {
    for (int i = 0; value.kind == VALUE_LIST && i < value.list->count; i++)
        if (!varies_with_point(list_item(value.list, i))) return true;
    return false;
}

static Value map_nodes(Eval *eval, Mapping *mapping, Value value) {
    if (mapping->keeps_uniform &&
        (!varies_with_point(value) || value_count(value) > MAX_ITEMS_PASSED))
        return value;
    if (is_one_node(value) && !(mapping->keeps_uniform && has_uniform_item(value)))
        return value_of_node(eval, mapping->replace(eval, mapping, value_to_node(eval, value)));
    if (value.kind != VALUE_LIST) return value;
    Value *items = list_items(eval, value.list->count);
    const char *name = mapping->name;
    for (int i = 0; i < value.list->count; i++) {
        mapping->name = value.list->fields ? value.list->fields[i]->text : name;
        items[i] = map_nodes(eval, mapping, value_item(eval, value, i));
    }
    return list_like(eval, value, items);
}

static const Node *collect(Eval *eval, Mapping *mapping, const Node *node) {
    LIST_PUSH(eval->arena, mapping->from, node);
    return node;
}

static const Node *collect_named(Eval *eval, Mapping *mapping, const Node *node) {
    ir_name(node, mapping->name);
    return collect(eval, mapping, node);
}

static const Node *alias(Eval *eval, Mapping *mapping, const Node *node) {
    const Node *stand_in = ir_alias(eval->graph, collect(eval, mapping, node), mapping->name);
    LIST_PUSH(eval->arena, mapping->to, stand_in);
    return stand_in;
}

static const Node *unknown(Eval *eval, Mapping *mapping, const Node *node) {
    if (mapping->from->count > MAX_NODES_CARRIED)
        eval_fail(eval, "a loop cannot carry more than %d values", MAX_NODES_CARRIED);
    collect(eval, mapping, node);
    const Node *stand_in = ir_variable(eval->graph, node->width, node->is_boolean, mapping->name);
    LIST_PUSH(eval->arena, mapping->to, stand_in);
    return stand_in;
}

static const Node *read_result(Eval *eval, Mapping *mapping, const Node *node) {
    (void)node;
    const Node *result = ir_result(eval->graph, mapping->source, mapping->next++);
    ir_name(result, mapping->name);
    return result;
}

static Value trace_with_constants(Eval *eval) {
    const Activation *activation = eval->now.activation;
    const AstFunction *function = activation->code->ast;
    NodeList args = {0}, inputs = {0}, results = {0};
    for (int i = 0; i < function->parameters.count; i++) {
        if (!varies_with_point(activation->slots[i])) continue;
        Mapping mapping = {alias, true, function->parameters.items[i].name.name->text, &args,
                           &inputs};
        activation->slots[i] = map_nodes(eval, &mapping, activation->slots[i]);
    }
    if (args.count == 0) return call_body(eval);
    int64_t operations = eval->operations;
    eval->now.traced_depth++;
    Value result = call_body(eval);
    eval->now.traced_depth--;
    if (eval->operations - operations < MIN_OPERATIONS_IN_A_CALL) return result;
    map_nodes(eval, &(Mapping){collect_named, true, .from = &results}, result);
    if (results.count == 0) return result;
    Closure closure = ir_close(eval->graph, function->name.name->text, CAPTURE_OLDER, inputs.items,
                               inputs.count, results.items, results.count);
    const Node *call = ir_call(eval->graph, closure, args.items);
    return map_nodes(eval, &(Mapping){read_result, true, .source = call}, result);
}

// One attempt to trace the running function again.
typedef struct {
    const Value *args;
    uint32_t unknowns; // A bit for each parameter that is unknown although it need not be.
    Value result;
    Closure closure;
} Generic;

static bool is_square_matrix(Eval *eval, Value value) {
    return value.is_matrix && value_count(value_item(eval, value, 0)) == value_count(value);
}

static Declared bind_unknowns(Eval *eval, const Generic *generic, Carry *carry) {
    const Activation *activation = eval->now.activation;
    const AstFunction *function = activation->code->ast;
    Declared declared = {0};
    for (int i = 0; i < function->parameters.count; i++) {
        Value arg = activation->slots[i] = generic->args[i];
        bool is_unknown = varies_with_point(arg) || generic->unknowns >> i & 1;
        if (!is_unknown || value_count(arg) > MAX_ITEMS_PASSED) continue;
        if (carry->inputs.count >= MAX_DECLARED) eval_abandon(eval);
        declared.matrices |= (uint32_t)is_square_matrix(eval, arg) << carry->inputs.count;
        activation->slots[i] =
            carry_add(eval, carry, arg, function->parameters.items[i].name.name->text);
    }
    declared.input_count = carry->inputs.count;
    return declared;
}

static void trace_generic(Eval *eval, void *context) {
    Generic *generic = context;
    EvalState before = eval->now;
    Code *code = before.activation->code;
    Activation activation;
    activation_enter(eval, &activation, code, before.activation->captured);
    activation.has_begun = true;
    Carry carry = {0};
    Declared declared = bind_unknowns(eval, generic, &carry);
    if (carry.inputs.count == 0) eval_abandon(eval);
    eval->now.traced_depth++;
    eval->now.wants_constants |= generic->unknowns != 0;
    if (generic->unknowns) eval->now.generic = code;
    Value result = call_body(eval);
    activation_leave(eval);
    eval->now = before;
    NodeList results = {0};
    map_nodes(eval, &(Mapping){collect_named, .from = &results}, result);
    if (results.count == 0) eval_abandon(eval);
    declared.gives_matrix = is_square_matrix(eval, result);
    const char *name = declared_mangle(eval->arena, code->ast->name.name->text, declared);
    generic->closure = ir_close(eval->graph, name, CAPTURE_OLDER, carry.inputs.items,
                                carry.inputs.count, results.items, results.count);
    const Node *call = ir_call(eval->graph, generic->closure, carry.starts.items);
    generic->result = map_nodes(eval, &(Mapping){read_result, .source = call}, result);
}

// An argument that steers the function, as the count of a loop does, has to stay built in.
static bool trace_most_generic(Eval *eval, Generic *generic, uint32_t candidates) {
    generic->unknowns = candidates;
    if (eval_speculate(eval, trace_generic, generic)) return true;
    generic->unknowns = 0;
    if (!candidates || !eval_speculate(eval, trace_generic, generic)) return false;
    for (uint32_t bit = 1; bit && bit <= candidates; bit <<= 1) {
        Generic more = {generic->args, generic->unknowns | bit};
        if (bit & candidates && eval_speculate(eval, trace_generic, &more)) *generic = more;
    }
    return true;
}

// An unknown condition spreads a number to fit a vector on its other side.
static bool has_same_form(Eval *eval, Value a, Value b) {
    bool is_same = value_count(a) == value_count(b);
    for (int i = 0; is_same && i < value_count(a); i++)
        is_same = has_same_form(eval, value_item(eval, a, i), value_item(eval, b, i));
    return is_same;
}

// The first trace gives the errors, and the parts of the result that are constant.
static Value trace_with_signature(Eval *eval) {
    const Activation *activation = eval->now.activation;
    int count = activation->code->ast->parameters.count;
    Generic generic = {arena_copy(eval->scratch, activation->slots, count * sizeof(Value))};
    int64_t shapes_and_fragile = eval->shapes_made + eval->fragile_constants;
    eval->now.is_first_trace = true;
    Value result = trace_with_constants(eval);
    eval->now.is_first_trace = false;
    if (!varies_with_point(result) || value_count(result) > MAX_ITEMS_PASSED) return result;
    uint32_t candidates = 0;
    for (int i = 0; i < count; i++)
        candidates |= (uint32_t)!varies_with_point(generic.args[i]) << i;
    // Shapes need their constants, and a GPU could round a fragile one the other way.
    if (eval->shapes_made + eval->fragile_constants != shapes_and_fragile) candidates = 0;
    if (!trace_most_generic(eval, &generic, candidates)) return result;
    return has_same_form(eval, result, generic.result) ? carry_merge(eval, result, generic.result)
                                                       : result;
}

// Each argument of a step is one node, of the same width in every call, and so is its result.
static Value call_step(Eval *eval) {
    const Activation *activation = eval->now.activation;
    int count = activation->code->ast->parameters.count;
    Closure **step = (Closure **)eval_state(eval, activation->code);
    if (!*step) {
        Generic generic = {activation->slots, UINT32_MAX};
        trace_generic(eval, &generic);
        *step = arena_copy(eval->arena, &generic.closure, sizeof generic.closure);
    }
    const Node **args = ARENA_ARRAY(eval->scratch, const Node *, count);
    for (int i = 0; i < count; i++) args[i] = value_to_node(eval, activation->slots[i]);
    eval_spend(eval, (int64_t)count * STEPS_FOR_A_NODE);
    eval->operations += (int64_t)(*step)->function->size;
    eval->point_operations += (int64_t)(*step)->function->size;
    eval->repeated_operations += (int64_t)(*step)->function->size;
    return value_of_node(eval, ir_result(eval->graph, ir_call(eval->graph, **step, args), 0));
}

static bool takes_point(const Activation *activation) {
    for (int i = 0; i < activation->code->ast->parameters.count; i++)
        if (varies_with_point(activation->slots[i])) return true;
    return false;
}

static Value trace_by_kind(Eval *eval) {
    const Code *code = eval->now.activation->code;
    const AstFunction *function = code->ast;
    // With unknowns for its constants, a recursion would never end.
    if (code == eval->now.generic) eval_abandon(eval);
    if (!function->name.name || eval->now.traced_depth >= MAX_TRACED_DEPTH ||
        !takes_point(eval->now.activation))
        return call_body(eval);
    if (function->name.span.source->is_library)
        return strcmp(function->parameters.items[0].name.name->text, "so_far") == 0
                   ? call_step(eval)
                   : trace_with_constants(eval);
    bool keeps_signature = eval->options->keeps_signatures && !eval->now.is_first_trace &&
                           function->parameters.count <= MAX_DECLARED;
    return keeps_signature ? trace_with_signature(eval) : trace_with_constants(eval);
}

static bool is_recursive(const Activation *activation) {
    for (const Activation *caller = activation->caller; caller; caller = caller->caller)
        if (caller->code == activation->code) return true;
    return false;
}

// A recursion is held to the same cost as a loop.
Value trace_call(Eval *eval) {
    int64_t operations = eval->repeated_operations, shapes_made = eval->shapes_made;
    Value result = trace_by_kind(eval);
    if (eval->repeated_operations - operations < MAX_REPEATED_OPERATIONS ||
        eval->shapes_made != shapes_made || !is_recursive(eval->now.activation))
        return result;
    eval->is_stopped = true;
    eval_fail_at(eval, eval->now.activation->site,
                 "this recursion takes %d operations or more at each point or in each frame, so no "
                 "picture would finish\nmake it shallower, or fold space with `abs` or `mod` and "
                 "call it once",
                 MAX_REPEATED_OPERATIONS);
}

Value carry_begin(Eval *eval, Carry *carry, const Node *enter, const char *trip_name) {
    const Node *trip = ir_variable(eval->graph, 1, false, trip_name);
    *carry = (Carry){0};
    LIST_PUSH(eval->arena, &carry->inputs, trip);
    LIST_PUSH(eval->arena, &carry->starts, enter);
    return value_of_node(eval, trip);
}

Value carry_add(Eval *eval, Carry *carry, Value start, const char *name) {
    return map_nodes(eval, &(Mapping){unknown, false, name, &carry->starts, &carry->inputs}, start);
}

// Lists the nodes of `next`, which must have the form of `inside`.
static void collect_like(Eval *eval, Value inside, Value next, NodeList *nodes) {
    bool fits = value_count(inside) == value_count(next) && record_reorder(eval, inside, &next);
    if (inside.kind == VALUE_LIVE) {
        const Node *node = value_to_node(eval, next);
        fits = fits && node && node->is_boolean == inside.node->is_boolean;
        LIST_PUSH(eval->arena, nodes, node);
    } else if (inside.kind == VALUE_LIST) {
        for (int i = 0; fits && i < inside.list->count; i++)
            collect_like(eval, list_item(inside.list, i), value_item(eval, next, i), nodes);
    } else {
        fits = value_is_same(inside, next);
    }
    if (!fits || inside.is_matrix != next.is_matrix)
        eval_fail(eval, "a loop cannot turn %s into %s", value_describe(eval, inside),
                  value_describe(eval, next));
}

Value carry_end(Eval *eval, Carry *carry, int trips, const Node *goes_on, Value inside,
                Value next) {
    NodeList results = {0};
    LIST_PUSH(eval->arena, &results, goes_on);
    collect_like(eval, inside, next, &results);
    Closure body = ir_close(eval->graph, NULL, CAPTURE_OLDER, carry->inputs.items,
                            carry->inputs.count, results.items, results.count);
    if (body.function->size * trips > MAX_OPERATIONS) eval_refuse_operations(eval);
    const Node *loop = ir_loop(eval->graph, body, trips, carry->starts.items);
    // A loop on time that may leave early is never unrolled, and each frame runs it just once.
    int counted = goes_on == eval->yes ? VARIES_POINT | VARIES_TIME : VARIES_POINT;
    carry->cost = loop->varies & counted ? body.function->size * trips : 0;
    return map_nodes(eval, &(Mapping){read_result, .source = loop, .next = 1}, inside);
}

static const Node *zero(Eval *eval, Mapping *mapping, const Node *node) {
    (void)mapping;
    return node->is_boolean ? eval->no
                            : ir_constant(eval->graph, (double[4]){0}, node->width, true, NULL);
}

Value carry_blank(Eval *eval, Value model) {
    return map_nodes(eval, &(Mapping){zero}, model);
}

Value carry_merge(Eval *eval, Value unrolled, Value rerolled) {
    if (!varies_with_point(unrolled)) return unrolled;
    if (unrolled.kind != VALUE_LIST) return rerolled;
    rerolled = record_paired(eval, unrolled, rerolled);
    Value *items = list_items(eval, unrolled.list->count);
    for (int i = 0; i < unrolled.list->count; i++)
        items[i] = carry_merge(eval, value_item(eval, unrolled, i), value_item(eval, rerolled, i));
    return list_like(eval, unrolled, items);
}

// `value` in the form of `model`, by spreading numbers to vectors.
static Value spread_like(Eval *eval, Value value, Value model) {
    int count = value_count(model);
    bool spreads = value_is_number(value);
    if (count < 0 || (!spreads && (value.kind != VALUE_LIST || value.list->count != count)))
        return value;
    Value *items = list_items(eval, count);
    for (int i = 0; i < count; i++)
        items[i] = spread_like(eval, spreads ? value : value_item(eval, value, i),
                               value_item(eval, model, i));
    return list_like(eval, model, items);
}

// `value`, with `none` for each part that `other` has too.
static Value without_common(Eval *eval, Value value, Value other) {
    if (is_one_node(value))
        return value_to_node(eval, value) == value_to_node(eval, other) ? value_none() : value;
    if (value.kind != VALUE_LIST || value_count(other) != value.list->count) return value;
    Value *items = list_items(eval, value.list->count);
    for (int i = 0; i < value.list->count; i++)
        items[i] = without_common(eval, value_item(eval, value, i), value_item(eval, other, i));
    return list_like(eval, value, items);
}

// `value`, with each `none` in it taken from `whole`.
static Value with_common(Eval *eval, Value value, Value whole) {
    if (value.kind != VALUE_LIST) return value.kind == VALUE_NONE ? whole : value;
    Value *items = list_items(eval, value.list->count);
    for (int i = 0; i < value.list->count; i++)
        items[i] = with_common(eval, value_item(eval, value, i), value_item(eval, whole, i));
    return list_like(eval, whole, items);
}

Value trace_when(Eval *eval, const Value *args) {
    if (args[0].kind != VALUE_LIVE)
        return args[0].number != 0 ? eval_call(eval, args[1], NULL, 0) : args[2];
    Carry carry;
    carry_begin(eval, &carry, args[0].node, NULL);
    Value value = spread_like(eval, eval_call(eval, args[1], NULL, 0), args[2]);
    Value otherwise = spread_like(eval, args[2], value);
    Value inside = carry_add(eval, &carry, without_common(eval, otherwise, value), NULL);
    Value next = without_common(eval, value, otherwise);
    return with_common(eval, carry_end(eval, &carry, 1, eval->yes, inside, next), otherwise);
}

static const char *parameter_name(Value function, int index) {
    const AstFunction *ast = function.function->code->ast;
    return index < ast->parameters.count ? ast->parameters.items[index].name.name->text : NULL;
}

Value trace_fold(Eval *eval, const Value *args) {
    int trips = expect_integer(eval, args[0], 0, MAX_OPERATIONS, "the count");
    if (trips == 0) return args[1];
    if (trips == 1) return eval_call(eval, args[2], (Value[]){value_number(0), args[1]}, 2);
    Carry carry;
    Value trip = carry_begin(eval, &carry, eval->yes, parameter_name(args[2], 0));
    Value inside = carry_add(eval, &carry, args[1], parameter_name(args[2], 1));
    bool wanted_constants = eval->now.wants_constants;
    eval->now.wants_constants = false;
    Value next = eval_call(eval, args[2], (Value[]){trip, inside}, 2);
    eval->now.wants_constants = wanted_constants;
    return carry_end(eval, &carry, trips, eval->yes, inside, spread_like(eval, next, inside));
}
