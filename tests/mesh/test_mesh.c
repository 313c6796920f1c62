// The test of two triangles, whose rare cases no scene is sure to reach.
#include "harness/unit.h"

#include "mesh/geometry/triangles.h"

// The first triangle is always (0, 0, 0), (4, 0, 0), (0, 4, 0), as vertices 0 to 2.
static bool crosses(const Vec others[3], const int second[3]) {
    Vertex vertices[6] = {{{0, 0, 0}}, {{4, 0, 0}}, {{0, 4, 0}},
                          {others[0]}, {others[1]}, {others[2]}};
    int corners[6] = {0, 1, 2, second[0], second[1], second[2]};
    Patch patch = {.vertices = vertices, .corners = corners, .vertex_count = 6, .corner_count = 6};
    assert_int_equal(triangles_cross(&patch, 0, 3), triangles_cross(&patch, 3, 0));
    return triangles_cross(&patch, 0, 3);
}

static void triangles_with_no_common_vertex(void **state) {
    (void)state;
    static const int own[3] = {3, 4, 5};
    assert_true(crosses((Vec[]){{1, 1, -1}, {1, 1, 1}, {9, 9, 1}}, own));
    assert_true(crosses((Vec[]){{1, 1, 0}, {1, 1, 1}, {2, 1, 1}}, own));
    assert_true(crosses((Vec[]){{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}, own));
    assert_false(crosses((Vec[]){{1, 1, 1e-6F}, {2, 1, 1}, {1, 2, 1}}, own));
    assert_false(crosses((Vec[]){{3, 3, -1}, {3, 3, 1}, {1, 1, 3}}, own));
    assert_false(crosses((Vec[]){{5, 0, 0}, {6, 0, 0}, {5, 1, 0}}, own));
}

static void neighbours_cross_only_if_they_overlap(void **state) {
    (void)state;
    static const int at_vertex[3] = {0, 3, 4}, at_edge[3] = {1, 0, 3};
    assert_true(crosses((Vec[]){{1, 1, -1}, {1, 1, 1}, {0}}, at_vertex));
    assert_true(crosses((Vec[]){{2, 1, 0}, {1, 2, 0}, {0}}, at_vertex));
    assert_false(crosses((Vec[]){{-1, 0, 0}, {0, -1, 0}, {0}}, at_vertex));
    assert_false(crosses((Vec[]){{2, 1, 1}, {1, 2, 1}, {0}}, at_vertex));
    assert_true(crosses((Vec[]){{1, 1, 0}, {0}, {0}}, at_edge));
    assert_false(crosses((Vec[]){{1, 1, 0.01F}, {0}, {0}}, at_edge));
    assert_false(crosses((Vec[]){{1, -1, 0}, {0}, {0}}, at_edge));
}

static void a_triangle_with_no_area_crosses_itself(void **state) {
    (void)state;
    Vertex vertices[4] = {{{0, 0, 0}}, {{1, 2, 3}}, {{2, 4, 6}}, {{2, 4, 7}}};
    Patch patch = {.vertices = vertices, .corners = (int[]){0, 1, 2, 0, 1, 3}};
    assert_true(triangles_cross(&patch, 0, 0));
    assert_false(triangles_cross(&patch, 3, 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_with_no_common_vertex),
        cmocka_unit_test(neighbours_cross_only_if_they_overlap),
        cmocka_unit_test(a_triangle_with_no_area_crosses_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
