// The built-ins that turn a formula into a shape, and those that put a formula around one.
#include "script/builtins/shapes/values.h"

enum { MAX_OPERANDS = 6 };

static const Node *new_point(Eval *eval, bool is_flat) {
    return ir_variable(eval_graph(eval), is_flat ? 2 : 3, false, "p");
}

static Bounds expect_bounds(Eval *eval, Value value, int width) {
    Operand corners[2][3];
    bool is_pair = value_count(value) == 2 && !value_is_vector(value);
    for (int i = 0; i < 2; i++)
        if (!is_pair || expect_operands(eval, value_item(eval, value, i), corners[i],
                                        "a corner of `bounds`") != width)
            eval_fail(eval, "`bounds` must be the low and the high corner of a box, such as %s",
                      width == 2 ? "[[-1, -1], [1, 1]]" : "[[-1, -1, -1], [1, 1, 1]]");
    Bounds bounds = bounds_from_operands(corners[0], corners[1], width);
    if (bounds_is_empty(&bounds)) eval_fail(eval, "`bounds` must give the low corner first");
    return bounds;
}

// Keeps a record's other fields as the leaf's attributes, and gives its `distance`.
static Value take_attributes(Eval *eval, Value record, const Node *point, Leaf *leaf) {
    Value distance = value_none();
    for (int i = 0; i < value_count(record); i++) {
        const char *name = record.list->fields[i]->text;
        Value value = value_item(eval, record, i);
        const Node *node = value_to_node(eval, value);
        if (!node || node->is_boolean)
            eval_fail(eval, "`%s` of the formula must be a number or a vector, not %s", name,
                      value_describe(eval, value));
        if (strcmp(name, "distance") == 0)
            distance = value;
        else
            LIST_PUSH(eval_arena(eval), &leaf->attributes,
                      (Attribute){name, ir_close(eval_graph(eval), name, CAPTURE_OPERANDS, &point,
                                                 1, &node, 1)});
    }
    if (distance.kind == VALUE_NONE)
        eval_fail(eval, "the formula's record needs a field called `distance`");
    return distance;
}

Value shape_builtin_primitive(Eval *eval, const Value *args) {
    enum { FORMULA, BOUNDS, FLAT, EXACT, LIPSCHITZ };
    Leaf leaf = {.is_flat = expect_boolean(eval, args[FLAT], "`flat`"),
                 .is_exact = expect_boolean(eval, args[EXACT], "`exact`"),
                 .lipschitz = expect_lipschitz(eval, args[LIPSCHITZ])};
    const Node *point = new_point(eval, leaf.is_flat);
    int64_t imported_calls = eval_imported_calls(eval);
    Value distance = shape_call(eval, args[FORMULA], &point, 1, "the formula");
    leaf.is_imported = eval_imported_calls(eval) > imported_calls;
    if (value_is_record(distance)) distance = take_attributes(eval, distance, point, &leaf);
    leaf.distance = shape_close(eval, args[FORMULA], distance, &point, 1, 1, "the formula");
    // With a box, a negative number fills it.
    if (!(value_varies(distance) & VARIES_POINT) &&
        (args[BOUNDS].kind == VALUE_NONE ||
         (distance.kind == VALUE_NUMBER && distance.number > 0 && !leaf.is_exact)))
        eval_warn_at(
            eval, eval_user_span(eval),
            "this formula does not depend on the point, so it has no surface\n"
            "it should be negative inside and positive outside, as `p => length(p) - 1` is");
    Bounds bounds;
    if (args[BOUNDS].kind != VALUE_NONE) {
        bounds = expect_bounds(eval, args[BOUNDS], point->width);
        leaf.bounds = &bounds;
    }
    return value_shape(shape_leaf(scene_builder_of(eval), &leaf, eval_user_span(eval)));
}

