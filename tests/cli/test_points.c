// The quick reading and printing of numbers for `--probe`, against the C library.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/tasks/points.h"
#include "harness/unit.h"

enum { TRIALS = 200000 };

static double any_size(unsigned short seed[3]) {
    return (2 * erand48(seed) - 1) * pow(10, 24 * erand48(seed) - 12);
}

static void assert_prints_as_printf(float value) {
    char text[DISTANCE_MAX_BYTES + 1], expected[64];
    *distance_print(text, value) = 0;
    snprintf(expected, sizeof expected, "%.7g\n", value);
    assert_string_equal(text, expected);
}

static void prints_as_printf_does(void **state) {
    (void)state;
    unsigned short seed[3] = {1};
    for (int i = 0; i < TRIALS; i++) assert_prints_as_printf((float)any_size(seed));
    for (int power = -37; power <= 38; power++) {
        float ten = powf(10, (float)power);
        assert_prints_as_printf(nextafterf(ten, 0));
        assert_prints_as_printf(-ten);
        assert_prints_as_printf(nextafterf(ten, INFINITY));
    }
    assert_prints_as_printf(0);
    assert_prints_as_printf(-INFINITY);
}

static void reads_as_strtod_does(void **state) {
    (void)state;
    unsigned short seed[3] = {2};
    for (int i = 0; i < TRIALS; i++) {
        char line[256], *at = line;
        int size = snprintf(line, sizeof line, "%.17g %.*f %g\n", any_size(seed), i % 24,
                            any_size(seed), any_size(seed));
        float point[3];
        int count;
        assert_null(point_parse(line, line + size - 1, point, &count));
        assert_int_equal(count, 3);
        for (int k = 0; k < 3; k++) assert_true(point[k] == (float)strtod(at, &at));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_as_printf_does),
        cmocka_unit_test(reads_as_strtod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
