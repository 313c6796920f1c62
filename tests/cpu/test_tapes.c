// Seeded formulas with calls, loops and more values than there are registers, on every engine.
#include "cpu/tape/atlas.h"
#include "harness/rig.h"

enum { POOL_SIZE = 48, FORMULAS = 60 };

typedef struct {
    Graph *graph;
    uint64_t seed;
    const Node *pool[POOL_SIZE];
} Maker;

static const Node *op2(const Maker *maker, Op op, const Node *a, const Node *b) {
    return ir_op(maker->graph, op, a, b, NULL);
}

static const Node *any(Maker *maker) {
    return maker->pool[seeded_below(&maker->seed, POOL_SIZE)];
}

static const Node *number(Maker *maker, double low, double high) {
    return ir_constant(maker->graph, &(double){seeded_between(&maker->seed, low, high)}, 1, false,
                       NULL);
}

static const Node *any_value(Maker *maker, int depth);

// A state that shrinks towards other values, and stops early or never starts in some lanes. Whether
// it does depends on a coordinate alone, so that rounding cannot send two evaluators different
// ways.
static const Node *any_loop(Maker *maker, int depth) {
    Graph *graph = maker->graph;
    const Node *coordinate = maker->pool[seeded_below(&maker->seed, 3)];
    const Node *start[] = {op2(maker, OP_LESS, number(maker, -3, 1), coordinate), any(maker),
                           any(maker)};
    const Node *inputs[3];
    for (int i = 0; i < 3; i++) inputs[i] = ir_variable(graph, 1, false, NULL);
    Maker inner = *maker;
    for (int i = 3; i < POOL_SIZE; i += 2) inner.pool[i] = inputs[1 + i / 2 % 2];
    const Node *results[] = {
        op2(maker, OP_LESS, inputs[0], coordinate), inputs[2],
        op2(maker, OP_MUL, any_value(&inner, depth + 1), number(maker, 0.3, 0.9))};
    if (seeded_below(&inner.seed, 3) == 0) start[0] = results[0] = ir_boolean(graph, true);
    Closure body = ir_close(graph, "body", CAPTURE_OLDER, inputs, 3, results, 3);
    maker->seed = inner.seed;
    return ir_result(graph, ir_loop(graph, body, 1 + seeded_below(&maker->seed, 4), start), 2);
}

static const Node *any_call(Maker *maker, int depth) {
    const Node *argument = any(maker), *alias = ir_alias(maker->graph, argument, "x");
    const Node *result = op2(maker, OP_MIN, alias, any_value(maker, depth + 1));
    Closure closure = ir_close(maker->graph, "f", CAPTURE_OLDER, &alias, 1, &result, 1);
    return ir_result(maker->graph, ir_call(maker->graph, closure, &argument), 0);
}

// Continuous, and of moderate size, so that floats stay close to doubles.
static const Node *any_value(Maker *maker, int depth) {
    const Node *a = any(maker), *b = any(maker), *c = any(maker);
    switch (seeded_below(&maker->seed, depth < 2 ? 12 : 10)) {
    case 0: return op2(maker, OP_MIN, a, b);
    case 1: return op2(maker, OP_MAX, a, b);
    case 2: return ir_op(maker->graph, OP_BLEND, a, b, number(maker, 0, 1));
    case 3: return ir_op(maker->graph, OP_MIX, a, b, number(maker, 0, 1));
    case 4: return op2(maker, OP_SUB, op2(maker, OP_ABS, a, NULL), number(maker, 0, 2));
    case 5: return op2(maker, OP_MUL, op2(maker, OP_SIN, a, NULL), op2(maker, OP_COS, b, NULL));
    case 6:
        return op2(maker, OP_ATAN,
                   op2(maker, OP_SUB, op2(maker, OP_MUL, a, number(maker, -1, 1)), b), NULL);
    case 7:
        return ir_op(maker->graph, OP_SELECT,
                     op2(maker, OP_LESS, number(maker, -2, 2), maker->pool[0]), a, b);
    case 8: return op2(maker, OP_SUB, a, ir_uniform(maker->graph, UNIFORM_TIME, 1, "time"));
    case 9:
        return op2(
            maker, OP_DIV,
            op2(maker, OP_LENGTH, ir_vector(maker->graph, (const Node *[]){a, b, c}, 3), NULL),
            number(maker, 1.5, 2));
    case 10: return any_call(maker, depth);
    default: return any_loop(maker, depth);
    }
}

