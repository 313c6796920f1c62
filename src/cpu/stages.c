// Joins the scene's functions into the few that the CPU runs. Joining lets constants fold across
// stages: a camera ray's weight is known to be 1, for one.
#include "cpu/stages.h"

// How far `stage_pick` looks, and its tolerance at the eye, in sizes of the scene.
#define PICK_REACH 1e5
#define PICK_TOLERANCE 1e-6

// A function in the making, with one input for each slot or operand.
typedef struct {
    Graph *graph;
    NodeList inputs, results;
} Stage;

static Stage stage_new(Arena *scratch, int input_count) {
    Stage stage = {.graph = graph_new(scratch)};
    for (int i = 0; i < input_count; i++)
        LIST_PUSH(scratch, &stage.inputs, ir_variable(stage.graph, 1, false, NULL));
    return stage;
}

static const Node *input(const Stage *stage, int first, int width) {
    return ir_vector(stage->graph, stage->inputs.items + first, width);
}

static const Node *op2(const Stage *stage, Op op, const Node *a, const Node *b) {
    return ir_op(stage->graph, op, a, b, NULL);
}

static void give(Stage *stage, const Node *result) {
    LIST_PUSH(graph_arena(stage->graph), &stage->results, result);
}

// Calls a function and returns all its results.
static const Node **call(const Stage *stage, const Function *function, const Node *const *args) {
    const Node *node = ir_call(stage->graph, (Closure){function}, args);
    const Node **results =
        ARENA_ARRAY(graph_arena(stage->graph), const Node *, function->result_count);
    for (int i = 0; i < function->result_count; i++) results[i] = ir_result(stage->graph, node, i);
    return results;
}

static const Function *stage_close(const Stage *stage) {
    Closure closure = ir_close(stage->graph, NULL, CAPTURE_NOTHING, stage->inputs.items,
                               stage->inputs.count, stage->results.items, stage->results.count);
    return closure.function;
}

const Function *stage_first(Arena *scratch, const Function *start, const Function *bounce) {
    Stage stage = stage_new(scratch, 3);
    const Node **ray =
        call(&stage, start, (const Node *[]){input(&stage, 0, 2), input(&stage, 2, 1)});
    const Node **results = call(&stage, bounce, ray);
    for (int i = 0; i < bounce->result_count; i++) give(&stage, results[i]);
    return stage_close(&stage);
}

const Function *stage_expose(Arena *scratch, const Shading *shading) {
    Stage stage = stage_new(scratch, 2 * LIGHT_NUMBERS);
    const Node *light = input(&stage, LIGHT_NUMBERS, LIGHT_NUMBERS);
    give(&stage, op2(&stage, OP_ADD, input(&stage, 0, LIGHT_NUMBERS),
                     *call(&stage, shading->expose, &light)));
    return stage_close(&stage);
}

const Function *stage_encode(Arena *scratch, const Shading *shading) {
    Stage stage = stage_new(scratch, PIXEL_LIGHT + 1);
    const Node *mean =
        op2(&stage, OP_MUL, input(&stage, PIXEL_SUM, LIGHT_NUMBERS), input(&stage, PIXEL_LIGHT, 1));
    give(&stage, *call(&stage, shading->encode, (const Node *[]){mean, input(&stage, PIXEL_X, 2)}));
    return stage_close(&stage);
}

// The clearance, raised to the distance to the instance's box where the point lies outside that.
static const Node *boxed_clearance(const Stage *stage) {
    const Node *point = input(stage, MARCH_POINT, 3), *clearance = input(stage, MARCH_CLEARANCE, 1);
    const Node *below = op2(stage, OP_SUB, input(stage, MARCH_SLOTS + MARCH_BOX, 3), point);
    const Node *above = op2(stage, OP_SUB, point, input(stage, MARCH_SLOTS + MARCH_BOX + 3, 3));
    const Node *zero = ir_number(stage->graph, 0);
    const Node *gap =
        op2(stage, OP_LENGTH, op2(stage, OP_MAX, op2(stage, OP_MAX, below, above), zero), NULL);
    return ir_op(stage->graph, OP_SELECT, op2(stage, OP_LESS, zero, gap),
                 op2(stage, OP_MAX, clearance, gap), clearance);
}

static const Node *march_reach(const Stage *stage, March march) {
    if (march == MARCH_PENUMBRA) return input(stage, MARCH_SPREAD, 1);
    if (march == MARCH_GLOW) return input(stage, MARCH_SLOTS + MARCH_GLOW_REACH, 1);
    return op2(stage, OP_MIN, input(stage, MARCH_END, 1),
               input(stage, MARCH_SLOTS + MARCH_PAUSE, 1));
}

