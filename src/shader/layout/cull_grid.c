// Carries the fold's running interval over a box. A member is skipped if it cannot come within the
// blend's width of that, and all before a member are dropped if it is further than that below.
//
// Intervals are tighter over small boxes. So each cell is sifted whole, and what is left is sifted
// again in each of its pieces; the cell keeps what any piece keeps.
#include "shader/layout/cull_grid.h"

#include <math.h>

#include "cpu/field.h"

enum { PIECES = 5, BATCH = FIELD_MAX_BOXES };

struct Sieve {
    Arena *arena;
    Members all;
    Field **fields;
    FieldWorker **workers;
    double width;
    bool is_max;
    Interval (*ranges)[BATCH]; // For each member that is being sifted, and each box.
};

Sieve *sieve_new(Arena *arena, const Node *top, NodeList members) {
    static const float no_uniforms[UNIFORM_PARAMS];
    static const Node point = {.op = OP_INPUT, .width = 3};
    static const Node *const inputs[] = {&point};
    Sieve *sieve = ARENA_NEW(arena, Sieve);
    *sieve = (Sieve){arena, .width = top->op == OP_BLEND ? top->args[2]->values[0] : 0,
                     .is_max = top->op == OP_MAX};
    sieve->fields = ARENA_ARRAY(arena, Field *, members.count);
    sieve->workers = ARENA_ARRAY(arena, FieldWorker *, members.count);
    sieve->ranges = arena_alloc(arena, (size_t)members.count * sizeof *sieve->ranges);
    for (int i = 0; i < members.count; i++) {
        Function member = {
            .input_count = 1, .result_count = 1, inputs, .results = &members.items[i]};
        sieve->fields[i] = field_new(&member, no_uniforms, engine_at(0));
        sieve->workers[i] = field_worker_new(sieve->fields[i], arena);
        LIST_PUSH(arena, &sieve->all, i);
    }
    return sieve;
}

void sieve_free(Sieve *sieve) {
    LIST_EACH (member, &sieve->all) field_free(sieve->fields[*member]);
}

Members sieve_everything(const Sieve *sieve) {
    return sieve->all;
}

static void measure(Sieve *sieve, Members members, const Box *boxes, int count) {
    for (int i = 0; i < members.count; i++) {
        int member = members.items[i];
        Interval *ranges = sieve->ranges[i];
        field_ranges(sieve->workers[member], field_tape(sieve->fields[member]), boxes, count,
                     ranges);
        for (int k = 0; k < count && sieve->is_max; k++)
            ranges[k] = (Interval){-ranges[k].high, -ranges[k].low};
    }
}

// Marks which of the members that were last measured matter in one of the boxes.
static void mark(const Sieve *sieve, int count, int box, bool *matters, bool *scratch) {
    double (*blend)(double, double, double) = op_table[OP_BLEND].value, width = sieve->width;
    Interval fold = {INFINITY, INFINITY};
    int first = 0;
    for (int i = 0; i < count; i++) {
        Interval range = sieve->ranges[i][box];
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
static int measure_cells(Sieve *sieve, Members members, Box whole, const int cells[3], int first) {
    Box boxes[BATCH];
    int count = (int)fmin(cells[0] * cells[1] * cells[2] - first, BATCH);
    for (int i = 0; i < count; i++) boxes[i] = cell_box(whole, cells, first + i);
    measure(sieve, members, boxes, count);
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

void sieve_grid(Sieve *sieve, Box box, const int cells[3], Lists *lists) {
    static const int pieces[3] = {PIECES, PIECES, PIECES};
    Arena *arena = sieve->arena;
    bool *matters = ARENA_ARRAY(arena, bool, sieve->all.count);
    bool *scratch = ARENA_ARRAY(arena, bool, sieve->all.count);
    int start = lists->count, total = cells[0] * cells[1] * cells[2];
    for (int first = 0; first < total; first += BATCH)
        for (int i = 0, count = measure_cells(sieve, sieve->all, box, cells, first); i < count;
             i++) {
            mark(sieve, sieve->all.count, i, matters, scratch);
            Members kept = take_marked(arena, sieve->all, matters);
            LIST_PUSH(arena, lists, kept);
        }
    for (int cell = 0; cell < total; cell++) {
        Members *members = &lists->items[start + cell];
        Box whole = cell_box(box, cells, cell);
        for (int first = 0; first < PIECES * PIECES * PIECES; first += BATCH)
            for (int i = measure_cells(sieve, *members, whole, pieces, first) - 1; i >= 0; i--)
                mark(sieve, members->count, i, matters, scratch);
        *members = take_marked(arena, *members, matters);
    }
}
