// Goes through a program in order and gives each instruction its jet, by the pass's rules.
#include "ir/passes/lift.h"

#include <assert.h>

#include "ir/node.h"

void pass_uncount(Graph *graph, double largest) {
    graph->largest = largest;
}

const Jet *lifted_argument(const Lifter *lifter, int position, int index) {
    const Instruction *in = lifted_at(lifter, position);
    return &lifter->jets[in->op == OP_CALL ? in[index - in->index].args[0] : in->args[index]];
}

const Node *lifted_call(const Lifter *lifter, int position, const Function *function) {
    const Node **args = ARENA_ARRAY(lifter->arena, const Node *, function->input_count);
    for (int i = 0, next = 0; i < function->input_count; i++) {
        const Node *lanes[4];
        for (int k = 0; k < function->inputs[i]->width; k++)
            lanes[k] = lifted_argument(lifter, position, next++)->at[0];
        args[i] = ir_vector(lifter->graph, lanes, function->inputs[i]->width);
    }
    return ir_call(lifter->graph, (Closure){function}, args);
}

const Node *lifted_value(const Lifter *lifter, int position) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    const Node *args[3] = {0};
    for (int k = 0; k < 3 && in->args[k] >= 0; k++) args[k] = lifter->jets[in->args[k]].at[0];
    switch (in->op) {
    case OP_CONSTANT: return in->is_boolean ? ir_boolean(graph, in->value != 0) : NUM(in->value);
    case OP_INPUT: return lifter->inputs.items[in->index];
    case OP_UNIFORM: return ir_uniform(graph, in->index, 1, NULL);
    case OP_CALL: return ir_result(graph, lifted_call(lifter, position, in->function), 0);
    case OP_TEXTURE:
        return ir_lane(graph,
                       ir_texture(graph, in->texture, ir_vector(graph, args, texel_width(in))),
                       in->index);
    default: return ir_op(graph, in->op, args[0], args[1], args[2]);
    }
}

static void lift_range(Lifter *lifter, int first, int end);

// The nodes that a loop carries: where each is kept, and where its next value will be.
typedef struct {
    LIST(const Node **) places, sources;
} LoopState;

static void add_state(Lifter *lifter, LoopState *state, Jet *jet, Jet *source, int size) {
    for (int k = 0; k < size && jet->at[k]; k++) {
        LIST_PUSH(lifter->arena, &state->places, &jet->at[k]);
        LIST_PUSH(lifter->arena, &state->sources, &source->at[k]);
    }
}

// A trip's number is the same at every point, so its jet follows from its value.
static void refresh_counters(Lifter *lifter, int first_assign, int end) {
    for (int i = first_assign; i < end; i++) {
        int carry = lifted_at(lifter, i)->args[0];
        if (!lifted_at(lifter, carry)->changes)
            lifter->jets[carry] = lifter->pass->fixed(lifter, lifter->jets[carry].at[0]);
    }
}

static void lift_loop(Lifter *lifter, int loop) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, loop);
    int end = in->args[1], first_assign = end, running = -1;
    LoopState state = {0};
    while (lifted_at(lifter, first_assign - 1)->op == OP_ASSIGN) {
        const int *args = lifted_at(lifter, --first_assign)->args;
        int size = lifted_at(lifter, args[0])->changes ? lifter->pass->size : 1;
        add_state(lifter, &state, &lifter->jets[args[0]], &lifter->jets[args[1]], size);
        if (args[0] == in->args[0]) running = args[1];
    }
    add_state(lifter, &state, &lifter->notes, &lifter->notes, JET_MAX_SIZE);

    int count = 1 + state.places.count;
    const Node **start = ARENA_ARRAY(lifter->arena, const Node *, 3 * count);
    const Node **inputs = start + count, **results = inputs + count;
    start[0] = lifter->jets[in->args[0]].at[lifter->pass->may_hold];
    inputs[0] = ir_variable(graph, 1, false, "trip");
    for (int i = 1; i < count; i++) {
        start[i] = *state.places.items[i - 1];
        *state.places.items[i - 1] = inputs[i] = ir_variable(graph, 1, start[i]->is_boolean, NULL);
    }
    refresh_counters(lifter, first_assign, end);
    lift_range(lifter, loop + 1, first_assign);
    results[0] =
        running < 0 ? ir_boolean(graph, false) : lifter->jets[running].at[lifter->pass->may_hold];
    for (int i = 1; i < count; i++) results[i] = *state.sources.items[i - 1];
    Closure body = ir_close(graph, "trip", CAPTURE_OPERANDS, inputs, count, results, count);
    const Node *node = ir_loop(graph, body, in->index, start);
    for (int i = 1; i < count; i++) *state.places.items[i - 1] = ir_result(graph, node, i);
}

static void lift_range(Lifter *lifter, int first, int end) {
    for (int i = first; i < end; i++) {
        const Instruction *in = lifted_at(lifter, i);
        if (in->op == OP_LOOP) {
            lift_loop(lifter, i);
            i = in->args[1];
        } else if (in->op == OP_CARRY || in->op == OP_PASS) {
            lifter->jets[i] = lifter->jets[in->args[0]];
        } else if (!in->changes) {
            lifter->jets[i] = lifter->pass->fixed(lifter, lifted_value(lifter, i));
        } else if (in->op != OP_INPUT) {
            lifter->jets[i] = lifter->pass->rule(lifter, i);
        }
    }
}

Jet lift(Graph *graph, const Pass *pass, PassInput input, const Jet *point, Jet *notes) {
    Arena *arena = arena_new();
    int width = input.function->inputs[0]->width;
    const Program *program =
        program_for_analysis(arena, input.function, input.result, width, pass->keeps_calls);
    Lifter lifter = {graph,
                     arena,
                     pass,
                     patterns_find(arena, program),
                     ARENA_ARRAY(arena, Jet, program->length),
                     notes ? *notes : (Jet){{0}}};
    for (int i = 0; i < input.function->input_count; i++)
        for (int k = 0; k < input.args[i]->width; k++)
            LIST_PUSH(arena, &lifter.inputs, ir_lane(graph, input.args[i], k));
    assert(lifter.inputs.items);
    for (int i = 0; i < program->length; i++)
        if (program->code[i].op == OP_INPUT && program->code[i].index < width)
            lifter.jets[i] = point[program->code[i].index];
    lift_range(&lifter, 0, program->length);
    Jet result = lifter.jets[program->results[0]];
    if (notes) *notes = lifter.notes;
    arena_free(arena);
    return result;
}
