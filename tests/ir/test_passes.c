// Each pass against the formula that it came from, on seeded trees of every operation.
#include "harness/rig.h"
#include "ir/passes/passes.h"

enum { FORMULAS = 1500, DEPTH = 3, POINTS = 16, SAMPLES = 12 };

typedef struct {
    Arena *arena;
    Graph *graph;
    uint64_t seed;
    int number;
    const Node *point;
    PassInput input;
    const Program *formula;
} Case;

static const Node *apply(const Case *c, Op op, const Node *a, const Node *b) {
    return ir_op(c->graph, op, a, b, NULL);
}

static const Node *any_number(Case *c, double low, double high) {
    return ir_number(c->graph, (float)seeded_between(&c->seed, low, high));
}

static const Node *any_formula(Case *c, int depth) {
    static const Op ops[] = {OP_NEG,  OP_ABS,  OP_FLOOR,  OP_ROUND,  OP_SQUARE, OP_SQRT,  OP_EXP,
                             OP_LOG,  OP_SIN,  OP_COS,    OP_TAN,    OP_ASIN,   OP_ADD,   OP_SUB,
                             OP_MUL,  OP_DIV,  OP_MIN,    OP_MAX,    OP_ATAN2,  OP_BLEND, OP_FRACT,
                             OP_SIGN, OP_TANH, OP_SELECT, OP_LENGTH, OP_MIX};
    if (depth == 0) {
        const Node *lane = ir_lane(c->graph, c->point, seeded_below(&c->seed, 3));
        lane = apply(c, OP_MUL, lane, any_number(c, -2, 2));
        return apply(c, OP_ADD, lane, any_number(c, -1, 1));
    }
    Op op = ops[seeded_below(&c->seed, COUNT_OF(ops))];
    const Node *args[3] = {0};
    for (int k = 0; k < (op == OP_LENGTH ? 2 : op_table[op].arity); k++)
        args[k] = any_formula(c, k > 0 ? seeded_below(&c->seed, depth) : depth - 1);
    if (op == OP_SELECT) args[0] = apply(c, OP_LESS, args[0], any_number(c, -1, 1));
    if (op == OP_BLEND) args[2] = apply(c, OP_ABS, args[2], NULL);
    const Node *node = op == OP_LENGTH ? apply(c, op, ir_vector(c->graph, args, 2), NULL)
                                       : ir_op(c->graph, op, args[0], args[1], args[2]);
    return apply(c, OP_ADD, node, any_number(c, -0.5, 0.5));
}

static const Function *closed(const Case *c, const Node *const *results, int count) {
    return ir_close(c->graph, "f", CAPTURE_NOTHING, &c->point, 1, results, count).function;
}

static const Program *program_of(const Case *c, const Node *const *results, int count) {
    return program_new(c->arena, closed(c, results, count), PROGRAM_ALL_RESULTS);
}

static void run(const Case *c, const Program *program, const double point[3], double *results) {
    ArenaMark mark = arena_mark(c->arena);
    program_run(program, NULL, point, ARENA_ARRAY(c->arena, double, program->length), results);
    arena_rewind(c->arena, mark);
}

static double value_at(const Case *c, const double point[3], const double way[3], double share) {
    double value = 0, place[3];
    for (int i = 0; i < 3; i++) place[i] = point[i] + share * way[i];
    run(c, c->formula, place, &value);
    return value;
}

static void any_vector(Case *c, double vector[3], double low, double high) {
    for (int i = 0; i < 3; i++) vector[i] = (float)seeded_between(&c->seed, low, high);
}

// `check` gives how many claims it could test, so that a pass which claims nothing fails.
static void for_each_formula(int (*check)(Case *c), double least_share) {
    int tested = 0;
    for (int i = 0; i < FORMULAS; i++) {
        Case c = {.arena = arena_new(), .seed = 77 * (uint64_t)i, .number = i};
        c.graph = graph_new(c.arena);
        c.point = ir_variable(c.graph, 3, false, "p");
        const Node *formula = any_formula(&c, DEPTH);
        c.input = (PassInput){closed(&c, &formula, 1), 0, &c.point};
        c.formula = program_of(&c, &formula, 1);
        tested += check(&c);
        arena_free(c.arena);
    }
    assert_true(tested > least_share * FORMULAS * POINTS);
}

