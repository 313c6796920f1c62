// Copies of a shape on a grid. Only the few copies nearest to a point can decide its distance, and
// enough of them are taken for the result to be that of the whole union. So there are no seams at
// the borders of cells, and a shape that reaches out of its cell stays whole.
#include <math.h>

#include "scene/bounds/search.h"

enum {
    MAX_WRITTEN_OUT = 9, // More copies than this are a loop in the formula.
    NESTED_GROWTH = 8,   // How many times more copies of unlike copies may come to overlap.
    MAX_UNFOLDED = 32,   // Up to so many, an instance for each copy is quicker than one for all.
};

const Node *shape_cell(SceneBuilder *builder, const Operand count[3]) {
    const Node *cell = ir_variable(builder->graph, 3, false, "cell");
    Interval *ranges = ARENA_ARRAY(builder->arena, Interval, 3);
    for (int i = 0; i < 3; i++) {
        bool is_counted = !count[i].live && count[i].value > 0;
        ranges[i] = is_counted ? (Interval){0, count[i].value - 1}
                               : (Interval){-UNKNOWN_LIMIT, UNKNOWN_LIMIT};
    }
    map_put(builder->arena, &builder->cells, cell->id, ranges);
    return cell;
}

// The number of the cell that lies at the origin, which may be a half.
static Operand middle_cell(SceneBuilder *builder, const Repeat *repeat, int axis) {
    if (operand_is(repeat->count[axis], 0)) return operand_constant(0);
    Operand last = operand_sub(builder, repeat->count[axis], operand_constant(1));
    return operand_mul(builder, last, operand_constant(0.5));
}

const Node *tiling_local_point(SceneBuilder *builder, const Tiling *tiling, const Node *point,
                               const Node *cell) {
    static const uint8_t lanes[] = {0, 1, 2};
    Operand middle[3];
    for (int i = 0; i < 3; i++) middle[i] = middle_cell(builder, &tiling->repeat, i);
    const Node *steps = ir_swizzle(builder->graph, cell, lanes, point->width);
    if (!operand_is(middle[0], 0) || !operand_is(middle[1], 0) || !operand_is(middle[2], 0))
        steps = node_op(builder, OP_SUB, steps, operands_node(builder, middle, point->width));
    const Node *spacing = operands_node(builder, tiling->repeat.spacing, point->width);
    return node_op(builder, OP_SUB, point, node_op(builder, OP_MUL, steps, spacing));
}

void tiling_bind(SceneBuilder *builder, const Tiling *tiling, const Node *cell, const Node **nodes,
                 int count) {
    if (tiling->repeat.cell)
        ir_substitute(builder->graph, &tiling->repeat.cell, &cell, 1, nodes, count);
}

// The lowest of the cells whose copies are nearest along one axis.
static const Node *first_cell(SceneBuilder *builder, const Tiling *tiling, const Node *point,
                              int axis) {
    const Repeat *repeat = &tiling->repeat;
    Graph *graph = builder->graph;
    const Node *zero = ir_number(graph, 0);
    if (axis >= point->width || operand_is(repeat->spacing[axis], 0)) return zero;
    Operand density = operand_binary(builder, OP_DIV, operand_constant(1), repeat->spacing[axis]);
    Operand shift = operand_sub(builder, middle_cell(builder, repeat, axis),
                                operand_mul(builder, tiling->centre[axis], density));
    shift = operand_sub(builder, operand_add(builder, shift, operand_constant(1)),
                        operand_mul(builder, tiling->copies[axis], operand_constant(0.5)));
    const Node *place = node_times(builder, ir_lane(graph, point, axis), density);
    const Node *cell = node_op(builder, OP_FLOOR,
                               node_op(builder, OP_ADD, place, operand_node(builder, shift)), NULL);
    if (operand_is(repeat->count[axis], 0)) return cell;
    Operand last = operand_sub(builder, repeat->count[axis], tiling->copies[axis]);
    last = operand_binary(builder, OP_MAX, last, operand_constant(0));
    return ir_op(graph, OP_CLAMP, cell, zero, operand_node(builder, last));
}

// The cell of the copy with a given number, counting along x first.
static const Node *nth_cell(SceneBuilder *builder, const Tiling *tiling, const Node *first,
                            const Node *number) {
    Graph *graph = builder->graph;
    const Node *lanes[3], *rest = node_op(builder, OP_ADD, number, ir_number(graph, 0.5));
    for (int i = 0; i < 3; i++) {
        const Node *copies = tiling->copies[i].live ?: ir_number(graph, tiling->copies[i].value);
        const Node *step = node_op(builder, OP_FLOOR, node_op(builder, OP_MOD, rest, copies), NULL);
        lanes[i] = ir_lane(graph, first, i);
        if (operand_is(tiling->copies[i], 1)) continue;
        lanes[i] = node_op(builder, OP_ADD, lanes[i], step);
        rest = node_op(builder, OP_DIV, rest, copies);
        // A live count may fall below the number of copies that are looked at.
        Operand last = operand_sub(builder, tiling->repeat.count[i], operand_constant(1));
        if (last.live) lanes[i] = node_op(builder, OP_MIN, lanes[i], last.live);
    }
    return ir_vector(graph, lanes, 3);
}

