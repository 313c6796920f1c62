// The two parts of the mesher whose rare cases no scene is sure to reach: the table of cell cases,
// and the mending of vertices that coincide or line up.
#include "harness/unit.h"

#include "mesh/contour/loops.h"
#include "mesh/simplify/quantize.h"

enum { EDGE_SLOTS = 24 };

static bool is_crossed(int inside, int edge) {
    int low = edge / 3, high = low | 1 << edge % 3;
    return low != high && (inside >> low & 1) != (inside >> high & 1);
}

static void every_crossed_edge_is_in_one_loop(void **state) {
    (void)state;
    static CellLoops table[LOOP_CASES];
    loops_tabulate(table);
    for (int inside = 0; inside < LOOP_CASES; inside++) {
        int uses[EDGE_SLOTS] = {0};
        for (const Loop *loop = table[inside].loops;
             loop < table[inside].loops + table[inside].count; loop++)
            for (int i = 0; i < loop->count; i++) uses[loop->edges[i]]++;
        for (int edge = 0; edge < EDGE_SLOTS; edge++)
            assert_int_equal(uses[edge], is_crossed(inside, edge));
    }
}

static bool lies_in_face(int edge, int axis, int side) {
    return edge % 3 != axis && (edge / 3 >> axis & 1) == side;
}

// Adds 1 for each side of a triangle that lies in a face, and takes 1 from the reverse side. Edges
// are renamed to those of the low face, so the sides of two neighbours should cancel.
static void tally_face(const CellLoops *cell, int axis, int side, int tally[][EDGE_SLOTS]) {
    int shift = side * 3 << axis;
    for (const Loop *loop = cell->loops; loop < cell->loops + cell->count; loop++)
        for (int i = 0; i < loop->count; i++) {
            int from = loop->edges[i], to = loop->edges[(i + 1) % loop->count];
            if (!lies_in_face(from, axis, side)) continue;
            if (i >= 2 && i < loop->count - 1)
                assert_false(lies_in_face(loop->edges[0], axis, side));
            if (!lies_in_face(to, axis, side)) continue;
            tally[from - shift][to - shift]++;
            tally[to - shift][from - shift]--;
        }
}

static bool are_neighbours(int low, int high, int axis) {
    for (int corner = 0; corner < 8; corner++)
        if (corner >> axis & 1 && (low >> corner & 1) != (high >> (corner - (1 << axis)) & 1))
            return false;
    return true;
}

static void neighbours_meet_in_opposite_sides_and_no_diagonal(void **state) {
    (void)state;
    static CellLoops table[LOOP_CASES];
    static const int zeros[EDGE_SLOTS][EDGE_SLOTS];
    loops_tabulate(table);
    for (int axis = 0; axis < 3; axis++)
        for (int pair = 0; pair < LOOP_CASES * LOOP_CASES; pair++) {
            int low = pair / LOOP_CASES, high = pair % LOOP_CASES;
            if (!are_neighbours(low, high, axis)) continue;
            int tally[EDGE_SLOTS][EDGE_SLOTS] = {0};
            tally_face(&table[low], axis, 1, tally);
            tally_face(&table[high], axis, 0, tally);
            assert_memory_equal(tally, zeros, sizeof tally);
        }
}

static void assert_quantizes(Vec spacing) {
    int corners[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    Vertex vertices[6] = {0};
    for (int i = 0; i < COUNT_OF(vertices); i++) vertices[i].position = spacing * (float)i;
    Patch octahedron = {.vertices = vertices,
                        .corners = corners,
                        .vertex_count = COUNT_OF(vertices),
                        .corner_count = COUNT_OF(corners)};
    Grid grid = grid_around(&(Box){{-9, -9, -9}, {9, 9, 9}}, 1);
    Arena *arena = arena_new();
    quantize_patch(&octahedron, &grid, arena);
    arena_free(arena);
    for (int i = 0; i < COUNT_OF(vertices); i++) {
        assert_true(vec_length(vertices[i].position - spacing * (float)i) < 0.01);
        for (int j = 0; j < i; j++)
            assert_true(vec_length(vertices[i].position - vertices[j].position) > 0);
    }
    for (int corner = 0; corner < COUNT_OF(corners); corner += 3)
        assert_true(vec_length(patch_normal(&octahedron, corner)) > 0.99);
}

static void vertices_at_one_point_come_apart(void **state) {
    (void)state;
    assert_quantizes((Vec){0});
}

static void triangles_on_one_line_get_an_area(void **state) {
    (void)state;
    assert_quantizes((Vec){1, 1, 1});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_crossed_edge_is_in_one_loop),
        cmocka_unit_test(neighbours_meet_in_opposite_sides_and_no_diagonal),
        cmocka_unit_test(vertices_at_one_point_come_apart),
        cmocka_unit_test(triangles_on_one_line_get_an_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
