// The evaluator's hooks for shapes, the questions that scripts may ask of one, and the reading of
// arguments for all the built-ins that make them.
#include "script/builtins/shapes/values.h"

#include <math.h>

#include "script/resolve/resolve.h"

SceneBuilder *scene_builder_of(Eval *eval) {
    static const char key;
    void **builder = eval_state(eval, &key);
    if (!*builder) *builder = scene_builder_new(eval_scene(eval), eval_options(eval)->time);
    return *builder;
}

bool shape_is_flat(const Shape *shape) {
    return shape_extent(shape) == EXTENT_FLAT;
}

Value shape_value(Eval *eval, const Shape *shape) {
    if (shape_size(shape) > SHAPE_MAX_SIZE)
        eval_fail(eval,
                  "this shape is made of more than %d others\n"
                  "`repeat` makes any number of copies for the price of a few",
                  SHAPE_MAX_SIZE);
    if (shape_fused_size(shape) > SHAPE_MAX_FUSED)
        eval_fail(eval,
                  "this blends, cuts or deforms more than %d shapes at once\n"
                  "make it in pieces, and join them with a sharp union",
                  SHAPE_MAX_FUSED);
    if (shape_depth(shape) > SHAPE_MAX_DEPTH)
        eval_fail(eval,
                  "this shape is nested more than %d deep\n"
                  "collect its pieces in a list or a block, and combine them once",
                  SHAPE_MAX_DEPTH);
    return value_shape(shape);
}

Operand expect_operand(Eval *eval, Value value, const char *what) {
    if (value.kind == VALUE_NUMBER && isfinite(value.number)) return operand_constant(value.number);
    Operand operand =
        operand_from_node(scene_builder_of(eval), expect_node(eval, value, 1, false, what));
    if (!operand.live && !isfinite(operand.value)) eval_fail(eval, "%s must be finite", what);
    return operand;
}

int expect_operands(Eval *eval, Value value, Operand operands[3], const char *what) {
    int count = value_count(value);
    if (!value_is_vector(value) || count < 2 || count > 3)
        eval_fail(eval, "%s must be two or three numbers in brackets, such as [1, 2, 3], not %s",
                  what, value_describe(eval, value));
    operands[2] = operand_constant(0);
    for (int i = 0; i < count; i++)
        operands[i] = expect_operand(eval, value_item(eval, value, i), what);
    return count;
}

int expect_spread_operands(Eval *eval, Value value, Operand operands[3], const char *what) {
    if (!value_is_number(value)) return expect_operands(eval, value, operands, what);
    operands[0] = operands[1] = operands[2] = expect_operand(eval, value, what);
    return 1;
}

Operand expect_lipschitz(Eval *eval, Value value) {
    if (value.kind == VALUE_NONE) return operand_constant(0);
    Operand lipschitz = expect_operand(eval, value, "`lipschitz`");
    if (!lipschitz.live && lipschitz.value < 0) eval_fail(eval, "`lipschitz` cannot be negative");
    return lipschitz;
}

const char *shape_parameter_name(Value function, int index) {
    const AstFunction *ast = function.function->code->ast;
    return index < ast->parameters.count ? ast->parameters.items[index].name.name->text : NULL;
}

// A formula is named after the `fn` that it is, or is written in.
static const char *ir_name_of(Value function) {
    for (const Code *code = function.function->code; code && code->ast; code = code->parent) {
        const Name *name = code->ast->name.name;
        if (name) return name->text + (name->text[0] == '_');
    }
    return "field";
}

Value shape_call(Eval *eval, Value function, const Node *const *inputs, int count,
                 const char *what) {
    expect_function(eval, function, what);
    int most = value_max_arguments(function);
    if (most < count) count = most;
    if (value_min_arguments(function) > count)
        eval_fail(eval, "%s is given %d %s, but needs %d", what, count,
                  count == 1 ? "argument" : "arguments", value_min_arguments(function));
    Value *args = ARENA_ARRAY(eval_arena(eval), Value, count);
    for (int i = 0; i < count; i++) args[i] = value_of_node(eval, inputs[i]);
    return eval_call(eval, function, args, count);
}

Closure shape_trace(Eval *eval, Value function, const Node *const *inputs, int count, int width,
                    const char *what) {
    return shape_close(eval, function, shape_call(eval, function, inputs, count, what), inputs,
                       count, width, what);
}

Closure shape_close(Eval *eval, Value function, Value value, const Node *const *inputs, int count,
                    int width, const char *what) {
    if (width == 1 ? !value_is_number(value)
                   : !value_is_vector(value) || value_count(value) != width)
        eval_fail(eval, "%s must give %s, not %s", what,
                  width == 1   ? "a number"
                  : width == 2 ? "two numbers"
                               : "three numbers",
                  value_describe(eval, value));
    const Node *result = value_to_node(eval, value);
    return ir_close(eval_graph(eval), ir_name_of(function), CAPTURE_OPERANDS, inputs, count,
                    &result, 1);
}

Closure shape_bind(Eval *eval, Closure closure, const Node *const *values, int count) {
    const Node **all = ARENA_ARRAY(eval_arena(eval), const Node *, count + closure.captured_count);
    for (int i = 0; i < count + closure.captured_count; i++)
        all[i] = i < count ? values[i] : closure.captured[i - count];
    return (Closure){closure.function, all, count + closure.captured_count};
}

bool shape_hook_is_flat(const Shape *shape) {
    return shape_extent(shape) != EXTENT_SOLID;
}

