// Joins the scene's functions into the few that the CPU runs, and makes a tape of each. Joining
// lets constants fold across stages: a camera ray's weight is known to be 1, for one.
#include "cpu/routines.h"

// How far `routines_pick` looks, and its tolerance at the eye, in sizes of the scene.
#define PICK_REACH 1e5
#define PICK_TOLERANCE 1e-6

// A function in the making, with one input for each slot or operand.
typedef struct {
    Graph *graph;
    NodeList inputs, results;
} Joint;

static Joint joint_new(Arena *scratch, int input_count) {
    Joint joint = {.graph = graph_new(scratch)};
    for (int i = 0; i < input_count; i++)
        LIST_PUSH(scratch, &joint.inputs, formula_variable(joint.graph, 1, false, NULL));
    return joint;
}

static const Node *input(const Joint *joint, int first, int width) {
    return formula_vector(joint->graph, joint->inputs.items + first, width);
}

static const Node *op2(const Joint *joint, Op op, const Node *a, const Node *b) {
    return formula_op(joint->graph, op, a, b, NULL);
}

static void give(Joint *joint, const Node *result) {
    LIST_PUSH(graph_arena(joint->graph), &joint->results, result);
}

// Calls a function and returns all its results.
static const Node **call(const Joint *joint, const Function *function, const Node *const *args) {
    const Node *node = formula_call(joint->graph, (Closure){function}, args);
    const Node **results =
        ARENA_ARRAY(graph_arena(joint->graph), const Node *, function->result_count);
    for (int i = 0; i < function->result_count; i++)
        results[i] = formula_result(joint->graph, node, i);
    return results;
}

static const Program *joint_program(const Joint *joint, Arena *arena) {
    Closure closure =
        formula_close(joint->graph, NULL, CAPTURE_NOTHING, joint->inputs.items, joint->inputs.count,
                      joint->results.items, joint->results.count);
    return program_new(arena, closure.function, PROGRAM_ALL_RESULTS);
}

static Joint join_first(Arena *scratch, const Shading *shading) {
    Joint joint = joint_new(scratch, 3);
    const Node **ray =
        call(&joint, shading->camera, (const Node *[]){input(&joint, 0, 2), input(&joint, 2, 1)});
    const Node **results = call(&joint, shading->bounce, ray);
    for (int i = 0; i < shading->bounce->result_count; i++) give(&joint, results[i]);
    return joint;
}

static Joint join_expose(Arena *scratch, const Shading *shading) {
    Joint joint = joint_new(scratch, 2 * LIGHT_NUMBERS);
    const Node *light = input(&joint, LIGHT_NUMBERS, LIGHT_NUMBERS);
    give(&joint, op2(&joint, OP_ADD, input(&joint, 0, LIGHT_NUMBERS),
                     *call(&joint, shading->expose, &light)));
    return joint;
}

static Joint join_encode(Arena *scratch, const Shading *shading) {
    Joint joint = joint_new(scratch, PIXEL_LIGHT + 1);
    const Node *mean =
        op2(&joint, OP_MUL, input(&joint, PIXEL_SUM, LIGHT_NUMBERS), input(&joint, PIXEL_LIGHT, 1));
    give(&joint, *call(&joint, shading->encode, (const Node *[]){mean, input(&joint, PIXEL_X, 2)}));
    return joint;
}

// The clearance, raised to the distance to the part's box where the point lies outside that.
static const Node *boxed_clearance(const Joint *joint) {
    const Node *point = input(joint, WALK_POINT, 3), *clearance = input(joint, WALK_CLEARANCE, 1);
    const Node *below = op2(joint, OP_SUB, input(joint, WALK_SLOTS + WALK_BOX, 3), point);
    const Node *above = op2(joint, OP_SUB, point, input(joint, WALK_SLOTS + WALK_BOX + 3, 3));
    const Node *zero = formula_number(joint->graph, 0);
    const Node *gap =
        op2(joint, OP_LENGTH, op2(joint, OP_MAX, op2(joint, OP_MAX, below, above), zero), NULL);
    return formula_op(joint->graph, OP_SELECT, op2(joint, OP_LESS, zero, gap),
                      op2(joint, OP_MAX, clearance, gap), clearance);
}