// A function never changes, so its trace on variables serves for every shape that is made with it.
static Closure traced_once(Eval *eval, Value function, const char *name, int width,
                           const Node *const *operands, int count) {
    Closure **closure = (Closure **)eval_state(eval, function.function);
    if (*closure && (*closure)->function->inputs[0]->width == width) {
        const Function *known = (*closure)->function;
        bool fits = known->input_count - (*closure)->captured_count == count + 1;
        for (int i = 0; fits && i < count; i++)
            fits = known->inputs[i + 1]->width == operands[i]->width;
        if (fits) return **closure;
    }
    const Node *inputs[2 + MAX_OPERANDS] = {ir_variable(eval_graph(eval), width, false, "p")};
    for (int i = 0; i < count; i++)
        inputs[i + 1] = ir_variable(eval_graph(eval), operands[i]->width, false,
                                    shape_parameter_name(function, i + 1));
    Value value = shape_call(eval, function, inputs, count + 1, "the formula");
    const Node *distance = expect_node(eval, value, 1, false, "the distance");
    Closure traced =
        ir_close(eval_graph(eval), name, CAPTURE_OPERANDS, inputs, count + 1, &distance, 1);
    *eval_state(eval, function.function) = arena_copy(eval_arena(eval), &traced, sizeof traced);
    return traced;
}

static Value exact_shape(Eval *eval, const Value *args, const Value *ray) {
    enum { NAME, FORMULA, HALF, OPERANDS };
    SceneBuilder *builder = scene_builder_of(eval);
    Operand half[3];
    int width = expect_operands(eval, args[HALF], half, "the size");
    // A ray's direction comes before the operands.
    const Node *inputs[1 + MAX_OPERANDS], **operands = inputs + 1;
    int count = 0;
    for (int i = 0; i < value_count(args[OPERANDS]); i++) {
        const Node *node = value_to_node(eval, value_item(eval, args[OPERANDS], i));
        if (!node || node->is_boolean || count == MAX_OPERANDS)
            eval_fail(eval, "a shape takes up to %d numbers and vectors", MAX_OPERANDS);
        operands[count++] = node;
    }
    Bounds bounds = bounds_centred(builder, half, width);
    Leaf leaf = {.is_flat = width == 2, .bounds = &bounds, .is_exact = true, .lipschitz.value = 1};
    Closure formula =
        traced_once(eval, expect_function(eval, args[FORMULA], "the formula"),
                    expect_string(eval, args[NAME], "`name`"), width, operands, count);
    leaf.distance = shape_bind(eval, formula, operands, count);
    if (ray) {
        inputs[0] = formula.function->inputs[0];
        leaf.ray = traced_once(eval, *ray, "ray", width, inputs, count + 1);
    }
    return value_shape(shape_leaf(builder, &leaf, eval_user_span(eval)));
}

Value shape_builtin_exact(Eval *eval, const Value *args) {
    return exact_shape(eval, args, NULL);
}

Value shape_builtin_solved(Eval *eval, const Value *args) {
    return exact_shape(eval, args + 1, args);
}

// A function of a point with bounds on its slope and its curvature, and with values from -1 to 1.
Value shape_builtin_smooth(Eval *eval, const Value *args) {
    enum { NAME, FORMULA, POINT, SLOPE, CURVATURE };
    if (!value_varies(args[POINT])) return eval_call(eval, args[FORMULA], &args[POINT], 1);
    const Node *point = value_to_node(eval, args[POINT]);
    Closure closure = traced_once(eval, args[FORMULA], expect_string(eval, args[NAME], "`name`"),
                                  point->width, NULL, 0);
    SlopeBound bound = {expect_number(eval, args[SLOPE], "`slope`"),
                        expect_number(eval, args[CURVATURE], "`curvature`"),
                        {-1, 1}};
    Graph *graph = eval_graph(eval);
    return value_of_node(
        eval, ir_result(graph, ir_call(graph, ir_bound_slope(graph, closure, bound), &point), 0));
}

Value shape_builtin_plane(Eval *eval, const Value *args) {
    (void)args;
    const Node *point = new_point(eval, false), *height = ir_lane(eval_graph(eval), point, 1);
    Bounds bounds = bounds_endless();
    bounds.high[1] = operand_constant(0);
    Leaf leaf = {.bounds = &bounds, .is_exact = true, .is_plane = true, .lipschitz.value = 1};
    leaf.distance = ir_close(eval_graph(eval), "plane", CAPTURE_NOTHING, &point, 1, &height, 1);
    return value_shape(shape_leaf(scene_builder_of(eval), &leaf, eval_user_span(eval)));
}

