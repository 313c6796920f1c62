// The `material` built-in. Its arguments are numbers, colours or functions of a place on the
// shape. They are traced into one function that gives every field of a surface, and the numbers
// become its operands, so that all shapes that differ only in colour share that function.
//
// A scene may paint ten thousand shapes with plain numbers. Those are not traced: their function
// only depends on which fields are given, and is made once.
#include <math.h>

#include "script/builtins/shading/shading.h"

// The parameters of `material` that are no fields of the surface.
static const FieldInfo strength_info = {"strength", 1, 1, 0, INFINITY};
static const FieldInfo opacity_info = {"opacity", 1, 1, 0, 1};
static const FieldInfo glow_info = {"glow", 1, 0, 0, INFINITY};

// The arguments of `material` that decide the surface.
typedef struct {
    const Shape *shape;
    Value fields[SURFACE_COUNT], strength;
} Arguments;

// The inputs of a material's function.
enum { INPUT_POINT, INPUT_NORMAL, INPUT_VIEW, INPUT_MATCAP_PLACE, INPUT_COUNT };
_Static_assert((int)INPUT_COUNT == SURFACE_INPUTS, "the scene counts a material's inputs");

static void make_inputs(Graph *graph, const Node **inputs) {
    inputs[INPUT_POINT] = ir_variable(graph, 3, false, "p");
    inputs[INPUT_NORMAL] = ir_variable(graph, 3, false, "normal");
    inputs[INPUT_VIEW] = ir_variable(graph, 3, false, "view");
    inputs[INPUT_MATCAP_PLACE] = ir_variable(graph, 2, false, "uv");
}

// No surface returns more light than it gets, so a colour far above 1 was meant to be out of 255.
static void doubt_bytes(Eval *eval, const Node *color) {
    if (color->op != OP_CONSTANT) return;
    const double *rgb = color->values;
    double peak = fmax(rgb[0], fmax(rgb[1], rgb[2]));
    if (peak > 2 && peak <= UINT8_MAX)
        eval_warn_at(eval, eval_user_span(eval),
                     "a surface's colour runs from 0 to 1, but this reaches %g\n"
                     "if it is out of 255, write #%02x%02x%02x; to give off light, use `emissive`",
                     peak, (unsigned)rgb[0], (unsigned)rgb[1], (unsigned)rgb[2]);
}

static const char *title_of(Eval *eval, const FieldInfo *field) {
    if (field == &surface_fields[SURFACE_EMISSION]) return "the emitted colour";
    return arena_format(eval_arena(eval), "`%s`", field->name);
}

// Two common mistakes get a more helpful message than `expect_node` would give.
static void check_kind(Eval *eval, Value value, const FieldInfo *field) {
    if (field == &surface_fields[SURFACE_IOR] && value_count(value) == 3)
        eval_fail(eval, "`ior` must be a number, not %s\nfor a tint write `color:` before it",
                  value_describe(eval, value));
    if (field->width == 3 && value_count(value) != 3)
        eval_fail(
            eval, "%s must be a colour, such as `#ff8800` or `[1, 0.2, 0]`, not %s%s",
            title_of(eval, field), value_describe(eval, value),
            value.kind == VALUE_STRING
                ? "\na colour has no quotes, and a picture is `p => image(\"file.png\", p.xy)`"
                : "");
}

static void check_range(Eval *eval, double value, const FieldInfo *field) {
    if (value >= field->min && value <= field->max) return;
    if (isinf(field->max))
        eval_fail(eval, "%s must be at least %g, but it is %g", title_of(eval, field), field->min,
                  value);
    eval_fail(eval, "%s must be from %g to %g, but it is %g", title_of(eval, field), field->min,
              field->max, value);
}

static const Node *checked_node(Eval *eval, Value value, const FieldInfo *field) {
    bool fits = value_is_number(value) ||
                (value_is_vector(value) && value_count(value) == field->width && field->width > 1);
    if (!fits) check_kind(eval, value, field);
    const Node *node =
        expect_node(eval, value, field->width, true, fits ? field->name : title_of(eval, field));
    for (int i = 0; node->op == OP_CONSTANT && i < field->width; i++)
        check_range(eval, node->values[i], field);
    if (field == &surface_fields[SURFACE_COLOR]) doubt_bytes(eval, node);
    return node;
}

