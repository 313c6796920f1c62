// Each operation's programs, tapes, machine code and intervals, against the table's own value, and
// the table against the C library and the definitions in op.h.
#include <float.h>

#include "harness/rig.h"

static double value_of(Op op, double a, double b, double c) {
    return op_table[op].value(a, b, c);
}

static bool takes_boolean(Op op, int argument) {
    return op == OP_NOT || op == OP_AND || op == OP_OR || (op == OP_SELECT && argument == 0);
}

// The operation on a point's coordinates. A boolean is whether one is positive, and comes out as 0
// or 1.
static const Function *function_of(Graph *graph, Op op) {
    const Node *point = ir_variable(graph, 3, false, "p"), *args[3] = {0};
    const Node *zero = ir_number(graph, 0);
    for (int i = 0; i < op_table[op].arity; i++) {
        args[i] = ir_lane(graph, point, i);
        if (takes_boolean(op, i)) args[i] = ir_op(graph, OP_LESS, zero, args[i], NULL);
    }
    const Node *result = ir_op(graph, op, args[0], args[1], args[2]);
    if (result->is_boolean) result = ir_op(graph, OP_SELECT, result, ir_number(graph, 1), zero);
    return ir_close(graph, "f", CAPTURE_NOTHING, &point, 1, &result, 1).function;
}

static double expected_value(Op op, const double point[3]) {
    double args[3];
    for (int i = 0; i < 3; i++) args[i] = takes_boolean(op, i) ? point[i] > 0 : point[i];
    return value_of(op, args[0], args[1], args[2]);
}

// A quarter of the lanes get whole numbers and halves, where the edge cases lie.
static void check_values(Rig *rig, uint64_t *seed, Op op) {
    rig_fill(rig, seed, &(Box){{-4, -4, -4}, {4, 4, 4}});
    for (int axis = 0; axis < 3; axis++)
        for (int lane = 0; lane < BATCH_SIZE; lane += 4)
            rig->slots[axis].lanes[lane] = (float)(seeded_below(seed, 9) - 4) / 2;
    rig->engine->run(rig->tape, rig->slots, NULL, BATCH_SIZE);
    for (int lane = 0; lane < BATCH_SIZE; lane++) {
        double point[3];
        rig_point(rig, lane, point);
        double expected = expected_value(op, point), found = rig->slots[RIG_RESULT].lanes[lane];
        if (!isfinite(expected)) continue;
        // A tangent magnifies its cosine's error by its own size.
        double tolerance = 3e-6 * (op == OP_TAN ? fmax(1, fabs(expected)) : 1);
        if (!is_close(rig_plain_value(rig, lane), expected, 1e-12) ||
            !is_close(found, expected, tolerance))
            fail_msg("%s(%.9g, %.9g, %.9g) on %s: %.9g and %.9g, not %.9g", op_table[op].name,
                     point[0], point[1], point[2], rig->engine->name, found,
                     rig_plain_value(rig, lane), expected);
    }
}

static void test_every_form_of_every_operation(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Graph *graph = graph_new(arena);
    uint64_t seed = 1;
    for (Op op = 0; op_is_elementwise(op); op++)
        for (int i = 0; engine_at(i / 2); i++) {
            Rig rig = rig_new(function_of(graph, op), engine_at(i / 2), i % 2);
            for (int round = 0; round < 4; round++) check_values(&rig, &seed, op);
            Box boxes[MAX_LANES];
            for (int k = 0; k < MAX_LANES; k++) boxes[k] = seeded_box(&seed, 3, k % 2 ? 3 : 0.2);
            rig_check_ranges(&rig, &seed, boxes, 1e-5, op_table[op].name);
            rig_free(&rig);
        }
    arena_free(arena);
}

static void test_waves_and_powers_hold_far_from_zero(void **state) {
    (void)state;
    static const struct {
        Op op;
        float low, high;
    } CASES[] = {{OP_SIN, -1e4F, 1e4F},
                 {OP_COS, -1e4F, 1e4F},
                 {OP_EXP2, -120, 120},
                 {OP_LOG2, 0, 1e30F},
                 {OP_LOG2, 0, 1e-30F}};
    Arena *arena = arena_new();
    uint64_t seed = 2;
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        Rig rig = rig_new(function_of(graph_new(arena), CASES[i].op), engine_at(0), true);
        rig_fill(&rig, &seed, &(Box){{CASES[i].low}, {CASES[i].high}});
        rig.engine->run(rig.tape, rig.slots, NULL, BATCH_SIZE);
        for (int lane = 0; lane < BATCH_SIZE; lane++)
            assert_true(
                is_close(rig.slots[RIG_RESULT].lanes[lane], rig_plain_value(&rig, lane), 1e-6));
        rig_free(&rig);
    }
    arena_free(arena);
}