const char *shape_hook_describe(const Shape *shape) {
    if (shape_extent(shape) == EXTENT_NONE && shape_has_props(shape)) return "a light or a setting";
    return shape_is_flat(shape) ? "a flat shape" : "a shape";
}

static Value distance_between(Eval *eval, const Value *args) {
    return eval_call(eval, eval_library(eval, "_distance_between"), args, 2);
}

static bool is_shape_or_shapes(Value value) {
    if (value.kind != VALUE_LIST) return value.kind == VALUE_SHAPE;
    return !value.list->is_vector;
}

static Value builtin_distance(Eval *eval, const Value *args) {
    if (!is_shape_or_shapes(args[0])) return distance_between(eval, args);
    const Shape *shape = expect_shape(eval, args[0], "`shape`");
    eval_spend(eval, (int64_t)shape_size(shape) * STEPS_PER_SHAPE);
    bool takes_two = shape_extent(shape) != EXTENT_SOLID && value_count(args[1]) != 3;
    const Node *point = expect_node(eval, args[1], takes_two ? 2 : 3, false, "the point");
    if (shape_is_flat(shape) && !takes_two)
        point = ir_swizzle(eval_graph(eval), point, (const uint8_t[]){0, 1}, 2);
    const Node *distance = shape_distance(scene_builder_of(eval), shape, point);
    if (distance->varies) return value_of_node(eval, distance);
    return value_number(operand_from_node(scene_builder_of(eval), distance).value);
}

// A shape with nothing in it has a box of no size.
static Bounds bounds_or_point(Eval *eval, const Shape *shape) {
    SceneBuilder *builder = scene_builder_of(eval);
    int64_t before = builder->work;
    eval_spend(eval, (int64_t)shape_size(shape) * STEPS_PER_SHAPE);
    Bounds bounds = shape_bounds(builder, shape);
    eval_spend(eval, (builder->work - before) / 2);
    return bounds_is_empty(&bounds) ? (Bounds){0} : bounds;
}

static Value builtin_bounds(Eval *eval, const Value *args) {
    SceneBuilder *builder = scene_builder_of(eval);
    const Shape *shape = args[0].shape;
    Bounds bounds = bounds_or_point(eval, shape);
    int width = shape_is_flat(shape) ? 2 : 3;
    Value corners[2], sides[3];
    for (int corner = 0; corner < 2; corner++) {
        const Operand *operands = corner ? bounds.high : bounds.low;
        for (int i = 0; i < width; i++)
            sides[i] = value_of_node(eval, operand_node(builder, operands[i]));
        corners[corner] = value_list(eval, sides, width);
    }
    return value_list(eval, corners, 2);
}

// The end of a shape that has no end or changes with time is that of its box.
static Value builtin_end(Eval *eval, const Value *args) {
    SceneBuilder *builder = scene_builder_of(eval);
    const Shape *shape = args[0].shape;
    int width = shape_is_flat(shape) ? 2 : 3,
        axis = expect_integer(eval, args[1], 0, width - 1, "the axis");
    int sign = expect_number(eval, args[2], "the side") > 0 ? 1 : -1;
    Bounds bounds = bounds_or_point(eval, shape);
    Operand side = (sign > 0 ? bounds.high : bounds.low)[axis];
    const Node *probe = shape_distance(builder, shape, operands_node(builder, bounds.low, width));
    Value stated = value_of_node(eval, operand_node(builder, side));
    if (bounds_is_endless(&bounds) || probe->varies & VARIES_POINT) return stated;
    if (probe->varies & VARIES_TIME)
        return value_of_node(eval, shape_live_end(builder, shape, &bounds, axis, sign));
    int64_t before = builder->work;
    double end = shape_end(builder, shape, axis, sign);
    eval_spend(eval, (builder->work - before) / 2);
    if (fabs(end - side.value) <= 1e-12 * bounds_size(&bounds)) return stated;
    // The answer only holds for the params' present values, and reading this fixes them.
    if (probe->varies) expect_number(eval, value_of_node(eval, probe), "the distance");
    return value_number(end);
}

void shape_check_instances(Eval *eval, const Scene *scene) {
    LIST_EACH (instance, &scene->instances)
        if (!instance->is_plane && !shape_is_void(scene_builder_of(eval), instance->shape)) return;
    LIST_EACH (instance, &scene->instances) {
        if (instance->is_plane) continue;
        eval_warn_at(eval, instance->span,
                     "there is nothing of this shape to draw\n"
                     "it has no size, or all of it is cut away");
        return;
    }
}

static Value builtin_is_flat(Eval *eval, const Value *args) {
    (void)eval;
    return value_boolean(shape_is_flat(args[0].shape));
}

static Value builtin_size(Eval *eval, const Value *args) {
    (void)eval;
    return value_number(shape_size(args[0].shape));
}

const Builtin shape_builtins[] = {
    {"primitive", shape_builtin_primitive}, {"_exact", shape_builtin_exact},
    {"_solved", shape_builtin_solved},      {"_smooth", shape_builtin_smooth},
    {"_plane", shape_builtin_plane},        {"_deform", shape_builtin_deform},
    {"repeat", shape_builtin_repeat},       {"translate", shape_builtin_translate},
    {"rotate", shape_builtin_rotate},       {"scale", shape_builtin_scale},
    {"move", shape_builtin_move},           {"transform", shape_builtin_transform},
    {"_combine", shape_builtin_combine},    {"join", shape_builtin_join},
    {"distance", builtin_distance},         {"bounds", builtin_bounds},
    {"_searched_end", builtin_end},         {"is_flat", builtin_is_flat},
    {"_shape_size", builtin_size},          {0},
};