// The distance to a convex shape rises ever faster along a ray. So once it outgrows the cone, or
// the gap so far, the shadow can grow no darker and the march may end.
static const Node *ended_if_receding(const Stage *stage, const Node *const *args,
                                     const Node *next) {
    Graph *graph = stage->graph;
    const Node *t = input(stage, MARCH_X, 1), *last = input(stage, MARCH_Y, 1);
    const Node *clearance = args[GIVEN_CLEARANCE], *lanes[4];
    const Node *width = op2(stage, OP_MIN, clearance, op2(stage, OP_MUL, args[GIVEN_REACH], t));
    const Node *stride = op2(stage, OP_SUB, t, input(stage, MARCH_Z, 1));
    const Node *rise = op2(stage, OP_MUL, op2(stage, OP_SUB, clearance, last), t);
    const Node *recedes = op2(stage, OP_AND, op2(stage, OP_LESS, ir_number(graph, 0), last),
                              op2(stage, OP_LESS, op2(stage, OP_MUL, width, stride), rise));
    for (int i = 0; i < 4; i++) lanes[i] = ir_lane(graph, next, i);
    lanes[0] = ir_op(graph, OP_SELECT, recedes, ir_number(graph, SCENE_ENDLESS), lanes[0]);
    return ir_vector(graph, lanes, 4);
}

const Function *stage_march(Arena *scratch, const Shading *shading, Errand errand,
                            unsigned traits) {
    Stage stage = stage_new(scratch, MARCH_SLOTS + MARCH_OPERANDS);
    Graph *graph = stage.graph;
    March march = march_of(errand);
    const Node *running = ir_variable(graph, 1, true, NULL);
    stage.inputs.items[MARCH_RUNNING] = running;
    const Node *args[GIVEN_COUNT] = {
        input(&stage, MARCH_X, 4),
        [GIVEN_STEP] = input(&stage, MARCH_STEP, 1),
        [GIVEN_CLEARANCE] =
            march == MARCH_PENUMBRA ? boxed_clearance(&stage) : input(&stage, MARCH_CLEARANCE, 1),
        [GIVEN_SHARE] = input(&stage, MARCH_SHARE, 1),
        [GIVEN_BORDER] = input(&stage, MARCH_BORDER, 1),
        [GIVEN_TOLERANCE] = input(&stage, MARCH_TOLERANCE, 1),
        [GIVEN_REACH] = march_reach(&stage, march),
        [GIVEN_STEPS_TAKEN] = input(&stage, MARCH_SLOTS + MARCH_STEPS_TAKEN, 1),
        [GIVEN_TOUCHES] = ir_number(graph, traits & KERNEL_LANDING),
        [GIVEN_ANY_HIT] = ir_number(graph, errand == ERRAND_ANY_HIT),
    };
    const Node *next = *call(&stage, shading->marches[march_for(march, traits)], args);
    if (march == MARCH_PENUMBRA && traits & KERNEL_IS_SOLVED)
        next = ended_if_receding(&stage, args, next);
    next = ir_op(graph, OP_SELECT, running, next, args[0]);
    give(&stage, next);
    if (march != MARCH_PENUMBRA) return stage_close(&stage);
    const Node *is_darker =
        op2(&stage, OP_LESS, input(&stage, MARCH_W, 1), ir_lane(graph, next, 3));
    give(&stage, ir_op(graph, OP_SELECT, is_darker, input(&stage, MARCH_X, 1),
                       input(&stage, MARCH_DARKEST, 1)));
    return stage_close(&stage);
}

const Function *stage_pick(Arena *scratch, const Scene *scene, double size) {
    Stage stage = stage_new(scratch, 2);
    Graph *graph = stage.graph;
    const Node **ray = call(&stage, scene->shading.camera,
                            (const Node *[]){input(&stage, 0, 2), ir_number(graph, 0)});
    const Node *args[] = {ray[RAY_ORIGIN], ray[RAY_DIRECTION], ir_number(graph, PICK_REACH * size),
                          ir_number(graph, PICK_TOLERANCE * size)};
    const Node *hit = ir_query(graph, QUERY_TRACE, args);
    give(&stage, ir_result(graph, hit, 1));
    give(&stage, op2(&stage, OP_ADD, ray[RAY_ORIGIN],
                     op2(&stage, OP_MUL, ray[RAY_DIRECTION], ir_result(graph, hit, 0))));
    return stage_close(&stage);
}