static const Function *any_function(Graph *graph, uint64_t seed) {
    Maker maker = {graph, seed};
    const Node *point = ir_variable(graph, 3, false, "p");
    for (int i = 0; i < POOL_SIZE; i++) maker.pool[i] = ir_lane(graph, point, i % 3);
    for (int i = 0; i < 5 * (int)seed; i++) {
        const Node *value = any_value(&maker, 0);
        maker.pool[3 + seeded_below(&maker.seed, POOL_SIZE - 3)] = value;
    }
    const Node *result = maker.pool[0];
    for (int i = 3; i < POOL_SIZE; i++)
        result = op2(&maker, i % 4 ? OP_MIN : OP_ADD, result, maker.pool[i]);
    return ir_close(graph, "f", CAPTURE_NOTHING, &point, 1, &result, 1).function;
}

static void check_values(Rig *rig, uint64_t *seed, int count) {
    rig_fill(rig, seed, &(Box){{-2, -2, -2}, {2, 2, 2}});
    rig->engine->run(rig->tape, rig->slots, NULL, count);
    for (int lane = 0; lane < count; lane += 3)
        if (!is_close(rig->slots[RIG_RESULT].lanes[lane], rig_plain_value(rig, lane), 2e-5))
            fail_msg("%s gives %.9g, not %.9g", rig->engine->name,
                     rig->slots[RIG_RESULT].lanes[lane], rig_plain_value(rig, lane));
}

// Returns how many steps the shortening saved.
static int check_shortened(Rig *rig, uint64_t *seed, const Box boxes[MAX_LANES]) {
    int saved = 0;
    for (int i = 0; i < MAX_LANES; i++) {
        const Tape *tape = pruner_shorten(&rig->pruner, i, rig->arena);
        saved += rig->tape->length - tape->length;
        rig_fill(rig, seed, &boxes[i]);
        rig->engine->run(tape, rig->slots, NULL, BATCH_SIZE);
        Slot found = rig->slots[RIG_RESULT];
        rig->engine->run(rig->tape, rig->slots, NULL, BATCH_SIZE);
        for (int lane = 0; lane < BATCH_SIZE; lane++)
            assert_true(is_close(found.lanes[lane], rig->slots[RIG_RESULT].lanes[lane], 1e-6));
    }
    return saved;
}

static void test_engines_agree_with_the_plain_evaluator(void **state) {
    (void)state;
    int saved = 0;
    for (uint64_t formula = 1; formula <= FORMULAS; formula++) {
        Arena *arena = arena_new();
        const Function *function = any_function(graph_new(arena), formula);
        // With the formula's own seed, points would land exactly on its thresholds.
        uint64_t seed = ~formula;
        for (int i = 0; engine_at(i / 2); i++) {
            Rig rig = rig_new(function, engine_at(i / 2), i % 2);
            check_values(&rig, &seed, 1 + seeded_below(&seed, BATCH_SIZE));
            Box boxes[MAX_LANES];
            for (int k = 0; k < MAX_LANES; k++) boxes[k] = seeded_box(&seed, 2, 0.3);
            if (i % 2 == 0) {
                rig_check_ranges(&rig, &seed, boxes, 2e-5, "a formula");
                saved += check_shortened(&rig, &seed, boxes);
            }
            rig_free(&rig);
        }
        arena_free(arena);
    }
    assert_true(saved > 10 * FORMULAS * MAX_LANES);
}

