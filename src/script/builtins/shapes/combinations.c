// The built-ins and hooks that make one shape of several: groups, combinations and repeats.
#include <math.h>

#include "script/builtins/shapes/values.h"

// Up to so many cells, a function of the cell is simply called for each, and may do anything.
enum { MAX_CALLED_CELLS = 256 };

static bool expect_one_extent(Eval *eval, const Shape *const *members, int count) {
    const Shape *flat = NULL, *solid = NULL;
    for (int i = 0; i < count; i++) {
        if (shape_is_flat(members[i])) flat = members[i];
        if (shape_extent(members[i]) == EXTENT_SOLID) solid = members[i];
    }
    if (flat && solid) {
        Span span = eval_user_span(eval);
        eval_fail_at(eval, span.source ? span : shape_span(flat),
                     "a flat shape cannot be combined with a solid one\n"
                     "give the flat one a depth, as in `circle(1).extrude(0.2)`");
    }
    return flat != NULL;
}

const Shape *shape_hook_group(Eval *eval, const Shape *const *members, int count) {
    expect_one_extent(eval, members, count);
    return shape_value(eval,
                       shape_group(scene_builder_of(eval), members, count, eval_user_span(eval)))
        .shape;
}

const Shape *shape_hook_select(Eval *eval, const Node *condition, const Shape *a, const Shape *b) {
    if (a && b) expect_one_extent(eval, (const Shape *[]){a, b}, 2);
    return shape_value(eval,
                       shape_select(scene_builder_of(eval), condition, a, b, eval_user_span(eval)))
        .shape;
}

static JoinKind expect_kind(Eval *eval, Value value) {
    static const char *const names[] = {"union", "intersection", "difference"};
    const char *name = expect_string(eval, value, "`kind`");
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return (JoinKind)i;
    eval_fail(eval, "`kind` must be \"union\", \"intersection\" or \"difference\"");
}

// A union takes the members of lists one by one. To the others, a list is one group.
static ShapeList expect_members(Eval *eval, Value shapes, JoinKind kind) {
    if (kind == JOIN_UNION) return expect_shapes(eval, shapes, "each member");
    const char *name = kind == JOIN_INTERSECTION ? "an intersection" : "a difference";
    int count = value_count(shapes);
    if (count <= 0) eval_fail(eval, "%s needs shapes", name);
    if (count == 1 && value_item(eval, shapes, 0).kind == VALUE_LIST)
        eval_fail(eval,
                  "a list stands for one shape, its union, so this is %s of a single shape\n"
                  "to give its members one by one, use a block: `{ for (s in list) { s } }`",
                  name);
    ShapeList members = {0};
    for (int i = 0; i < count; i++)
        LIST_PUSH(eval_arena(eval), &members,
                  expect_shape(eval, value_item(eval, shapes, i), "each member"));
    return members;
}

static Value combined(Eval *eval, ShapeList members, const Join *join) {
    return shape_value(eval, shape_combine(scene_builder_of(eval), members.items, members.count,
                                           join, eval_user_span(eval)));
}

Value shape_builtin_combine(Eval *eval, const Value *args) {
    enum { SHAPES, KIND, BLEND };
    Join join = {.kind = expect_kind(eval, args[KIND]),
                 .blend = expect_operand(eval, args[BLEND], "`blend`")};
    if (!join.blend.live && join.blend.value < 0) eval_fail(eval, "`blend` cannot be negative");
    if (join.blend.live)
        join.blend =
            operand_binary(scene_builder_of(eval), OP_MAX, join.blend, operand_constant(0));
    ShapeList members = expect_members(eval, args[SHAPES], join.kind);
    expect_one_extent(eval, members.items, members.count);
    return combined(eval, members, &join);
}

Value shape_builtin_join(Eval *eval, const Value *args) {
    enum { SHAPES, JOINT, KIND, REACH, LIPSCHITZ, SHARE };
    Graph *graph = eval_graph(eval);
    Join join = {.kind = expect_kind(eval, args[KIND]),
                 .reach = expect_operand(eval, args[REACH], "`reach`"),
                 .lipschitz = expect_lipschitz(eval, args[LIPSCHITZ])};
    ShapeList members = expect_members(eval, args[SHAPES], join.kind);
    bool is_flat = expect_one_extent(eval, members.items, members.count);
    const Node *inputs[] = {ir_variable(graph, 1, false, "a"), ir_variable(graph, 1, false, "b"),
                            ir_variable(graph, is_flat ? 2 : 3, false, "p")};
    join.joint = shape_trace(eval, args[JOINT], inputs, 3, 1, "the joint");
    if (args[SHARE].kind != VALUE_NONE)
        join.share = shape_trace(eval, args[SHARE], inputs, 3, 1, "`share`");
    return combined(eval, members, &join);
}