typedef struct {
    SceneBuilder *builder;
    const Tiling *tiling;
    const TilingFold *fold;
    Closure copy; // (point in the copy, cell) -> results.
    const Node *point, *first;
} Copies;

static void call_copy(const Copies *copies, const Node *number, const Node **results) {
    SceneBuilder *builder = copies->builder;
    const Node *cell = nth_cell(builder, copies->tiling, copies->first, number);
    const Node *args[] = {tiling_local_point(builder, copies->tiling, copies->point, cell), cell};
    const Node *call = ir_call(builder->graph, copies->copy, args);
    for (int i = 0; i < TILING_RESULTS; i++) results[i] = ir_result(builder->graph, call, i);
}

static void merge_copy(const Copies *copies, const Node *number, const Node **so_far) {
    const Node *next[TILING_RESULTS];
    call_copy(copies, number, next);
    copies->fold->merge(copies->builder, so_far, next);
}

// Folds in each copy after the first.
static void loop_over_copies(const Copies *copies, Operand count, const Node **results) {
    Graph *graph = copies->builder->graph;
    const Node *inputs[1 + TILING_RESULTS] = {ir_variable(graph, 1, false, "copy")};
    const Node *outputs[1 + TILING_RESULTS] = {ir_boolean(graph, true)};
    const Node *start[1 + TILING_RESULTS] = {outputs[0]};
    for (int i = 0; i < TILING_RESULTS; i++) {
        outputs[i + 1] = inputs[i + 1] = ir_variable(graph, results[i]->width, false, "best");
        start[i + 1] = results[i];
    }
    merge_copy(copies, ir_op(graph, OP_ADD, inputs[0], ir_number(graph, 1), NULL), outputs + 1);
    if (count.live) {
        outputs[0] =
            ir_op(graph, OP_LESS, ir_op(graph, OP_ADD, inputs[0], ir_number(graph, 2), NULL),
                  count.live, NULL);
        start[0] = ir_op(graph, OP_LESS, ir_number(graph, 1), count.live, NULL);
    }
    Closure body = ir_close(graph, "copies", CAPTURE_OPERANDS, inputs, COUNT_OF(inputs), outputs,
                            COUNT_OF(outputs));
    const Node *loop = ir_loop(graph, body, copies->tiling->max_copies - 1, start);
    for (int i = 0; i < TILING_RESULTS; i++) results[i] = ir_result(graph, loop, i + 1);
}

void tiling_fold(SceneBuilder *builder, const Shape *repeat, const Node *point,
                 const TilingFold *fold, const Node **results) {
    Graph *graph = builder->graph;
    const Tiling *tiling = repeat->tiling;
    const Node *inputs[] = {ir_variable(graph, point->width, false, "p"),
                            ir_variable(graph, 3, false, "cell")};
    fold->trace(builder, repeat, inputs[0], inputs[1], results);
    Copies copies = {.builder = builder, .tiling = tiling, .fold = fold, .point = point};
    copies.copy = ir_close(graph, "copy", CAPTURE_OPERANDS, inputs, 2, results, TILING_RESULTS);
    const Node *lanes[3];
    for (int i = 0; i < 3; i++) lanes[i] = first_cell(builder, tiling, point, i);
    copies.first = ir_vector(graph, lanes, 3);
    call_copy(&copies, ir_number(graph, 0), results);
    Operand count = operand_mul(builder, operand_mul(builder, tiling->copies[0], tiling->copies[1]),
                                tiling->copies[2]);
    if (count.live || count.value > MAX_WRITTEN_OUT)
        loop_over_copies(&copies, count, results);
    else
        for (int i = 1; i < count.value; i++) merge_copy(&copies, ir_number(graph, i), results);
}

// The nearest point of the union is within half a spacing, so it belongs to a copy whose centre is
// within that and half the shape's width. For a symmetric shape within its cell, that is the cell's
// own copy.
static Operand copies_needed(SceneBuilder *builder, const Shape *child, const Tiling *tiling,
                             const Bounds *bounds, int axis) {
    const Repeat *repeat = &tiling->repeat;
    Operand width = operand_sub(builder, bounds->high[axis], bounds->low[axis]);
    Operand cells = operand_binary(builder, OP_DIV, width, repeat->spacing[axis]);
    cells = operand_unary(builder, OP_CEIL, operand_sub(builder, cells, operand_constant(1e-6)));
    Operand copies = operand_add(
        builder, operand_binary(builder, OP_MAX, cells, operand_constant(1)), operand_constant(1));
    if (!repeat->cell &&
        shape_is_symmetric(builder, child, axis, tiling->centre[axis], width.value)) {
        // That is 1 in place of 2, and any more as it is.
        Operand fewer =
            operand_sub(builder, operand_add(builder, copies, copies), operand_constant(3));
        copies = operand_binary(builder, OP_MIN, copies, fewer);
    }
    return operand_is(repeat->count[axis], 0)
               ? copies
               : operand_binary(builder, OP_MIN, copies, repeat->count[axis]);
}