// Terms that share a few values, folded in from either side by every kind of joint.
static const Function *any_fold(Graph *graph, uint64_t seed) {
    static const Op JOINTS[] = {OP_BLEND, OP_BLEND, OP_BLEND, OP_MIN, OP_MIN, OP_MAX};
    Maker maker = {graph, seed};
    const Node *point = ir_variable(graph, 3, false, "p"), *result = NULL, *term = NULL;
    for (int i = 0; i < 60; i++) {
        const Node *centre[] = {number(&maker, -2, 2), number(&maker, -2, 2),
                                number(&maker, -2, 2)};
        const Node *away = op2(&maker, OP_SUB, point, ir_vector(graph, centre, 3));
        if (i % 7 != 3)
            term = op2(&maker, OP_SUB, op2(&maker, OP_LENGTH, away, NULL), number(&maker, 0, 1));
        Op op = JOINTS[seeded_below(&maker.seed, COUNT_OF(JOINTS))];
        const Node *pair[] = {result, op == OP_MAX ? op2(&maker, OP_NEG, term, NULL) : term};
        int first = seeded_below(&maker.seed, 2);
        const Node *width = op == OP_BLEND ? number(&maker, 0, 0.3) : NULL;
        result = i == 0 ? term : ir_op(graph, op, pair[first], pair[!first], width);
    }
    return ir_close(graph, "f", CAPTURE_NOTHING, &point, 1, &result, 1).function;
}

static void test_machine_code_in_pieces_gives_the_same_numbers(void **state) {
    (void)state;
    for (uint64_t formula = 1; formula <= 8; formula++) {
        Arena *arena = arena_new();
        const Function *function = any_fold(graph_new(arena), formula);
        uint64_t seed = ~formula;
        for (int i = 0; engine_at(i) && engine_at(i)->target; i++) {
            Rig rig = rig_new(function, engine_at(i), true);
            assert_non_null(rig.tape->compiled->in_pieces);
            check_values(&rig, &seed, BATCH_SIZE);
            Box boxes[MAX_LANES];
            for (int k = 0; k < MAX_LANES; k++) boxes[k] = seeded_box(&seed, 2, 0.5);
            rig_check_ranges(&rig, &seed, boxes, 2e-5, "a fold");
            check_shortened(&rig, &seed, boxes);
            assert_true(2 * pruner_shorten(&rig.pruner, 0, arena)->length <
                        rig.tape->compiled->in_pieces->length);
            rig_free(&rig);
        }
        arena_free(arena);
    }
}

static int chart_at(const Atlas *atlas, const float point[3]) {
    Cube cube = atlas->cube;
    int cell = ATLAS_ROOT;
    while (atlas->children.items[cell]) {
        cell = atlas->children.items[cell];
        cube.side /= 2;
        for (int axis = 0; axis < 3; axis++) {
            if (point[axis] < cube.low[axis] + cube.side) continue;
            cube.low[axis] += cube.side;
            cell += 1 << axis;
        }
    }
    return atlas->best.items[cell];
}

// Returns how many of the points had a chart of their own.
static int check_atlas(Rig *rig, uint64_t *seed) {
    enum { POINTS = 40, VISITS = 12 };
    Nursery nursery = {rig->engine, &rig->pruner, arena_child(rig->arena)};
    Atlas *atlas = atlas_new(&nursery, rig->tape, (Cube){{-2, -2, -2}, 4}, RIG_UNIFORMS);
    Slot *slots = ARENA_ARRAY(rig->arena, Slot, atlas_slot_count(rig->tape));
    int charted = 0;
    for (int i = 0; i < POINTS; i++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++) point[axis] = (float)seeded_between(seed, -2, 2);
        for (int visit = 0; visit < VISITS; visit++) atlas_note(atlas, point, 1e6F, RIG_UNIFORMS);
        for (int axis = 0; axis < 3; axis++)
            slots[axis].lanes[0] = rig->slots[axis].lanes[0] = point[axis];
        rig->engine->run(atlas->charts.items[chart_at(atlas, point)].tape, slots, NULL, 1);
        rig->engine->run(rig->tape, rig->slots, NULL, 1);
        assert_true(slots[RIG_RESULT].lanes[0] == rig->slots[RIG_RESULT].lanes[0]);
        charted += chart_at(atlas, point) > 0;
    }
    atlas_free(atlas);
    assert_int_equal(nursery.size, 0);
    return charted;
}

