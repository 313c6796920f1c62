// Copies of a shape on a grid. Only the few copies nearest to a point can decide its distance, and
// enough of them are taken for the result to be that of the whole union. So there are no seams at
// the borders of cells, and a shape that reaches out of its cell stays whole.
#include <math.h>

#include "scene/bounds/search.h"

// Of copies with no top, from one to the next, as a slope.
#define STEEPEST_RISE 8

enum {
    MAX_WRITTEN_OUT = 9, // More copies than this are a loop in the formula.
    MAX_UNFOLDED = 32,   // Up to so many, an instance for each copy is quicker than one for all.
    MAX_PER_AXIS = 1 << 12,
};

const Node *shape_cell(SceneBuilder *builder, const Operand count[3]) {
    const Node *cell = ir_variable(builder->graph, 3, false, "cell");
    Interval *ranges = ARENA_ARRAY(builder->arena, Interval, 3);
    for (int i = 0; i < 3; i++) {
        bool is_counted = !count[i].live && count[i].value > 0;
        ranges[i] =
            is_counted ? (Interval){0, count[i].value - 1} : (Interval){-INFINITY, INFINITY};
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
    shift = operand_add(builder, shift, operand_constant(1 - tiling->copies[axis] / 2.0));
    const Node *place = node_times(builder, ir_lane(graph, point, axis), density);
    const Node *cell = node_op(builder, OP_FLOOR,
                               node_op(builder, OP_ADD, place, operand_node(builder, shift)), NULL);
    if (operand_is(repeat->count[axis], 0)) return cell;
    Operand last =
        operand_sub(builder, repeat->count[axis], operand_constant(tiling->copies[axis]));
    last = operand_binary(builder, OP_MAX, last, operand_constant(0));
    return ir_op(graph, OP_CLAMP, cell, zero, operand_node(builder, last));
}

// The cell of the copy with a given number, counting along x first.
static const Node *nth_cell(SceneBuilder *builder, const Tiling *tiling, const Node *first,
                            const Node *number) {
    Graph *graph = builder->graph;
    const Node *lanes[3], *rest = node_op(builder, OP_ADD, number, ir_number(graph, 0.5));
    for (int i = 0; i < 3; i++) {
        const Node *copies = ir_number(graph, tiling->copies[i]);
        const Node *step = node_op(builder, OP_FLOOR, node_op(builder, OP_MOD, rest, copies), NULL);
        lanes[i] = ir_lane(graph, first, i);
        if (tiling->copies[i] == 1) continue;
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
static void loop_over_copies(const Copies *copies, int count, const Node **results) {
    Graph *graph = copies->builder->graph;
    const Node *inputs[1 + TILING_RESULTS] = {ir_variable(graph, 1, false, "copy")};
    const Node *outputs[1 + TILING_RESULTS] = {ir_boolean(graph, true)};
    const Node *start[1 + TILING_RESULTS] = {outputs[0]};
    for (int i = 0; i < TILING_RESULTS; i++) {
        outputs[i + 1] = inputs[i + 1] = ir_variable(graph, results[i]->width, false, "best");
        start[i + 1] = results[i];
    }
    merge_copy(copies, ir_op(graph, OP_ADD, inputs[0], ir_number(graph, 1), NULL), outputs + 1);
    Closure body = ir_close(graph, "copies", CAPTURE_OPERANDS, inputs, COUNT_OF(inputs), outputs,
                            COUNT_OF(outputs));
    const Node *loop = ir_loop(graph, body, count - 1, start);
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
    int count = tiling->copies[0] * tiling->copies[1] * tiling->copies[2];
    if (count > MAX_WRITTEN_OUT)
        loop_over_copies(&copies, count, results);
    else
        for (int i = 1; i < count; i++) merge_copy(&copies, ir_number(graph, i), results);
}

static const Shape *tiled(SceneBuilder *builder, const Shape *child, const Tiling *tiling) {
    Shape model = {.kind = SHAPE_REPEAT};
    model.tiling = arena_copy(builder->arena, tiling, sizeof *tiling);
    return shape_wrap(builder, &model, child);
}

// The nearest point of the union is within half a spacing, so it belongs to a copy whose centre is
// within that and half the shape's width.
static int copies_for_any_shape(SceneBuilder *builder, const Repeat *repeat, const Bounds *bounds,
                                int axis) {
    double ratio = 1;
    if (!bounds_axis_is_endless(bounds, axis)) {
        Operand width = operand_sub(builder, bounds->high[axis], bounds->low[axis]);
        Operand spacing = operand_unary(builder, OP_ABS, repeat->spacing[axis]);
        Operand cells = operand_binary(builder, OP_DIV, width, spacing);
        ratio = fmin(search_range(builder, cells).high, 4 * cells.value + 1);
    }
    double copies = fmin(ceil(1 + fmax(ratio, 0) - 1e-9), MAX_PER_AXIS);
    Operand count = repeat->count[axis];
    return (int)(count.live || count.value == 0 ? copies : fmin(copies, count.value));
}

// Most shapes are symmetric or convex, and need fewer copies. That shows by trying along one axis.
static int copies_for_shape(SceneBuilder *builder, const Shape *child, const Tiling *tiling,
                            const Bounds *bounds, int axis, int enough) {
    Tiling row = {.repeat.cell = tiling->repeat.cell, .copies = {1, 1, 1}};
    row.repeat.spacing[axis] = tiling->repeat.spacing[axis];
    row.centre[axis] = tiling->centre[axis];
    row.copies[axis] = enough;
    const Shape *whole = tiled(builder, child, &row);
    Bounds near =
        bounds_grow(builder, bounds, operand_constant(fabs(row.repeat.spacing[axis].value) / 2));
    for (int copies = 1; copies < enough && copies <= 2 && !row.repeat.cell; copies++) {
        row.copies[axis] = copies;
        if (search_agree(builder, whole, tiled(builder, child, &row), &near)) return copies;
    }
    return enough;
}

const Shape *shape_repeat(SceneBuilder *builder, const Shape *child, const Repeat *repeat) {
    Bounds bounds = shape_bounds(builder, child);
    if (bounds_is_empty(&bounds)) return child;
    if (repeat->cell) bounds = search_settle(builder, &bounds, VARIES_POINT);
    Tiling tiling = {.repeat = *repeat, .copies = {1, 1, 1}};
    for (int i = 0; i < shape_width(child); i++) {
        if (operand_is(repeat->spacing[i], 0)) continue;
        if (!bounds_axis_is_endless(&bounds, i))
            tiling.centre[i] = operand_mul(builder, operand_constant(0.5),
                                           operand_add(builder, bounds.low[i], bounds.high[i]));
        int enough = copies_for_any_shape(builder, repeat, &bounds, i);
        tiling.copies[i] = copies_for_shape(builder, child, &tiling, &bounds, i, enough);
    }
    return tiled(builder, child, &tiling);
}

// Copies that differ from cell to cell may be low or missing nearby, and tall further off. Those
// are at least half a spacing away, and in the box of them all. Where that box has no top, they are
// trusted not to rise too steeply, or no ray would ever reach the sky.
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
        else if (bounds_axis_is_endless(&bounds, i))
            longest = node_op(builder, OP_MAX, longest, node_over(builder, step, STEEPEST_RISE));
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
    return (double)tiling->copies[0] * tiling->copies[1] * tiling->copies[2];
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
