// Lowers formulas to programs. Each node becomes the positions of its elements; a call lowers its
// function's body on the spot, and a loop is unrolled or written with carried values.
#include <assert.h>
#include <math.h>

#include "ir/node.h"
#include "ir/program/builder.h"
#include "ir/query.h"

// A loop with no early exit is unrolled if that takes no more instructions than this.
enum { LONGEST_UNROLLED_LOOP = 4096 };

// Below this squared length a vector counts as zero.
#define SHORTEST_SQUARED_LENGTH 1e-36

typedef struct Lanes {
    int at[4];
    const struct Lanes *results; // Of a call, loop or query.
} Lanes;

typedef struct {
    ProgramBuilder builder;
    Arena *scratch; // For the lanes of the calls that are under way.
    Map outlines;   // For each function met so far.
    int mask;       // The boolean that says which rays are in the innermost loop.
    int point_width;
    bool keeps_calls, has_words;
} Lowering;

static Lanes *lower_function(Lowering *lowering, const Function *function, const Lanes *inputs);

static Lanes single(int position) {
    return (Lanes){.at = {position, position, position, position}};
}

static Instruction instruction(Op op, int a, int b, int index) {
    return (Instruction){.op = op, .args = {a, b, -1}, .index = index};
}

// The order is Mesa's, which only matters to a hash that magnifies the last bit.
static int dot(ProgramBuilder *builder, const Lanes *a, const Lanes *b, int width) {
    int sum = builder_number(builder, 0);
    for (int i = width - 1; i >= 0; i--)
        sum = builder_op(builder, OP_ADD, sum, builder_op(builder, OP_MUL, a->at[i], b->at[i], -1),
                         -1);
    return sum;
}

static int inverse_length(ProgramBuilder *builder, const Lanes *vector, int width) {
    int squared = builder_op(builder, OP_MAX, dot(builder, vector, vector, width),
                             builder_number(builder, SHORTEST_SQUARED_LENGTH), -1);
    int length = builder_op(builder, OP_SQRT, squared, -1, -1);
    return builder_op(builder, OP_DIV, builder_number(builder, 1), length, -1);
}

static int cross(ProgramBuilder *builder, const Lanes *a, const Lanes *b, int i) {
    int next = (i + 1) % 3, last = (i + 2) % 3;
    int ahead = builder_op(builder, OP_MUL, a->at[next], b->at[last], -1);
    int behind = builder_op(builder, OP_MUL, a->at[last], b->at[next], -1);
    return builder_op(builder, OP_SUB, ahead, behind, -1);
}

static int joined_lane(const Node *node, const Lanes *args, int i) {
    int part = 0;
    for (; i >= node->args[part]->width; part++) i -= node->args[part]->width;
    return args[part].at[i];
}

static int texel(ProgramBuilder *builder, const Texture *texture, const Lanes *uv, int channel) {
    Instruction fetch = instruction(OP_TEXTURE, uv->at[0], uv->at[1], channel);
    if (texture->polyhedron) fetch.args[2] = uv->at[2];
    fetch.texture = texture;
    return builder_share(builder, fetch);
}

static int lower_element(ProgramBuilder *builder, const Node *node, const Lanes *args, int i) {
    int width = node->count > 0 ? node->args[0]->width : 0;
    switch (node->op) {
    case OP_CONSTANT:
        return node->is_boolean ? builder_boolean(builder, node->values[0] != 0)
                                : builder_number(builder, node->values[i]);
    case OP_UNIFORM:
        return builder_share(builder, instruction(OP_UNIFORM, -1, -1, node->index + i));
    case OP_ALIAS: return args[0].at[i];
    case OP_RESULT: assert(args[0].results); return args[0].results[node->index].at[i];
    case OP_SWIZZLE: return args[0].at[node->lanes[i]];
    case OP_VECTOR: return joined_lane(node, args, i);
    case OP_TEXTURE: return texel(builder, node->texture, args, i);
    case OP_DOT: return dot(builder, args, args + 1, width > 1 ? width : node->args[1]->width);
    case OP_LENGTH:
        if (width == 1) return builder_op(builder, OP_ABS, args[0].at[0], -1, -1);
        return builder_op(builder, OP_SQRT, dot(builder, args, args, width), -1, -1);
    case OP_NORMALIZE:
        return builder_op(builder, OP_MUL, args[0].at[i], inverse_length(builder, args, width), -1);
    case OP_CROSS: return cross(builder, args, args + 1, i);
    default:
        assert(op_is_elementwise(node->op));
        return builder_op(builder, node->op, args[0].at[i], node->count > 1 ? args[1].at[i] : -1,
                          node->count > 2 ? args[2].at[i] : -1);
    }
}

