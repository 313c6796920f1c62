// Interval pruning of a fold, as in Keeter, "Massively Parallel Rendering of Complex Closed-Form
// Implicit Surfaces" (2020). A member is culled if it cannot come within the blend's width of the
// fold so far, and all before it are culled if it lies further than that below. Intervals are
// tighter over small boxes, so a cell keeps only the members that one of its pieces keeps.
#include "shader/layout/cull_grid.h"

#include <math.h>

#include "cpu/field.h"

enum { PIECES = 5, BATCH = FIELD_MAX_BOXES };

struct CullGrid {
    Arena *arena;
    Members all;
    Field **fields;
    FieldWorker **workers;
    double width;
    bool is_max;
    Interval (*ranges)[BATCH]; // For each member that is being tested, and each box.
};

CullGrid *cull_grid_new(Arena *arena, const Node *top, NodeList members) {
    static const float no_uniforms[UNIFORM_PARAMS];
    static const Node point = {.op = OP_INPUT, .width = 3};
    static const Node *const inputs[] = {&point};
    CullGrid *cull = ARENA_NEW(arena, CullGrid);
    *cull = (CullGrid){arena, .width = top->op == OP_BLEND ? top->args[2]->values[0] : 0,
                       .is_max = top->op == OP_MAX};
    cull->fields = ARENA_ARRAY(arena, Field *, members.count);
    cull->workers = ARENA_ARRAY(arena, FieldWorker *, members.count);
    cull->ranges = arena_alloc(arena, (size_t)members.count * sizeof *cull->ranges);
    for (int i = 0; i < members.count; i++) {
        Function member = {
            .input_count = 1, .result_count = 1, inputs, .results = &members.items[i]};
        cull->fields[i] = field_new(&member, no_uniforms, engine_at(0));
        cull->workers[i] = field_worker_new(cull->fields[i], arena);
        LIST_PUSH(arena, &cull->all, i);
    }
    return cull;
}

void cull_grid_free(CullGrid *cull) {
    LIST_EACH (member, &cull->all) field_free(cull->fields[*member]);
}

static void measure(CullGrid *cull, Members members, const Box *boxes, int count) {
    for (int i = 0; i < members.count; i++) {
        int member = members.items[i];
        Interval *ranges = cull->ranges[i];
        field_ranges(cull->workers[member], field_tape(cull->fields[member]), boxes, count, ranges);
        for (int k = 0; k < count && cull->is_max; k++)
            ranges[k] = (Interval){-ranges[k].high, -ranges[k].low};
    }
}

// Marks which of the members that were last measured matter in one of the boxes.
static void mark(const CullGrid *cull, int count, int box, bool *matters, bool *scratch) {
    double (*blend)(double, double, double) = op_table[OP_BLEND].value, width = cull->width;
    Interval fold = {INFINITY, INFINITY};
    int first = 0;
    for (int i = 0; i < count; i++) {
        Interval range = cull->ranges[i][box];
        scratch[i] = i == 0 || !(range.low >= fold.high + width);
        if (!scratch[i]) continue;
        if (fold.low >= range.high + width) first = i;
        fold = (Interval){blend(fold.low, range.low, width), blend(fold.high, range.high, width)};
    }
    for (int i = first; i < count; i++) matters[i] |= scratch[i];
}

static Box cell_box(Box whole, const int cells[3], int index) {
    Box box;
    for (int axis = 0; axis < 3; index /= cells[axis++]) {
        float size = (whole.high[axis] - whole.low[axis]) / (float)cells[axis];
        box.low[axis] = whole.low[axis] + size * (float)(index % cells[axis]);
        box.high[axis] = box.low[axis] + size;
    }
    return box;
}

// Measures the cells from `first` on, as many as go in a batch, and returns how many that is.
static int measure_cells(CullGrid *cull, Members members, Box whole, const int cells[3],
                         int first) {
    Box boxes[BATCH];
    int count = (int)fmin(cells[0] * cells[1] * cells[2] - first, BATCH);
    for (int i = 0; i < count; i++) boxes[i] = cell_box(whole, cells, first + i);
    measure(cull, members, boxes, count);
    return count;
}

// Keeps the members that are marked, and clears the marks.
static Members take_marked(Arena *arena, Members members, bool *matters) {
    Members kept = {0};
    for (int i = 0; i < members.count; i++) {
        if (matters[i]) LIST_PUSH(arena, &kept, members.items[i]);
        matters[i] = false;
    }
    return kept;
}

void cull_grid_add_cells(CullGrid *cull, Box box, const int cells[3], Lists *lists) {
    static const int pieces[3] = {PIECES, PIECES, PIECES};
    Arena *arena = cull->arena;
    bool *matters = ARENA_ARRAY(arena, bool, cull->all.count);
    bool *scratch = ARENA_ARRAY(arena, bool, cull->all.count);
    if (lists->count == 0) LIST_PUSH(arena, lists, cull->all);
    int start = lists->count, total = cells[0] * cells[1] * cells[2];
    for (int first = 0; first < total; first += BATCH)
        for (int i = 0, count = measure_cells(cull, cull->all, box, cells, first); i < count; i++) {
            mark(cull, cull->all.count, i, matters, scratch);
            Members kept = take_marked(arena, cull->all, matters);
            LIST_PUSH(arena, lists, kept);
        }
    for (int cell = 0; cell < total; cell++) {
        Members *members = &lists->items[start + cell];
        Box whole = cell_box(box, cells, cell);
        for (int first = 0; first < PIECES * PIECES * PIECES; first += BATCH)
            for (int i = measure_cells(cull, *members, whole, pieces, first) - 1; i >= 0; i--)
                mark(cull, members->count, i, matters, scratch);
        *members = take_marked(arena, *members, matters);
    }
}
