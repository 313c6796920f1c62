// How fine a moving picture is drawn, for scenes of known cost.
#include "harness/unit.h"
#include "preview/draw/pace.h"

static const double pixels = 960 * 540;

// Draws one draft of a scene whose full picture takes this long, and returns its steps.
static int draft(Pace *pace, double full_seconds) {
    int steps = pace_choose_steps(pace, pixels);
    double share = (double)steps * steps / (PACE_STEPS * PACE_STEPS);
    pace_record(pace, share * full_seconds, share * pixels);
    return steps;
}

static int settled_steps(Pace *pace, double full_seconds) {
    for (int i = 0; i < 30; i++) draft(pace, full_seconds);
    return draft(pace, full_seconds);
}

static void follows_the_cost_both_ways(void **state) {
    (void)state;
    Pace pace = {0};
    assert_int_equal(settled_steps(&pace, 0.01), PACE_STEPS);
    assert_int_equal(settled_steps(&pace, 0.09), PACE_STEPS / 2);
    assert_int_equal(settled_steps(&pace, 1), PACE_STEPS / 4);
    assert_int_equal(settled_steps(&pace, 1000), 1);
    assert_int_equal(settled_steps(&pace, 1e-9), PACE_STEPS);
}

static void holds_still_when_the_cost_jitters(void **state) {
    (void)state;
    for (int milliseconds = 20; milliseconds < 400; milliseconds++) {
        Pace pace = {0};
        int steps = 0;
        for (int i = 0; i < 60; i++) {
            int next = draft(&pace, milliseconds * (i % 2 ? 1.1e-3 : 0.9e-3));
            if (i > 30) assert_int_equal(next, steps);
            steps = next;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_cost_both_ways),
        cmocka_unit_test(holds_still_when_the_cost_jitters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