static Lanes *lower_query(Lowering *lowering, Query query, const Lanes *args) {
    ProgramBuilder *builder = &lowering->builder;
    const QueryInfo *info = &query_table[query];
    int first = builder->entries.count;
    for (int i = 0; i < query_arg_count(query); i++)
        for (int k = 0; k < info->arg_widths[i]; k++)
            builder_append(builder, instruction(OP_PASS, args[i].at[k], -1, 0));
    int asked = builder_append(builder, instruction(OP_QUERY, lowering->mask, -1, (int)query));
    for (int i = first + 1; i <= asked; i++) builder->entries.items[i].partner = i - 1;

    Lanes *results = ARENA_ARRAY(builder->arena, Lanes, info->result_count);
    for (int i = 0, number = 0; i < info->result_count; i++)
        for (int k = 0; k < info->results[i].width; k++)
            results[i].at[k] = builder_append(builder, instruction(OP_RESULT, asked, -1, number++));
    return results;
}

static int carry(ProgramBuilder *builder, int start, Changes changes) {
    Instruction in = instruction(OP_CARRY, start, -1, 0);
    in.changes = changes;
    in.is_boolean = builder->entries.items[start].instruction.is_boolean;
    return builder_append(builder, in);
}

typedef struct {
    int carry, value;
} Update;

typedef LIST(Update) Updates;

// The new values are all worked out before the first is assigned, since they may read each other's
// old ones. A ray that has left the loop keeps what it had.
static Updates loop_updates(ProgramBuilder *builder, const Function *body, const Lanes *state,
                            const Lanes *next, int running, int trips) {
    Updates updates = {0};
    for (int i = 1; i < body->result_count; i++)
        for (int k = 0; k < body->results[i]->width; k++) {
            // On a loop's only trip, what it had is its start, and a constant needs no loading.
            int had = state[i].at[k], start = builder->entries.items[had].instruction.args[0];
            if (trips == 1 && !isnan(builder_known(builder, start))) had = start;
            int kept = builder_op(builder, OP_SELECT, running, next[i].at[k], had);
            LIST_PUSH(builder->arena, &updates, (Update){state[i].at[k], kept});
        }
    int trip = builder_op(builder, OP_ADD, state[0].at[0], builder_number(builder, 1), -1);
    LIST_PUSH(builder->arena, &updates, (Update){state[0].at[0], trip});
    return updates;
}

static void close_loop(ProgramBuilder *builder, int loop, const Updates *updates) {
    LIST_EACH (update, updates) {
        int assign =
            builder_append(builder, instruction(OP_ASSIGN, update->carry, update->value, 0));
        builder->entries.items[update->carry].partner = assign;
        builder->entries.items[assign].partner = loop;
    }
    int end = builder_append(builder, instruction(OP_END, -1, -1, loop));
    builder->entries.items[loop].instruction.args[1] = end;
    builder->loop = builder->entries.items[loop].loop;
}

// Writes `trips` trips as a real loop. `state` has the trip's number first, and is left final.
static void emit_loop(Lowering *lowering, const Function *body, int trips, int enter,
                      Lanes *state) {
    ProgramBuilder *builder = &lowering->builder;
    int outer_mask = lowering->mask;
    int running =
        carry(builder, builder_op(builder, OP_AND, outer_mask, enter, -1), CHANGES_FREELY);
    for (int i = 0; i < body->result_count; i++) {
        int width = body->inputs[i]->width;
        for (int k = 0; k < width; k++)
            state[i].at[k] =
                carry(builder, state[i].at[k], i == 0 ? CHANGES_NEVER : CHANGES_FREELY);
        if (width == 1) state[i] = single(state[i].at[0]);
    }
    int loop = builder->loop = builder_append(builder, instruction(OP_LOOP, running, -1, trips));
    lowering->mask = running;
    const Lanes *next = lower_function(lowering, body, state);
    lowering->mask = outer_mask;
    Updates updates = loop_updates(builder, body, state, next, running, trips);
    if (trips > 1) {
        int goes_on = builder_op(builder, OP_AND, running, next[0].at[0], -1);
        LIST_PUSH(builder->arena, &updates, (Update){running, goes_on});
    }
    close_loop(builder, loop, &updates);
}

