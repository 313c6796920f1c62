// How fine a moving picture is drawn, for scenes of known cost.
#include "harness/unit.h"
#include "preview/draw/resolution.h"

static const double pixels = 960 * 540;

// Draws one coarse picture of a scene whose full picture takes this long, and returns its steps.
static int draw_coarse(Resolution *resolution, double full_seconds) {
    int steps = resolution_choose_steps(resolution, pixels);
    double share = (double)steps * steps / (RESOLUTION_STEPS * RESOLUTION_STEPS);
    resolution_record(resolution, share * full_seconds, share * pixels);
    return steps;
}

static int settled_steps(Resolution *resolution, double full_seconds) {
    for (int i = 0; i < 30; i++) draw_coarse(resolution, full_seconds);
    return draw_coarse(resolution, full_seconds);
}

static void follows_the_cost_both_ways(void **state) {
    (void)state;
    Resolution resolution = {0};
    assert_int_equal(settled_steps(&resolution, 0.01), RESOLUTION_STEPS);
    assert_int_equal(settled_steps(&resolution, 0.09), RESOLUTION_STEPS / 2);
    assert_int_equal(settled_steps(&resolution, 1), RESOLUTION_STEPS / 4);
    assert_int_equal(settled_steps(&resolution, 1000), 1);
    assert_int_equal(settled_steps(&resolution, 1e-9), RESOLUTION_STEPS);
}

static void holds_still_when_the_cost_jitters(void **state) {
    (void)state;
    for (int milliseconds = 20; milliseconds < 400; milliseconds++) {
        Resolution resolution = {0};
        int steps = 0;
        for (int i = 0; i < 60; i++) {
            int next = draw_coarse(&resolution, milliseconds * (i % 2 ? 1.1e-3 : 0.9e-3));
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