static void test_an_atlas_gives_the_very_same_numbers(void **state) {
    (void)state;
    int charted = 0, rigs = 0;
    for (uint64_t formula = FORMULAS / 2; formula <= FORMULAS; formula++) {
        Arena *arena = arena_new();
        const Function *function =
            (formula % 4 ? any_function : any_fold)(graph_new(arena), formula);
        uint64_t seed = ~formula;
        for (int i = 0; engine_at(i); i++, rigs++) {
            Rig rig = rig_new(function, engine_at(i), true);
            charted += check_atlas(&rig, &seed);
            rig_free(&rig);
        }
        arena_free(arena);
    }
    assert_true(charted > 10 * rigs);
}

static void test_a_loop_counts_as_arithmetic_says(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Maker maker = {graph_new(arena)};
    const Node *point = ir_variable(maker.graph, 3, false, "p"),
               *x = ir_lane(maker.graph, point, 0);
    const Node *inputs[] = {ir_variable(maker.graph, 1, false, "i"),
                            ir_variable(maker.graph, 1, false, "sum")};
    const Node *results[] = {op2(&maker, OP_LESS, inputs[0], x),
                             op2(&maker, OP_ADD, inputs[1], inputs[0])};
    const Node *start[] = {ir_boolean(maker.graph, true), ir_number(maker.graph, 0)};
    Closure body = ir_close(maker.graph, "body", CAPTURE_OLDER, inputs, 2, results, 2);
    const Node *sum = ir_result(maker.graph, ir_loop(maker.graph, body, 100, start), 1);
    Rig rig = rig_new(ir_close(maker.graph, "f", CAPTURE_NOTHING, &point, 1, &sum, 1).function,
                      engine_at(0), true);
    for (int lane = 0; lane < BATCH_SIZE; lane++) rig.slots[0].lanes[lane] = (float)lane;
    rig.engine->run(rig.tape, rig.slots, NULL, BATCH_SIZE);
    for (int lane = 0; lane < BATCH_SIZE; lane++) {
        int last = lane < 99 ? lane : 99;
        assert_int_equal((int)rig.slots[RIG_RESULT].lanes[lane], last * (last + 1) / 2);
    }
    rig_free(&rig);
    arena_free(arena);
}

static void test_code_traced_with_other_numbers_is_one_function(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Maker maker = {graph_new(arena), 1};
    Closure spheres[2];
    for (int i = 0; i < 2; i++) {
        const Node *point = ir_variable(maker.graph, 3, false, "p");
        const Node *distance =
            op2(&maker, OP_SUB, op2(&maker, OP_LENGTH, point, NULL), number(&maker, 1, 2));
        spheres[i] = ir_close(maker.graph, "sphere", CAPTURE_OPERANDS, &point, 1, &distance, 1);
        assert_int_equal(spheres[i].captured_count, 1);
    }
    assert_ptr_equal(spheres[0].function, spheres[1].function);
    assert_true(spheres[0].captured[0]->values[0] != spheres[1].captured[0]->values[0]);
    arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_engines_agree_with_the_plain_evaluator),
        cmocka_unit_test(test_machine_code_in_pieces_gives_the_same_numbers),
        cmocka_unit_test(test_an_atlas_gives_the_very_same_numbers),
        cmocka_unit_test(test_a_loop_counts_as_arithmetic_says),
        cmocka_unit_test(test_code_traced_with_other_numbers_is_one_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