static Lanes *lower_loop(Lowering *lowering, const Node *node, const Lanes *args) {
    ProgramBuilder *builder = &lowering->builder;
    const Function *body = node->function;
    Lanes *state = arena_copy(builder->arena, args, (size_t)node->count * sizeof(Lanes));
    int enter = args[0].at[0], trips = node->index, trip = 0;
    bool may_unroll = trips == 1 || body->results[0]->op == OP_CONSTANT;
    for (; trip < trips && may_unroll && builder_known(builder, enter) == 1; trip++) {
        int before = builder->entries.count;
        state[0] = single(builder_number(builder, trip));
        const Lanes *next = lower_function(lowering, body, state);
        memcpy(state, next, (size_t)body->result_count * sizeof(Lanes));
        enter = next[0].at[0];
        may_unroll =
            (int64_t)(builder->entries.count - before + 1) * trips <= LONGEST_UNROLLED_LOOP;
    }
    state[0] = single(builder_number(builder, trip));
    if (trip < trips && builder_known(builder, enter) != 0)
        emit_loop(lowering, body, trips - trip, enter, state);
    return state;
}

static bool stays_a_call(const Lowering *lowering, const Function *function, const Lanes *args) {
    if (!lowering->keeps_calls || !function->bound) return false;
    const Entry *entries = lowering->builder.entries.items;
    bool moves = false;
    for (int i = 0; i < function->input_count; i++)
        for (int k = 0; k < function->inputs[i]->width; k++)
            if (entries[args[i].at[k]].instruction.changes == CHANGES_FREELY) {
                if (i > 0) return false;
                moves = true;
            }
    return moves;
}

static Lanes *lower_call(Lowering *lowering, const Function *function, const Lanes *args) {
    ProgramBuilder *builder = &lowering->builder;
    Lanes halves = {0};
    if (lowering->has_words && function->word_op &&
        builder_word_op(builder, function->word_op, args[0].at, args[1].at, halves.at))
        return arena_copy(builder->arena, &halves, sizeof halves);
    if (!stays_a_call(lowering, function, args)) return lower_function(lowering, function, args);
    int first = builder->entries.count;
    for (int i = 0; i < function->input_count; i++)
        for (int k = 0; k < function->inputs[i]->width; k++)
            builder_append(builder, instruction(OP_PASS, args[i].at[k], -1, 0));
    Instruction call = instruction(OP_CALL, -1, -1, builder->entries.count - first);
    call.function = function;
    call.changes = CHANGES_FREELY;
    Lanes result = single(builder_append(builder, call));
    for (int i = first + 1; i <= result.at[0]; i++) builder->entries.items[i].partner = i - 1;
    return arena_copy(builder->arena, &result, sizeof result);
}

static Lanes lower_node(Lowering *lowering, const Node *node, const Lanes *args) {
    switch (node->op) {
    case OP_CALL: return (Lanes){.results = lower_call(lowering, node->function, args)};
    case OP_LOOP: return (Lanes){.results = lower_loop(lowering, node, args)};
    case OP_QUERY: return (Lanes){.results = lower_query(lowering, (Query)node->index, args)};
    default: break;
    }
    Lanes lanes = single(lower_element(&lowering->builder, node, args, 0));
    for (int i = 1; i < node->width; i++)
        lanes.at[i] = lower_element(&lowering->builder, node, args, i);
    return lanes;
}

// A function's nodes with arguments first, worked out once for all its calls.
typedef struct {
    NodeList nodes;
    LIST(int) places; // Among those: of each node's arguments in turn, and then of the results.
} Outline;

static const Outline *outline_of(Lowering *lowering, const Function *function) {
    Arena *arena = lowering->builder.arena;
    Outline *outline = map_get(&lowering->outlines, (uintptr_t)function);
    if (outline) return outline;
    NodeOrder order = node_order(arena, function->results, function->result_count, 0);
    outline = ARENA_NEW(arena, Outline);
    outline->nodes = order.nodes;
    LIST_EACH (node, &order.nodes)
        for (int k = 0; k < (*node)->count; k++)
            LIST_PUSH(arena, &outline->places, node_place(&order, (*node)->args[k]));
    for (int i = 0; i < function->result_count; i++)
        LIST_PUSH(arena, &outline->places, node_place(&order, function->results[i]));
    map_put(arena, &lowering->outlines, (uintptr_t)function, outline);
    return outline;
}

