// The `material` built-in. Its arguments are numbers, colours or functions of the point and the
// normal. They are traced into one function that gives every field of a surface, and the numbers
// become its operands, so that all shapes that differ only in colour share that function.
//
// A scene may paint ten thousand shapes with plain numbers. Those are not traced: their function
// only depends on which fields are given, and is made once.
#include <math.h>

#include "script/builtins/shading/shading.h"

// The parameters of `material`, in order.
enum {
    ARG_SHAPE,
    ARG_COLOR,
    ARG_ROUGHNESS,
    ARG_METAL,
    ARG_SPECULAR,
    ARG_GLASS,
    ARG_IOR,
    ARG_DISPERSION,
    ARG_HAZE,
    ARG_EMISSION,
    ARG_STRENGTH,
    ARG_GLOW,
    ARG_MATCAP,
    ARG_ONLY_ADDS,
    ARG_COUNT
};

typedef struct {
    const char *name;
    int width;
    double least, most;
    const char *range; // In words.
} Argument;

static const Argument arguments[ARG_COUNT] = {
    [ARG_COLOR] = {"`color`", 3, 0, INFINITY, "at least 0"},
    [ARG_ROUGHNESS] = {"`roughness`", 1, 0, 1, "from 0 to 1"},
    [ARG_METAL] = {"`metal`", 1, 0, 1, "from 0 to 1"},
    [ARG_SPECULAR] = {"`specular`", 1, 0, 1, "from 0 to 1"},
    [ARG_GLASS] = {"`glass`", 1, 0, 1, "from 0 to 1"},
    [ARG_IOR] = {"`ior`", 1, 0.1, 10, "from 0.1 to 10"},
    [ARG_DISPERSION] = {"`dispersion`", 1, -1, 1, "from -1 to 1"},
    [ARG_HAZE] = {"`haze`", 1, 0, INFINITY, "at least 0"},
    [ARG_EMISSION] = {"the emitted colour", 3, 0, INFINITY, "at least 0"},
    [ARG_STRENGTH] = {"`strength`", 1, 0, INFINITY, "at least 0"},
    [ARG_GLOW] = {"`glow`", 1, 0, INFINITY, "at least 0"},
};

// The inputs of a material's function.
enum { INPUT_POINT, INPUT_NORMAL, INPUT_MATCAP_PLACE, INPUT_COUNT };