static const Node *walk_reach(const Joint *joint, Walk walk) {
    if (walk == WALK_PENUMBRA) return input(joint, WALK_SPREAD, 1);
    if (walk == WALK_GLOW) return input(joint, WALK_SLOTS + WALK_GLOW_REACH, 1);
    return op2(joint, OP_MIN, input(joint, WALK_END, 1), input(joint, WALK_SLOTS + WALK_PAUSE, 1));
}

static Joint join_walk(Arena *scratch, const Shading *shading, Walk walk) {
    Joint joint = joint_new(scratch, WALK_SLOTS + WALK_OPERANDS);
    const Node *running = formula_variable(joint.graph, 1, true, NULL);
    joint.inputs.items[WALK_RUNNING] = running;
    const Node *state = input(&joint, WALK_X, 4);
    const Node *clearance =
        walk == WALK_PENUMBRA ? boxed_clearance(&joint) : input(&joint, WALK_CLEARANCE, 1);
    const Node *args[] = {state, input(&joint, WALK_STEP, 1), clearance,
                          input(&joint, WALK_TOLERANCE, 1), walk_reach(&joint, walk)};
    give(&joint, formula_op(joint.graph, OP_SELECT, running,
                            *call(&joint, shading->walks[walk], args), state));
    return joint;
}

typedef struct {
    Routines *routines;
    Arena *arena, *scratch;
    Assembly *assembly;
    unsigned queries; // A bit for each that shading asks.
} Maker;

static void note_queries(Maker *maker, const Tape *tape) {
    for (int i = 0; i < tape->length; i++) {
        if (tape->steps[i].code != OP_QUERY) continue;
        const QueryCall *query = tape->attachments[tape->steps[i].index].call;
        maker->queries |= 1U << query->query;
        maker->routines->counts_steps |=
            query->query <= QUERY_TRACE_GLASS && query->results[2] >= 0;
    }
}

// The spare slots start after the inputs and the results, and not before `first_spare`.
static const Tape *make(Maker *maker, const Program *program, TapeLayout layout, int *slot_count) {
    int after_inputs = layout.first_input + layout.input_count;
    int after_results = layout.first_result + program->result_count;
    if (layout.first_spare < after_inputs) layout.first_spare = after_inputs;
    if (layout.first_spare < after_results) layout.first_spare = after_results;
    const Tape *tape = tape_new(maker->arena, program, layout, maker->assembly);
    if (tape->slot_count > *slot_count) *slot_count = tape->slot_count;
    LIST_PUSH(maker->arena, &maker->routines->all, tape);
    note_queries(maker, tape);
    return tape;
}

static const Tape *make_stage(Maker *maker, Joint joint, TapeLayout layout) {
    return make(maker, joint_program(&joint, maker->arena), layout,
                &maker->routines->shading_slots);
}

static void make_shading(Maker *maker, const Shading *shading) {
    Routines *routines = maker->routines;
    Arena *scratch = maker->scratch;
    routines->first =
        make_stage(maker, join_first(scratch, shading), (TapeLayout){PIXEL_X, 2, PIXEL_LIGHT});
    routines->expose = make_stage(maker, join_expose(scratch, shading),
                                  (TapeLayout){PIXEL_SUM, 2 * LIGHT_NUMBERS, PIXEL_SUM});
    routines->encode = make_stage(maker, join_encode(scratch, shading),
                                  (TapeLayout){PIXEL_X, PIXEL_LIGHT, PIXEL_SUM});
    if (shading->spawn_count > 0)
        routines->bounce =
            make(maker, program_new(maker->arena, shading->bounce, PROGRAM_ALL_RESULTS),
                 (TapeLayout){BOUNCE_RAY, RAY_NUMBERS, BOUNCE_LIGHT}, &routines->shading_slots);
}