static Lanes *lower_function(Lowering *lowering, const Function *function, const Lanes *inputs) {
    Arena *arena = lowering->scratch;
    Lanes *results = ARENA_ARRAY(arena, Lanes, function->result_count);
    ArenaMark mark = arena_mark(arena);
    const Outline *outline = outline_of(lowering, function);
    const int *place = outline->places.items;
    Lanes few[4] = {0}, *lanes = arena_take(arena, (size_t)outline->nodes.count * sizeof(Lanes));
    for (int i = 0; i < outline->nodes.count; i++) {
        const Node *node = outline->nodes.items[i];
        Lanes *args = node->count <= COUNT_OF(few) ? few : ARENA_ARRAY(arena, Lanes, node->count);
        for (int k = 0; k < node->count; k++) args[k] = lanes[*place++];
        lanes[i] = node->op == OP_INPUT ? inputs[node->index] : lower_node(lowering, node, args);
    }
    for (int i = 0; i < function->result_count; i++) results[i] = lanes[*place++];
    arena_rewind(arena, mark);
    return results;
}

static Lanes *lower_inputs(Lowering *lowering, const Function *function, int *count) {
    ProgramBuilder *builder = &lowering->builder;
    Lanes *inputs = ARENA_ARRAY(builder->arena, Lanes, function->input_count);
    for (int i = 0; i < function->input_count; i++)
        for (int k = 0; k < function->inputs[i]->width; k++) {
            Instruction input = instruction(OP_INPUT, -1, -1, (*count)++);
            if (input.index < lowering->point_width) input.changes = CHANGES_FREELY;
            input.is_boolean = function->inputs[i]->is_boolean;
            inputs[i].at[k] = builder_append(builder, input);
            if (k == 0) inputs[i] = single(inputs[i].at[0]);
        }
    return inputs;
}

// A result that is not wanted would set the order of all that it shares with the others, and those
// values would then be worked out long before their use.
static Function with_results(Arena *arena, const Function *function, uint32_t wanted) {
    NodeList results = {0};
    for (int i = 0; i < function->result_count; i++)
        if (wanted == PROGRAM_ALL_RESULTS || (i < 32 && wanted >> i & 1))
            LIST_PUSH(arena, &results, function->results[i]);
    Function part = *function;
    part.results = results.items;
    part.result_count = results.count;
    return part;
}

static const Program *lower_program(Arena *arena, const Function *function, uint32_t wanted,
                                    Lowering lowering) {
    lowering.builder = builder_new();
    lowering.scratch = arena_child(lowering.builder.arena);
    ProgramBuilder *builder = &lowering.builder;
    lowering.mask = builder_boolean(builder, true);
    int input_count = 0;
    const Lanes *inputs = lower_inputs(&lowering, function, &input_count);
    const Function part = with_results(builder->arena, function, wanted);
    const Lanes *lanes = lower_function(&lowering, &part, inputs);
    LIST(int) results = {0};
    for (int i = 0; i < part.result_count; i++)
        for (int k = 0; k < part.results[i]->width; k++)
            LIST_PUSH(builder->arena, &results, lanes[i].at[k]);
    const Program *program =
        builder_finish(builder, arena, input_count, results.items, results.count);
    builder_free(builder);
    return program;
}

const Program *program_new(Arena *arena, const Function *function, uint32_t wanted) {
    return lower_program(arena, function, wanted, (Lowering){0});
}

const Program *program_for_tape(Arena *arena, const Function *function, uint32_t wanted) {
    return lower_program(arena, function, wanted, (Lowering){.has_words = true});
}

const Program *program_for_analysis(Arena *arena, const Function *function, int result,
                                    int point_width, bool keeps_calls) {
    return lower_program(arena, function, 1U << result,
                         (Lowering){.point_width = point_width, .keeps_calls = keeps_calls});
}

const Program *program_of_nodes(Arena *arena, const Node *const *nodes, int count) {
    Function function = {.results = nodes, .result_count = count};
    return program_new(arena, &function, PROGRAM_ALL_RESULTS);
}