static void make_inputs(Graph *graph, const Node **inputs) {
    inputs[INPUT_POINT] = ir_variable(graph, 3, false, "p");
    inputs[INPUT_NORMAL] = ir_variable(graph, 3, false, "normal");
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

// Words two slips better than `expect_node` can.
static void check_kind(Eval *eval, Value value, const Argument *argument) {
    if (value_is_number(value)) return;
    if (argument == &arguments[ARG_IOR] && value_count(value) == 3)
        eval_fail(eval, "`ior` must be a number, not %s\nfor a tint write `color:` before it",
                  value_describe(eval, value));
    if (argument->width == 3 && value_count(value) != 3)
        eval_fail(eval, "%s must be a colour, such as `#ff8800` or `[1, 0.2, 0]`, not %s",
                  argument->name, value_describe(eval, value));
}

static const Node *checked_node(Eval *eval, Value value, const Argument *argument) {
    check_kind(eval, value, argument);
    const Node *node = expect_node(eval, value, argument->width, true, argument->name);
    for (int i = 0; node->op == OP_CONSTANT && i < argument->width; i++)
        if (node->values[i] < argument->least || node->values[i] > argument->most)
            eval_fail(eval, "%s must be %s, but it is %g", argument->name, argument->range,
                      node->values[i]);
    if (argument == &arguments[ARG_COLOR]) doubt_bytes(eval, node);
    return node;
}

static const Node *trace_argument(Eval *eval, const Value *args, int which,
                                  const Node *const *inputs) {
    const Argument *argument = &arguments[which];
    Value value = args[which];
    if (value.kind != VALUE_FUNCTION) return checked_node(eval, value, argument);
    if (value_min_arguments(value) > 2 || value_max_arguments(value) < 1)
        eval_fail(eval, "a function for %s must take `p` or `(p, normal)`", argument->name);
    Value place[] = {value_of_node(eval, inputs[INPUT_POINT]),
                     value_of_node(eval, inputs[INPUT_NORMAL])};
    int count = value_min_arguments(value) == 2 ? 2 : 1;
    return checked_node(eval, eval_call(eval, value, place, count), argument);
}

static const Node *trace_matcap(Eval *eval, Value name, const Node *place) {
    Graph *graph = eval_graph(eval);
    const Texture *image = shading_find_texture(eval, name, 0);
    return ir_swizzle(graph, ir_texture(graph, image, place), (uint8_t[]){0, 1, 2}, 3);
}

// The field of a material that says nothing about it.
static double usual_value(int field) {
    return field == SURFACE_IOR ? 1.5 : 0;
}

static const Node *trace_field(Eval *eval, const Value *args, int field,
                               const Node *const *inputs) {
    static const int sources[SURFACE_COUNT] = {
        [SURFACE_COLOR] = ARG_COLOR,           [SURFACE_EMISSION] = ARG_EMISSION,
        [SURFACE_MATCAP] = ARG_MATCAP,         [SURFACE_ROUGHNESS] = ARG_ROUGHNESS,
        [SURFACE_METAL] = ARG_METAL,           [SURFACE_SPECULAR] = ARG_SPECULAR,
        [SURFACE_GLASS] = ARG_GLASS,           [SURFACE_IOR] = ARG_IOR,
        [SURFACE_DISPERSION] = ARG_DISPERSION, [SURFACE_HAZE] = ARG_HAZE,
    };
    Value value = args[sources[field]];
    if (field == SURFACE_MATCAP)
        return value.kind == VALUE_NONE ? NULL
                                        : trace_matcap(eval, value, inputs[INPUT_MATCAP_PLACE]);
    if (value.kind == VALUE_NUMBER && value.number == usual_value(field)) return NULL;
    const Node *node = trace_argument(eval, args, sources[field], inputs);
    if (field != SURFACE_EMISSION) return node;
    const Node *strength = trace_argument(eval, args, ARG_STRENGTH, inputs);
    return ir_op(eval_graph(eval), OP_MUL, node, strength, NULL);
}

// Fields that are NULL get their usual values.
static Closure close_fields(Graph *graph, Capture capture, const Node *const *inputs, int count,
                            const Node **fields) {
    for (int i = 0; i < SURFACE_COUNT; i++) {
        double usual[] = {usual_value(i), usual_value(i), usual_value(i)};
        int width = query_table[QUERY_SURFACE].result_widths[i];
        if (!fields[i]) fields[i] = ir_constant(graph, usual, width, true, NULL);
    }
    return ir_close(graph, "material", capture, inputs, count, fields, SURFACE_COUNT);
}

// The function that hands on an operand for each field that is given.
static const Function *make_plain_function(Graph *graph, const Node *const *given) {
    static const char *const names[SURFACE_COUNT] = {
        "color",    "emission", "matcap", "roughness",  "metal",
        "specular", "glass",    "ior",    "dispersion", "haze"};
    const Node *inputs[INPUT_COUNT + SURFACE_COUNT], *fields[SURFACE_COUNT] = {0};
    make_inputs(graph, inputs);
    int count = INPUT_COUNT;
    for (int i = 0; i < SURFACE_COUNT; i++)
        if (given[i])
            fields[i] = inputs[count++] = ir_variable(graph, given[i]->width, false, names[i]);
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

static bool is_plain(const Value *args) {
    for (int i = ARG_COLOR; i <= ARG_STRENGTH; i++)
        if (args[i].kind == VALUE_FUNCTION) return false;
    return args[ARG_MATCAP].kind == VALUE_NONE;
}

static Material trace_material(Eval *eval, const Value *args) {
    Graph *graph = eval_graph(eval);
    const Node *inputs[INPUT_COUNT] = {0}, *fields[SURFACE_COUNT];
    bool plain = is_plain(args);
    if (!plain) make_inputs(graph, inputs);
    for (int i = 0; i < SURFACE_COUNT; i++) fields[i] = trace_field(eval, args, i, inputs);
    const Node *glass = fields[SURFACE_GLASS];
    return (Material){
        .is_glass = glass && (glass->op != OP_CONSTANT || glass->values[0] > 0),
        .fields = plain ? plain_closure(eval, fields)
                        : close_fields(graph, CAPTURE_OPERANDS, inputs, INPUT_COUNT, fields),
    };
}

static Operand glow_reach(Eval *eval, Value glow) {
    if (glow.kind == VALUE_FUNCTION || value_varies(glow) & VARIES_POINT)
        eval_fail(eval, "`glow` cannot vary over a shape\n"
                        "it is the reach of the whole halo; vary `strength` instead");
    return operand_from_node(scene_builder_of(eval),
                             checked_node(eval, glow, &arguments[ARG_GLOW]));
}

Value shading_material(Eval *eval, const Value *args) {
    Material material = trace_material(eval, args);
    material.glow = glow_reach(eval, args[ARG_GLOW]);
    material.only_adds = expect_boolean(eval, args[ARG_ONLY_ADDS], "`only_adds`");
    return shape_value(eval,
                       shape_material(scene_builder_of(eval), args[ARG_SHAPE].shape, &material));
}

Material shading_clay(Eval *eval) {
    Value args[ARG_COUNT];
    for (int i = 0; i < ARG_COUNT; i++) args[i] = value_number(0);
    args[ARG_COLOR] = eval_library(eval, "_CLAY");
    args[ARG_IOR] = value_number(usual_value(SURFACE_IOR));
    args[ARG_MATCAP] = value_none();
    return trace_material(eval, args);
}