static float edge_value(int index) {
    static const float EDGES[] = {0,   1e-42F, FLT_MIN, 0.75F,   127.75F,
                                  200, 1e10F,  FLT_MAX, INFINITY};
    return (index % 2 ? -1.0F : 1.0F) * EDGES[index / 2 % COUNT_OF(EDGES)];
}

enum { EDGE_COUNT = 18 };

// Every triple of edge values, one batch for each value of the last two.
static void run_edges(Rig *rig, int batch) {
    for (int lane = 0; lane < EDGE_COUNT; lane++) {
        rig->slots[0].lanes[lane] = edge_value(lane);
        rig->slots[1].lanes[lane] = edge_value(batch);
        rig->slots[2].lanes[lane] = edge_value(batch / EDGE_COUNT);
    }
    rig->engine->run(rig->tape, rig->slots, NULL, EDGE_COUNT);
}

static void check_edges(Rig *reference, Rig *rig, Op op) {
    int arity = op_table[op].arity;
    for (int batch = 0; batch < (int)pow(EDGE_COUNT, arity - 1); batch++) {
        run_edges(reference, batch);
        run_edges(rig, batch);
        for (int lane = 0; lane < EDGE_COUNT; lane++) {
            float found = rig->slots[RIG_RESULT].lanes[lane];
            float expected = reference->slots[RIG_RESULT].lanes[lane];
            if (isnan(found) && isnan(expected)) continue;
            if (isinf(expected) ? found != expected : !is_close(found, expected, 1e-3))
                fail_msg("%s(%g, %g, %g) on %s: %g, not %g", op_table[op].name, edge_value(lane),
                         edge_value(batch), edge_value(batch / EDGE_COUNT), rig->engine->name,
                         found, expected);
        }
    }
}

// The reference is the interpreter of the narrowest engine, whose functions are SLEEF's. Where a
// compound operation multiplies and adds, a product that overflows is only lost if it is not fused.
static void test_engines_agree_at_the_edges_of_arithmetic(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Graph *graph = graph_new(arena);
    int engines = 0;
    while (engine_at(engines)) engines++;
    for (Op op = 0; op_is_elementwise(op); op++) {
        bool may_fuse = op == OP_MOD || op == OP_MIX;
        Rig reference =
            rig_new(function_of(graph, op), engine_at(may_fuse ? 0 : engines - 1), false);
        for (int i = 0; i < 2 * (may_fuse ? engines - 1 : engines); i++) {
            Rig rig = rig_new(function_of(graph, op), engine_at(i / 2), i % 2);
            check_edges(&reference, &rig, op);
            rig_free(&rig);
        }
        rig_free(&reference);
    }
    arena_free(arena);
}

static void test_undefined_cases_have_their_definitions(void **state) {
    (void)state;
    assert_true(value_of(OP_SQRT, -4, 0, 0) == 0);
    assert_true(value_of(OP_POW, -2, 3, 0) == -8);
    assert_true(value_of(OP_POW, -2, 2, 0) == 4);
    assert_true(value_of(OP_POW, 0, 0, 0) == 1);
    assert_true(value_of(OP_ATAN2, 0, -0.0, 0) == 0);
    assert_true(value_of(OP_ASIN, 2, 0, 0) == M_PI / 2);
    assert_true(value_of(OP_MOD, -7, 3, 0) == 2);
    assert_true(value_of(OP_ROUND, 2.5, 0, 0) == 2);
    assert_true(value_of(OP_SMOOTHSTEP, 1, 1, 1) == 1);
    assert_true(value_of(OP_BLEND, 1, 1, 2) == 0.5);
    assert_true(value_of(OP_BLEND, 1, 3, 0) == 1);
}

static void test_hashes_of_whole_numbers_spread_evenly(void **state) {
    (void)state;
    int bins[10] = {0};
    for (int x = -50; x < 50; x++)
        for (int y = -50; y < 50; y++)
            bins[(int)(10 * value_of(OP_HASH, x, value_of(OP_HASH, y, 0, 0), 0))]++;
    for (int i = 0; i < COUNT_OF(bins); i++) assert_in_range(bins[i], 900, 1100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_of_every_operation),
        cmocka_unit_test(test_waves_and_powers_hold_far_from_zero),
        cmocka_unit_test(test_engines_agree_at_the_edges_of_arithmetic),
        cmocka_unit_test(test_undefined_cases_have_their_definitions),
        cmocka_unit_test(test_hashes_of_whole_numbers_spread_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