static void make_walks(Maker *maker, const Shading *shading) {
    bool is_needed[WALK_COUNT] = {[WALK_HIT] = true,
                                  [WALK_PENUMBRA] = maker->queries >> QUERY_PENUMBRA & 1,
                                  [WALK_GLOW] = maker->queries >> QUERY_GLOW & 1};
    for (Walk walk = 0; walk < WALK_COUNT; walk++) {
        if (!is_needed[walk]) continue;
        Joint joint = join_walk(maker->scratch, shading, walk);
        maker->routines->walks[walk] =
            make(maker, joint_program(&joint, maker->arena), (TapeLayout){0, WALK_SLOTS, WALK_X},
                 &maker->routines->part_slots);
    }
}

static void make_kernel(Maker *maker, int kernel, uint32_t wanted, TapeLayout layout) {
    Routines *routines = maker->routines;
    if (routines->kernels[kernel]) return;
    const Program *program =
        program_new(maker->arena, routines->scene->kernels.items[kernel].function, wanted);
    routines->kernels[kernel] = make(maker, program, layout, &routines->part_slots);
    if (program->length > routines->longest_kernel) routines->longest_kernel = program->length;
}

Routines *routines_new(Arena *arena, const Scene *scene, Assembly *assembly) {
    Routines *routines = ARENA_NEW(arena, Routines);
    routines->scene = scene;
    routines->skips = true;
    for (int i = 0; i < 3; i++) routines->span += (float)(scene->high[i] - scene->low[i]);
    routines->kernels = ARENA_ARRAY(arena, const Tape *, scene->kernels.count);
    Maker maker = {routines, arena, arena_new(), assembly};
    make_shading(&maker, &scene->shading);
    make_walks(&maker, &scene->shading);
    LIST_EACH (part, &scene->parts) {
        make_kernel(&maker, part->distance, 1 << DISTANCE_STEP | 1 << DISTANCE_CLEARANCE,
                    (TapeLayout){WALK_POINT, 3, WALK_STEP, WALK_SLOTS, true});
        make_kernel(&maker, part->surface, PROGRAM_ALL_RESULTS,
                    (TapeLayout){PAINT_POINT, PAINT_FIELDS, PAINT_FIELDS});
    }
    arena_free(maker.scratch);
    return routines;
}

const Tape *routines_pick(Arena *arena, const Routines *routines) {
    Joint joint = joint_new(arena, 2);
    Graph *graph = joint.graph;
    const Scene *scene = routines->scene;
    double size = routines->span;
    const Node **ray = call(&joint, scene->shading.camera,
                            (const Node *[]){input(&joint, 0, 2), formula_number(graph, 0)});
    const Node *args[] = {ray[RAY_ORIGIN], ray[RAY_DIRECTION],
                          formula_number(graph, PICK_REACH * size),
                          formula_number(graph, PICK_TOLERANCE * size)};
    const Node *hit = formula_query(graph, QUERY_TRACE, args);
    give(&joint, formula_result(graph, hit, 1));
    give(&joint, op2(&joint, OP_ADD, ray[RAY_ORIGIN],
                     op2(&joint, OP_MUL, ray[RAY_DIRECTION], formula_result(graph, hit, 0))));
    return tape_new(arena, joint_program(&joint, arena),
                    (TapeLayout){PIXEL_X, 2, PIXEL_LIGHT, PIXEL_LIGHT + LIGHT_NUMBERS}, NULL);
}

static void print_tape(const char *name, const Tape *tape, FILE *stream) {
    if (!tape) return;
    fprintf(stream, "%s: %d steps, %d slots\n", name, tape->length, tape->slot_count);
    tape_print(tape, stream);
}

void routines_print(const Routines *routines, FILE *stream) {
    static const char *const WALK_NAMES[] = {"hit walk", "penumbra walk", "glow walk"};
    for (int i = 0; i < routines->scene->kernels.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "kernel %d", i);
        print_tape(name, routines->kernels[i], stream);
    }
    for (int i = 0; i < WALK_COUNT; i++) print_tape(WALK_NAMES[i], routines->walks[i], stream);
    print_tape("first ray", routines->first, stream);
    print_tape("further rays", routines->bounce, stream);
    print_tape("expose", routines->expose, stream);
    print_tape("encode", routines->encode, stream);
}
