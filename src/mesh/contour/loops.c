// The cases of marching cubes (Lorensen and Cline), derived and not listed. On each face a segment
// cuts off every run of corners that are outside. That depends on the face alone, so the two cells
// that share it draw the same segments in opposite directions, and the loops that the segments form
// join into a closed, oriented manifold. Where a face is ambiguous the solid stays connected, which
// keeps thin walls free of holes.
#include "mesh/contour/loops.h"

#include <stdbool.h>
#include <string.h>

enum { EDGE_SLOTS = 24, NO_EDGE = -1 };

static int edge_between(int a, int b) {
    return 3 * (a & b) + __builtin_ctz((unsigned)(a ^ b));
}

// Counter-clockwise as seen from outside the cell, for any `turn` from 0 up.
static int face_corner(int face, int turn) {
    int axis = face / 2, is_high = face % 2;
    int u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
    int corners[4] = {0, is_high ? u : v, u | v, is_high ? v : u};
    return is_high << axis | corners[turn % 4];
}

static void link_face(int inside, int face, int next[EDGE_SLOTS]) {
    for (int turn = 0; turn < 4; turn++) {
        int from = face_corner(face, turn), to = face_corner(face, turn + 1);
        if (!(inside >> from & 1) || inside >> to & 1) continue;
        int back = turn + 2;
        while (!(inside >> face_corner(face, back) & 1)) back++;
        next[edge_between(face_corner(face, back - 1), face_corner(face, back))] =
            edge_between(from, to);
    }
}

static bool share_face(int a, int b) {
    int across_both = 7 & ~(1 << a % 3) & ~(1 << b % 3);
    return (across_both & ~(a / 3 ^ b / 3)) != 0;
}

static bool fans_through_cell(const Loop *loop) {
    for (int i = 2; i < loop->count - 1; i++)
        if (share_face(loop->edges[0], loop->edges[i])) return false;
    return true;
}

static void rotate(Loop *loop) {
    uint8_t first = loop->edges[0];
    memmove(loop->edges, loop->edges + 1, loop->count - 1U);
    loop->edges[loop->count - 1] = first;
}

static Loop take_loop(int next[EDGE_SLOTS], int edge) {
    Loop loop = {0};
    while (next[edge] != NO_EDGE) {
        loop.edges[loop.count++] = (uint8_t)edge;
        int following = next[edge];
        next[edge] = NO_EDGE;
        edge = following;
    }
    while (!fans_through_cell(&loop)) rotate(&loop);
    return loop;
}

void loops_tabulate(CellLoops table[LOOP_CASES]) {
    for (int inside = 0; inside < LOOP_CASES; inside++) {
        int next[EDGE_SLOTS];
        for (int edge = 0; edge < EDGE_SLOTS; edge++) next[edge] = NO_EDGE;
        for (int face = 0; face < 6; face++) link_face(inside, face, next);
        CellLoops *cell = &table[inside];
        cell->count = 0;
        for (int edge = 0; edge < EDGE_SLOTS; edge++)
            if (next[edge] != NO_EDGE) cell->loops[cell->count++] = take_loop(next, edge);
    }
}