// Returns the most copies that are ever needed. A live number of them is a loop, which is only
// worth while if it saves many.
static double choose_copies(SceneBuilder *builder, const Shape *child, Tiling *tiling,
                            const Bounds *bounds, int axis) {
    if (bounds_axis_is_endless(bounds, axis)) {
        tiling->is_exact = false;
        Operand count = tiling->repeat.count[axis];
        return tiling->copies[axis].value = operand_is(count, 1) ? 1 : 2;
    }
    tiling->centre[axis] = operand_mul(builder, operand_constant(0.5),
                                       operand_add(builder, bounds->low[axis], bounds->high[axis]));
    Operand copies = copies_needed(builder, child, tiling, bounds, axis);
    double most = search_range(builder, copies).high;
    tiling->copies[axis] = most <= copies.value + 1 ? operand_constant(most) : copies;
    return most;
}

const Shape *shape_repeat(SceneBuilder *builder, const Shape *child, const Repeat *repeat) {
    Bounds bounds = shape_bounds(builder, child);
    if (bounds_is_empty(&bounds)) return child;
    if (repeat->cell) bounds = search_over_cells(builder, &bounds, repeat->cell);
    Tiling *tiling = ARENA_NEW(builder->arena, Tiling);
    *tiling = (Tiling){.repeat = *repeat, .is_exact = true};
    double most = 1;
    for (int i = 0; i < 3; i++) {
        tiling->copies[i] = operand_constant(1);
        if (i < shape_width(child) && !operand_is(repeat->spacing[i], 0))
            most *= choose_copies(builder, child, tiling, &bounds, i);
    }
    // Loops within loops multiply their limits, and would pass that of a formula's length.
    if (child->flags & HAS_CELLS) most = fmin(most, NESTED_GROWTH * tiling_weight(tiling, child));
    tiling->max_copies = (int)fmin(most, SHAPE_MAX_OVERLAP);
    return shape_wrap(builder, &(Shape){.kind = SHAPE_REPEAT, .tiling = tiling}, child);
}

// Copies that differ from cell to cell may be low or missing nearby, and tall further off. Those
// are at least half a spacing away, and in the box of them all.
const Node *tiling_limit_step(SceneBuilder *builder, const Shape *shape, const Node *point,
                              const Node *step) {
    const Repeat *repeat = &shape->tiling->repeat;
    if (!repeat->cell) return step;
    Bounds bounds = shape_bounds(builder, shape);
    const Node *longest = bounds_distance(builder, &bounds, point), *spacing = NULL;
    for (int i = 0; i < point->width; i++) {
        const Node *own = operand_node(builder, repeat->spacing[i]);
        if (!operand_is(repeat->spacing[i], 0))
            spacing = spacing ? node_op(builder, OP_MIN, spacing, own) : own;
    }
    if (!spacing) return step;
    longest = node_op(builder, OP_MAX, longest, node_over(builder, spacing, 2));
    return node_op(builder, OP_MIN, step, longest);
}

void repeat_cell_at(const Repeat *repeat, int number, double cell[3]) {
    for (int i = 0; i < 3; i++) {
        int count = (int)repeat->count[i].value;
        cell[i] = number % count;
        number /= count;
    }
}

const Shape *shape_in_place(SceneBuilder *builder, const Shape *shape, const Repeat *repeat,
                            const double cell[3]) {
    Affine motion = affine_identity();
    for (int i = 0; i < 3; i++) {
        Operand steps = operand_constant(cell[i] - middle_cell(builder, repeat, i).value);
        motion.rows[i][3] = operand_mul(builder, steps, repeat->spacing[i]);
    }
    return shape_move(builder, shape, &motion);
}

double repeat_cell_count(const Repeat *repeat) {
    double total = 1;
    for (int i = 0; i < 3; i++) total *= repeat->count[i].live ? 0 : repeat->count[i].value;
    return total;
}

static bool unfolds(const Repeat *repeat, const Shape *child) {
    double total = repeat_cell_count(repeat);
    return !repeat->cell && total > 0 && total * child->size <= MAX_UNFOLDED;
}

double tiling_weight(const Tiling *tiling, const Shape *child) {
    if (unfolds(&tiling->repeat, child)) return repeat_cell_count(&tiling->repeat);
    return tiling->copies[0].value * tiling->copies[1].value * tiling->copies[2].value;
}

Shapes tiling_unfold(SceneBuilder *builder, const Shape *shape) {
    const Repeat *repeat = &shape->tiling->repeat;
    Shapes copies = {0};
    double total = repeat_cell_count(repeat), cell[3];
    if (!unfolds(repeat, shape->child)) return copies;
    for (int number = 0; number < total; number++) {
        repeat_cell_at(repeat, number, cell);
        LIST_PUSH(builder->arena, &copies, shape_in_place(builder, shape->child, repeat, cell));
    }
    return copies;
}