// Where differences at two spacings agree, the formula is smooth enough to compare.
static int check_gradient(Case *c) {
    const Node *gradient = pass_gradient(c->graph, c->input).gradient;
    const Program *program = program_of(c, &gradient, 1);
    int tested = 0;
    for (int i = 0; i < POINTS; i++) {
        double point[3], way[3], found[3], spacing = 1e-7;
        any_vector(c, point, -2, 2);
        any_vector(c, way, -1, 1);
        double here = value_at(c, point, way, 0);
        double ahead = (value_at(c, point, way, spacing) - here) / spacing;
        double behind = (here - value_at(c, point, way, -2 * spacing)) / (2 * spacing);
        if (!(fabs(here) < 100 && fabs(ahead) < 100 && isfinite(behind) &&
              is_close(ahead, behind, 1e-5)))
            continue;
        run(c, program, point, found);
        double slope = found[0] * way[0] + found[1] * way[1] + found[2] * way[2];
        if (!is_close(slope, ahead, 1e-3))
            fail_msg("formula %d has a slope of %g, not %g", c->number, ahead, slope);
        tested++;
    }
    return tested;
}

static int check_range(Case *c) {
    double way[3];
    any_vector(c, way, 0, pow(10, seeded_between(&c->seed, -2, 1)));
    const Node *ends[2];
    pass_range(c->graph, c->input,
               apply(c, OP_ADD, c->point, ir_constant(c->graph, way, 3, true, NULL)), ends);
    const Program *program = program_of(c, ends, 2);
    int tested = 0;
    for (int i = 0; i < POINTS; i++) {
        double point[3], range[2];
        any_vector(c, point, -2, 2);
        run(c, program, point, range);
        for (int k = 0; k < SAMPLES; k++) {
            double inside[3];
            for (int j = 0; j < 3; j++) inside[j] = seeded_between(&c->seed, 0, way[j]);
            double value = value_at(c, point, inside, 1);
            if (fabs(value) < 1e6 && !holds((Interval){range[0], range[1]}, value, 1e-9))
                fail_msg("formula %d: %g is outside [%g, %g]", c->number, value, range[0],
                         range[1]);
        }
        tested += range[1] - range[0] < 100;
    }
    return tested;
}

// This runs in floats, as rays do, since overflow and rounding are what break a proof.
static int check_proof(Case *c, bool is_cone) {
    double way[3], length = pow(10, seeded_between(&c->seed, -2, 3));
    any_vector(c, way, -length, length);
    double widths[2][3] = {0};
    const Node *nodes[2];
    for (int e = 0; e < 2 && is_cone; e++) {
        any_vector(c, widths[e], 0, pow(10, seeded_between(&c->seed, -3, -0.5)));
        nodes[e] = ir_constant(c->graph, widths[e], 3, true, NULL);
    }
    Segment segment = pass_segment(c->graph, c->input, ir_constant(c->graph, way, 3, true, NULL),
                                   is_cone ? nodes : NULL);
    Rig rig = rig_new(closed(c, &segment.share, 1), engine_at(0), false);
    rig_fill(&rig, &c->seed, &(Box){{-2, -2, -2}, {2, 2, 2}});
    rig.engine->run(rig.tape, rig.slots, NULL, POINTS);
    int tested = 0;
    for (int i = 0; i < POINTS; i++) {
        double point[3], share = fmin(rig.slots[RIG_RESULT].lanes[i], 1);
        rig_point(&rig, i, point);
        double start = value_at(c, point, way, 0);
        if (!(share * length > 1e-4 && fabs(start) > 1e-3)) continue;
        for (int k = 1; k <= SAMPLES; k++) {
            double along = 0.99 * share * k / SAMPLES, aside[3];
            for (int j = 0; j < 3; j++) {
                double width = widths[0][j] + along * (widths[1][j] - widths[0][j]);
                aside[j] = point[j] + (seeded_below(&c->seed, 2) ? width : -width);
            }
            double value = value_at(c, aside, way, along);
            if (copysign(1, start) * value < -1e-3)
                fail_msg("formula %d goes from %g to %g within a share of %g", c->number, start,
                         value, share);
        }
        tested++;
    }
    rig_free(&rig);
    return tested;
}

static int check_segment(Case *c) {
    return check_proof(c, false);
}

static int check_cone(Case *c) {
    return check_proof(c, true);
}

static void test_gradients_agree_with_differences(void **state) {
    (void)state;
    for_each_formula(check_gradient, 0.9);
}

static void test_ranges_hold_their_values(void **state) {
    (void)state;
    for_each_formula(check_range, 0.7);
}

static void test_the_sign_holds_along_a_proved_segment(void **state) {
    (void)state;
    for_each_formula(check_segment, 0.5);
}

static void test_the_sign_holds_within_a_proved_cone(void **state) {
    (void)state;
    for_each_formula(check_cone, 0.4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gradients_agree_with_differences),
        cmocka_unit_test(test_ranges_hold_their_values),
        cmocka_unit_test(test_the_sign_holds_along_a_proved_segment),
        cmocka_unit_test(test_the_sign_holds_within_a_proved_cone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
