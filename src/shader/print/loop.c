// A formula's loop as a `for`, or as an `if` when it has one trip. In a formula a trip always runs
// to its end, and a `break` is a choice in each state between its old and new values. Here the trip
// is split at each `break` again, which is how the script had it.
#include "shader/print/block.h"

enum { MAX_EXITS = 8 };

#define FORMAT(block, ...) arena_format((block)->printer->arena, __VA_ARGS__)

// Each array has the layout of the body's results. An exit's first element is its condition.
typedef struct {
    const Function *body;
    const Node **exits[MAX_EXITS], **end;
    int exit_count;
} Trip;

static const Node **assuming(Graph *graph, const Trip *trip, const Node *test, bool holds) {
    int count = trip->body->result_count;
    const Node **outcome = arena_copy(graph_arena(graph), trip->end, count * sizeof(const Node *));
    const Node *answer = ir_boolean(graph, holds);
    ir_substitute(graph, &test, &answer, 1, outcome, count);
    return outcome;
}

static const Node *first_reason_to_leave(const Node *goes_on) {
    if (goes_on->op != OP_NOT) return NULL;
    const Node *test = goes_on->args[0];
    while (test->op == OP_OR) test = test->args[0];
    return test;
}

// An exit assigns its states one by one, so none may be read from another state.
static bool is_worth_an_exit(const Trip *trip, const Node *const *exit) {
    bool saves_a_choice = false;
    for (int i = 1; i < trip->body->result_count; i++) {
        const Node *whole = exit[i]->op == OP_SWIZZLE ? exit[i]->args[0] : exit[i];
        if (whole->op == OP_INPUT && whole->index > 0 && whole->index != i &&
            whole->index < trip->body->result_count)
            return false;
        saves_a_choice |= exit[i] != trip->end[i];
    }
    return saves_a_choice;
}

static Trip split_trip(Graph *graph, const Function *body) {
    Trip trip = {body, .end = (const Node **)body->results};
    while (trip.exit_count < MAX_EXITS) {
        const Node *test = first_reason_to_leave(trip.end[0]);
        const Node **exit = test ? assuming(graph, &trip, test, true) : NULL;
        if (!exit || !is_worth_an_exit(&trip, exit)) break;
        exit[0] = test;
        trip.exits[trip.exit_count++] = exit;
        trip.end = assuming(graph, &trip, test, false);
    }
    return trip;
}

// A state's next value may be written straight to it, unless an exit gives it yet another.
static bool may_update_early(const Trip *trip, int state) {
    for (int i = 0; i < trip->exit_count; i++) {
        const Node *value = trip->exits[i][state];
        if (value != trip->end[state] && value != trip->body->inputs[state]) return false;
    }
    return true;
}

static void plan_trip(Block *block, const Trip *trip) {
    int count = trip->body->result_count;
    NodeList roots = {0};
    for (int i = 0; i <= trip->exit_count; i++)
        for (int k = 0; k < count; k++)
            LIST_PUSH(block->printer->arena, &roots,
                      i < trip->exit_count ? trip->exits[i][k] : trip->end[k]);
    block_plan(block, roots.items, roots.count);
    for (int k = 1; k < count; k++) {
        for (int i = 0; i < trip->exit_count; i++) block_make_statement(block, trip->exits[i][k]);
        if (may_update_early(trip, k))
            block_value(block, trip->end[k])->state = block_value(block, trip->body->inputs[k]);
    }
}

static void write_exit(Block *block, const Function *body, const Node *const *exit) {
    block_write_needed(block, exit, body->result_count);
    const char *head = FORMAT(block, "if (%s)", expression_read(block, exit[0]));
    Block *inner = block_open(block);
    for (int i = 1; i < body->result_count; i++)
        block_assign(inner, block_value(block, body->inputs[i])->text, body->inputs[i],
                     expression_read(block, exit[i]));
    text_line(inner->text, "break;");
    block_close(block, inner, head);
}

// All states change at once, so one that is still to be read waits in another variable.
static void update_states(Block *block, const Trip *trip) {
    const Function *body = trip->body;
    const char **waiting = ARENA_ARRAY(block->printer->arena, const char *, body->result_count);
    for (int i = 1; i < body->result_count; i++) {
        const Node *next = trip->end[i];
        const NodeState *state = block_value(block, body->inputs[i]),
                        *value = block_value(block, next);
        const char *text = expression_read(block, next);
        if (state->uses == 0)
            block_assign(block, state->text, value->text ? state->node : next, text);
        else if (value->is_own || next == state->node)
            waiting[i] = text;
        else
            waiting[i] = block_declare(block, next, FORMAT(block, "next_%s", state->text), text);
    }
    for (int i = 1; i < body->result_count; i++)
        if (waiting[i])
            block_assign(block, block_value(block, body->inputs[i])->text, body->inputs[i],
                         waiting[i]);
}

static int reads_of_states(Block *block, const Function *body) {
    int reads = 0;
    for (int i = 1; i < body->result_count; i++) reads += block_value(block, body->inputs[i])->uses;
    return reads;
}

static void write_trip(Block *block, const Function *body) {
    Trip trip = split_trip(block->printer->graph, body);
    plan_trip(block, &trip);
    for (int i = 0; i < trip.exit_count; i++) write_exit(block, body, trip.exits[i]);
    block_write_needed(block, trip.end, body->result_count);
    const Node *goes_on = trip.end[0];
    int reads = reads_of_states(block, body);
    const char *stops = expression_negate(block, goes_on);
    if (reads_of_states(block, body) < reads) stops = block_declare(block, goes_on, "done", stops);
    update_states(block, &trip);
    if (goes_on->op != OP_CONSTANT || goes_on->values[0] == 0)
        text_line(block->text, "if (%s) break;", stops);
}

// A state reuses the variable of its initial value, if nothing else reads that.
static const char *start_state(Block *block, const NodeState *loop, int index) {
    const Node *start = loop->node->args[index];
    NodeState *value = block_value(block, start), *result = loop->results[index];
    const char *name = expression_read(block, start);
    const char *wanted = loop->node->function->input_names[index];
    if (!wanted && result) wanted = result->node->name;
    if (value->is_own && value->is_freed)
        value->is_own = false;
    else
        name = block_declare(block, start, wanted, name);
    if (result) result->text = name;
    if (result) result->is_own = true;
    return name;
}

void loop_write(Block *block, const NodeState *loop) {
    const Node *node = loop->node, *enter = node->args[0];
    const Function *body = node->function;
    Block *inner = block_open(block);
    for (int i = 1; i < body->input_count; i++)
        block_value(inner, body->inputs[i])->text = i < body->result_count
                                                        ? start_state(block, loop, i)
                                                        : expression_read(block, node->args[i]);
    const char *test = expression_read(block, enter), *head = FORMAT(block, "if (%s)", test);
    block_value(inner, body->inputs[0])->text = "0.0";
    if (node->index > 1) {
        const char *i = block_take_name(inner, body->inputs[0], body->input_names[0] ?: "i");
        test = enter->op == OP_CONSTANT ? "" : FORMAT(block, " && %s", test);
        head = FORMAT(block, "for (int %s = 0; %s < %d%s; %s++)", i, i, node->index, test, i);
        block_value(inner, body->inputs[0])->text = FORMAT(block, "float(%s)", i);
    }
    if (node->index > block->printer->max_trips) block->printer->max_trips = node->index;
    write_trip(inner, body);
    block_close(block, inner, head);
}