// The third argument of a material's function: a record of what else is known at the point.
static Value trace_hit(Eval *eval, const Shape *shape, const Node *const *inputs) {
    SceneBuilder *builder = scene_builder_of(eval);
    AttributeList attributes = shape_attributes(builder, shape);
    LIST(const char *) names = {0};
    LIST(Value) values = {0};
    LIST_PUSH(eval_arena(eval), &names, "view");
    LIST_PUSH(eval_arena(eval), &values, value_of_node(eval, inputs[INPUT_VIEW]));
    LIST_EACH (attribute, &attributes) {
        LIST_EACH (name, &names)
            if (strcmp(*name, attribute->name) == 0)
                eval_fail(eval,
                          "`%s` has two meanings in this shape\nrename it in one of its formulas",
                          *name);
        LIST_PUSH(eval_arena(eval), &names, attribute->name);
    }
    LIST_EACH (attribute, &attributes) {
        eval_spend(eval, (int64_t)shape_size(shape) * STEPS_PER_SHAPE);
        const Node *node = shape_attribute(builder, shape, attribute->name, inputs[INPUT_POINT]);
        LIST_PUSH(eval_arena(eval), &values, value_of_node(eval, node));
    }
    return eval_record(eval, names.items, values.items, values.count);
}

static const Node *trace_argument(Eval *eval, const Shape *shape, Value value,
                                  const FieldInfo *field, const Node *const *inputs) {
    if (value.kind != VALUE_FUNCTION) return checked_node(eval, value, field);
    if (value_min_arguments(value) > 3 || value_max_arguments(value) < 1)
        eval_fail(eval, "a function for %s must take `p`, `(p, normal)` or `(p, normal, hit)`",
                  title_of(eval, field));
    int count = value_min_arguments(value) > 1 ? value_min_arguments(value) : 1;
    Value place[] = {value_of_node(eval, inputs[INPUT_POINT]),
                     value_of_node(eval, inputs[INPUT_NORMAL]),
                     count == 3 ? trace_hit(eval, shape, inputs) : value_none()};
    return checked_node(eval, eval_call(eval, value, place, count), field);
}

static const Node *trace_matcap(Eval *eval, Value name, const Node *place) {
    Graph *graph = eval_graph(eval);
    const Texture *image = shading_find_texture(eval, name, 0);
    return ir_swizzle(graph, ir_texture(graph, image, place), (uint8_t[]){0, 1, 2}, 3);
}

// NULL for a field that has its usual value.
static const Node *trace_field(Eval *eval, const Arguments *args, int field,
                               const Node *const *inputs) {
    Value value = args->fields[field];
    if (field == SURFACE_MATCAP)
        return value.kind == VALUE_NONE ? NULL
                                        : trace_matcap(eval, value, inputs[INPUT_MATCAP_PLACE]);
    if (value.kind == VALUE_NUMBER && value.number == surface_fields[field].usual) return NULL;
    const Node *node = trace_argument(eval, args->shape, value, &surface_fields[field], inputs);
    if (field != SURFACE_EMISSION) return node;
    const Node *strength =
        trace_argument(eval, args->shape, args->strength, &strength_info, inputs);
    return ir_op(eval_graph(eval), OP_MUL, node, strength, NULL);
}

static const Node *even_field(Graph *graph, int field, double value) {
    return ir_constant(graph, (double[]){value, value, value, value}, surface_fields[field].width,
                       true, NULL);
}

// Fields that are NULL get their usual values.
static Closure close_fields(Graph *graph, Capture capture, const Node *const *inputs, int count,
                            const Node **fields) {
    for (int i = 0; i < SURFACE_COUNT; i++)
        if (!fields[i]) fields[i] = even_field(graph, i, surface_fields[i].usual);
    return ir_close(graph, "material", capture, inputs, count, fields, SURFACE_COUNT);
}

// The function that hands on an operand for each field that is given.
static const Function *make_plain_function(Graph *graph, const Node *const *given) {
    const Node *inputs[INPUT_COUNT + SURFACE_COUNT], *fields[SURFACE_COUNT] = {0};
    make_inputs(graph, inputs);
    int count = INPUT_COUNT;
    for (int i = 0; i < SURFACE_COUNT; i++)
        if (given[i])
            fields[i] = inputs[count++] =
                ir_variable(graph, given[i]->width, false, surface_fields[i].name);
    return close_fields(graph, CAPTURE_NOTHING, inputs, count, fields).function;
}

static Closure plain_closure(Eval *eval, const Node *const *fields) {
    static const char key;
    Arena *arena = eval_arena(eval);
    void **state = eval_state(eval, &key);
    if (!*state) *state = ARENA_NEW(arena, Map);
    const Node *operands[SURFACE_COUNT];
    int count = 0;
    uint64_t given = 0;
    for (int i = 0; i < SURFACE_COUNT; i++) {
        if (fields[i]) operands[count++] = fields[i];
        given = 2 * given + (fields[i] != NULL);
    }
    if (!map_get(*state, given))
        map_put(arena, *state, given, make_plain_function(eval_graph(eval), fields));
    return (Closure){map_get(*state, given),
                     arena_copy(arena, operands, count * sizeof(const Node *)), count};
}