// The parameters of `_deform`.
enum {
    DEFORM_SHAPE,
    DEFORM_POINT,
    DEFORM_DISTANCE,
    DEFORM_BOUNDS,
    DEFORM_REACH,
    DEFORM_LIPSCHITZ,
    DEFORM_FLAT,
    DEFORM_MONOTONE,
    DEFORM_OUTWARD,
    DEFORM_KEEPS_SIGN,
    DEFORM_IS_WALL,
    DEFORM_IS_EXTRUSION,
};

static Closure trace_optional(Eval *eval, Value function, const Node *point, int width,
                              const char *what) {
    if (function.kind == VALUE_NONE) return (Closure){0};
    return shape_trace(eval, function, &point, 1, width, what);
}

static Closure trace_bounds_rule(Eval *eval, Value function, int inner_width, int width) {
    if (function.kind == VALUE_NONE) return (Closure){0};
    Graph *graph = eval_graph(eval);
    const Node *inputs[] = {ir_variable(graph, inner_width, false, "low"),
                            ir_variable(graph, inner_width, false, "high"),
                            ir_variable(graph, 1, false, "level")};
    Value box = shape_call(eval, function, inputs, 3, "`bounds`");
    if (value_count(box) != 2) eval_fail(eval, "`bounds` must give a low and a high corner");
    const Node *corners[2];
    for (int i = 0; i < 2; i++)
        corners[i] =
            expect_node(eval, value_item(eval, box, i), width, false, "a corner of `bounds`");
    return ir_close(graph, "bounds", CAPTURE_OPERANDS, inputs, 3, corners, 2);
}

static void trace_slope_rule(Eval *eval, Value rule, const Node *point, ShapeMap *map) {
    if (rule.kind == VALUE_FUNCTION) {
        map->lipschitz = shape_trace(eval, rule, &point, 1, 1, "`lipschitz`");
        return;
    }
    Operand factor = expect_lipschitz(eval, rule);
    map->keeps_slope = operand_is(factor, 1);
    if (map->keeps_slope || operand_is(factor, 0)) return;
    const Node *node = operand_node(scene_builder_of(eval), factor);
    map->lipschitz = ir_close(eval_graph(eval), "slope", CAPTURE_OPERANDS, &point, 1, &node, 1);
}

Value shape_builtin_deform(Eval *eval, const Value *args) {
    const Shape *child = args[DEFORM_SHAPE].shape;
    if (shape_extent(child) == EXTENT_NONE) return args[DEFORM_SHAPE];
    ShapeMap map = {.is_flat = shape_is_flat(child)};
    int inner_width = map.is_flat ? 2 : 3;
    if (args[DEFORM_FLAT].kind != VALUE_NONE)
        map.is_flat = expect_boolean(eval, args[DEFORM_FLAT], "`flat`");
    const Node *point = new_point(eval, map.is_flat);
    if (point->width != inner_width && args[DEFORM_POINT].kind == VALUE_NONE)
        eval_fail(eval, "going between flat and solid needs a `point` function");
    map.point =
        trace_optional(eval, args[DEFORM_POINT], point, inner_width, "the point's function");
    map.outward = trace_optional(eval, args[DEFORM_OUTWARD], point, 1, "the displacement");
    map.bounds = trace_bounds_rule(eval, args[DEFORM_BOUNDS], inner_width, point->width);
    const Node *inputs[] = {ir_variable(eval_graph(eval), 1, false, "d"), point};
    if (args[DEFORM_DISTANCE].kind != VALUE_NONE)
        map.distance = shape_trace(eval, args[DEFORM_DISTANCE], inputs, 2, 1, "`distance`");
    map.keeps_sign = expect_boolean(eval, args[DEFORM_KEEPS_SIGN], "`keeps_sign`");
    map.is_wall = expect_boolean(eval, args[DEFORM_IS_WALL], "`is_wall`");
    map.is_extrusion = expect_boolean(eval, args[DEFORM_IS_EXTRUSION], "`is_extrusion`");
    trace_slope_rule(eval, args[DEFORM_LIPSCHITZ], point, &map);
    map.has_reach = args[DEFORM_REACH].kind != VALUE_NONE || map.bounds.function;
    if (args[DEFORM_REACH].kind != VALUE_NONE)
        map.reach = expect_operand(eval, args[DEFORM_REACH], "`reach`");
    map.keeps_order = expect_boolean(eval, args[DEFORM_MONOTONE], "`monotone`");
    return shape_value(eval, shape_map(scene_builder_of(eval), child, &map));
}