static Operand checked_spacing(Eval *eval, Operand spacing) {
    if (!spacing.live && spacing.value < 0) eval_fail(eval, "`spacing` cannot be negative");
    if (!spacing.live) return spacing;
    return operand_binary(scene_builder_of(eval), OP_MAX, spacing, operand_constant(1e-6));
}

static Operand checked_count(Eval *eval, Operand count) {
    SceneBuilder *builder = scene_builder_of(eval);
    if (count.live)
        return operand_binary(builder, OP_MAX, operand_unary(builder, OP_FLOOR, count),
                              operand_constant(1));
    if (count.value < 1 || fabs(count.value - round(count.value)) > 1e-9)
        eval_fail(eval, "`count` must be whole numbers from 1 up, not %g", count.value);
    return operand_constant(round(count.value));
}

// Gives the length of the cell that a function is handed.
static int expect_grid(Eval *eval, Value spacing, Value count, Repeat *repeat) {
    int given = expect_spread_operands(eval, spacing, repeat->spacing, "`spacing`");
    bool is_counted = count.kind != VALUE_NONE;
    if (is_counted && expect_spread_operands(eval, count, repeat->count, "`count`") == 2)
        repeat->count[2] = operand_constant(1);
    for (int i = 0; i < 3; i++) {
        repeat->spacing[i] = checked_spacing(eval, repeat->spacing[i]);
        if (operand_is(repeat->spacing[i], 0))
            repeat->count[i] = operand_constant(1);
        else if (is_counted)
            repeat->count[i] = checked_count(eval, repeat->count[i]);
    }
    return given == 2 ? 2 : 3;
}

static const Shape *shape_in_cell(Eval *eval, Value function, Value cell) {
    return expect_shape(eval, eval_call(eval, function, &cell, 1),
                        "what the cell's function gives");
}

// Whether the shapes are flat, and so have one layer of cells, shows only with the first of them.
static Value call_each_cell(Eval *eval, Value function, Repeat *repeat, int cell_width) {
    ShapeList copies = {0};
    for (int number = 0; number < repeat_cell_count(repeat); number++) {
        double cell[3];
        repeat_cell_at(repeat, number, cell);
        const Shape *shape = shape_in_cell(eval, function, value_vector(eval, cell, cell_width));
        if (shape_is_flat(shape)) repeat->count[2] = operand_constant(1);
        LIST_PUSH(eval_arena(eval), &copies,
                  shape_in_place(scene_builder_of(eval), shape, repeat, cell));
    }
    return value_shape(shape_hook_group(eval, copies.items, copies.count));
}

static const Shape *trace_cell(Eval *eval, Value function, Repeat *repeat, int cell_width) {
    repeat->cell = shape_cell(scene_builder_of(eval), repeat->count);
    const Node *cell =
        ir_swizzle(eval_graph(eval), repeat->cell, (const uint8_t[]){0, 1, 2}, cell_width);
    const Shape *shape = shape_in_cell(eval, function, value_of_node(eval, cell));
    if (shape_has_props(shape))
        eval_fail(eval, "lights can only be repeated with a constant `count`, in up to %d cells",
                  MAX_CALLED_CELLS);
    return shape;
}

Value shape_builtin_repeat(Eval *eval, const Value *args) {
    enum { SHAPE, SPACING, COUNT };
    Repeat repeat = {0};
    int cell_width = expect_grid(eval, args[SPACING], args[COUNT], &repeat);
    bool is_function = args[SHAPE].kind == VALUE_FUNCTION;
    double total = repeat_cell_count(&repeat);
    if (is_function && total > 0 && total <= MAX_CALLED_CELLS)
        return call_each_cell(eval, args[SHAPE], &repeat, cell_width);
    const Shape *child = is_function ? trace_cell(eval, args[SHAPE], &repeat, cell_width)
                                     : expect_shape(eval, args[SHAPE], "`shape`");
    if (shape_is_flat(child))
        repeat.spacing[2] = operand_constant(0), repeat.count[2] = operand_constant(1);
    const Shape *shape = shape_repeat(scene_builder_of(eval), child, &repeat);
    if (shape_size(shape) > SHAPE_MAX_OVERLAP * shape_size(child))
        eval_fail(eval,
                  "these copies overlap more than %d deep\n"
                  "make `spacing` larger, or the shape smaller",
                  SHAPE_MAX_OVERLAP);
    return shape_value(eval, shape);
}