static bool is_plain(const Arguments *args) {
    for (int i = 0; i < SURFACE_COUNT; i++)
        if (args->fields[i].kind == VALUE_FUNCTION) return false;
    return args->strength.kind != VALUE_FUNCTION && args->fields[SURFACE_MATCAP].kind == VALUE_NONE;
}

static Material trace_material(Eval *eval, const Arguments *args) {
    Graph *graph = eval_graph(eval);
    const Node *inputs[INPUT_COUNT] = {0}, *fields[SURFACE_COUNT];
    bool plain = is_plain(args);
    if (!plain) make_inputs(graph, inputs);
    for (int i = 0; i < SURFACE_COUNT; i++) fields[i] = trace_field(eval, args, i, inputs);
    const Node *glass = fields[SURFACE_GLASS];
    return (Material){
        .is_glass = glass && (glass->op != OP_CONSTANT || glass->values[0] > 0),
        .has_bumps = fields[SURFACE_HEIGHT] != NULL,
        .fields = plain ? plain_closure(eval, fields)
                        : close_fields(graph, CAPTURE_OPERANDS, inputs, INPUT_COUNT, fields),
    };
}

static Closure trace_opacity(Eval *eval, const Shape *shape, Value value) {
    if (value.kind == VALUE_NUMBER && value.number == opacity_info.usual) return (Closure){0};
    Graph *graph = eval_graph(eval);
    const Node *inputs[INPUT_COUNT];
    make_inputs(graph, inputs);
    const Node *opacity =
        ir_op(graph, OP_CLAMP, trace_argument(eval, shape, value, &opacity_info, inputs),
              ir_number(graph, 0), ir_number(graph, 1));
    return ir_close(graph, "opacity", CAPTURE_OPERANDS, inputs, INPUT_COUNT, &opacity, 1);
}

static Operand glow_reach(Eval *eval, Value glow) {
    if (glow.kind == VALUE_FUNCTION || value_varies(glow) & VARIES_POINT)
        eval_fail(eval, "`glow` cannot vary over a shape\n"
                        "it is the reach of the whole halo; vary `strength` instead");
    return operand_from_node(scene_builder_of(eval), checked_node(eval, glow, &glow_info));
}

// Where each parameter of `material` stands. They are looked up once for a run of the script.
typedef struct {
    int fields[SURFACE_COUNT], strength, glow, opacity, only_adds;
} Positions;

static const Positions *parameter_positions(Eval *eval) {
    static const char key;
    if (*eval_state(eval, &key)) return *eval_state(eval, &key);
    Value material = eval_library(eval, "material");
    Positions *positions = ARENA_NEW(eval_arena(eval), Positions);
    for (int i = 0; i < SURFACE_COUNT; i++)
        positions->fields[i] = eval_parameter(material, surface_fields[i].name);
    positions->strength = eval_parameter(material, strength_info.name);
    positions->glow = eval_parameter(material, glow_info.name);
    positions->opacity = eval_parameter(material, opacity_info.name);
    positions->only_adds = eval_parameter(material, "only_adds");
    return *eval_state(eval, &key) = positions;
}

Value shading_material(Eval *eval, const Value *args) {
    const Positions *positions = parameter_positions(eval);
    Arguments given = {args[0].shape, .strength = args[positions->strength]};
    for (int i = 0; i < SURFACE_COUNT; i++) given.fields[i] = args[positions->fields[i]];
    Material material = trace_material(eval, &given);
    material.glow = glow_reach(eval, args[positions->glow]);
    material.opacity = trace_opacity(eval, given.shape, args[positions->opacity]);
    material.only_adds = expect_boolean(eval, args[positions->only_adds], "`only_adds`");
    return shape_value(eval, shape_material(scene_builder_of(eval), args[0].shape, &material));
}

Material shading_clay(Eval *eval) {
    Arguments args = {.strength = value_number(strength_info.usual)};
    for (int i = 0; i < SURFACE_COUNT; i++) args.fields[i] = value_number(surface_fields[i].usual);
    args.fields[SURFACE_COLOR] = eval_library(eval, "_CLAY");
    args.fields[SURFACE_MATCAP] = value_none();
    return trace_material(eval, &args);
}

Value shading_white_surface(Eval *eval, const Value *args) {
    (void)args;
    Value fields[SURFACE_COUNT];
    for (int i = 0; i < SURFACE_COUNT; i++) {
        double value = i == SURFACE_COLOR ? 1 : surface_fields[i].usual;
        fields[i] = value_of_node(eval, even_field(eval_graph(eval), i, value));
    }
    return shading_record(eval, surface_fields, fields, SURFACE_COUNT);
}
