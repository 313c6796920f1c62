// The `material` built-in. Its arguments are numbers, colours or functions of the point and the
// normal. They are traced into one function that gives every field of a surface, and the numbers
// become its operands, so that all shapes that differ only in colour share that function.
#include <math.h>

#include "script/shading.h"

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
    inputs[INPUT_POINT] = formula_variable(graph, 3, false, "p");
    inputs[INPUT_NORMAL] = formula_variable(graph, 3, false, "normal");
    inputs[INPUT_MATCAP_PLACE] = formula_variable(graph, 2, false, "uv");
}

static const Node *checked_node(Eval *eval, Value value, const Argument *argument) {
    const Node *node = expect_node(eval, value, argument->width, true, argument->name);
    for (int i = 0; node->op == OP_CONSTANT && i < argument->width; i++)
        if (node->values[i] < argument->least || node->values[i] > argument->most)
            eval_fail(eval, "%s must be %s, but it is %g", argument->name, argument->range,
                      node->values[i]);
    return node;
}

static const Node *trace_argument(Eval *eval, const Value *args, int which,
                                  const Node *const *inputs) {
    const Argument *argument = &arguments[which];
    Value value = args[which];
    if (value.kind != VALUE_FUNCTION) return checked_node(eval, value, argument);
    if (value_least_arguments(value) > 2 || value_most_arguments(value) < 1)
        eval_fail(eval, "a function for %s must take `p` or `(p, normal)`", argument->name);
    Value place[] = {value_of_node(eval, inputs[INPUT_POINT]),
                     value_of_node(eval, inputs[INPUT_NORMAL])};
    int count = value_least_arguments(value) == 2 ? 2 : 1;
    return checked_node(eval, eval_call(eval, value, place, count), argument);
}

static const Node *black(Graph *graph) {
    return formula_constant(graph, (double[]){0, 0, 0}, 3, true, NULL);
}

static const Node *trace_matcap(Eval *eval, Value name, const Node *place) {
    Graph *graph = eval_graph(eval);
    if (name.kind == VALUE_NONE) return black(graph);
    const Texture *image = shading_find_texture(eval, name, 0);
    return formula_swizzle(graph, formula_texture(graph, image, place), (uint8_t[]){0, 1, 2}, 3);
}

static Material trace_material(Eval *eval, const Value *args) {
    Graph *graph = eval_graph(eval);
    const Node *inputs[INPUT_COUNT];
    make_inputs(graph, inputs);
    const Node *traced[ARG_COUNT];
    for (int i = ARG_COLOR; i <= ARG_STRENGTH; i++)
        traced[i] = trace_argument(eval, args, i, inputs);
    const Node *fields[SURFACE_COUNT] = {
        [SURFACE_COLOR] = traced[ARG_COLOR],
        [SURFACE_EMISSION] =
            formula_op(graph, OP_MUL, traced[ARG_EMISSION], traced[ARG_STRENGTH], NULL),
        [SURFACE_MATCAP] = trace_matcap(eval, args[ARG_MATCAP], inputs[INPUT_MATCAP_PLACE]),
        [SURFACE_ROUGHNESS] = traced[ARG_ROUGHNESS],
        [SURFACE_METAL] = traced[ARG_METAL],
        [SURFACE_SPECULAR] = traced[ARG_SPECULAR],
        [SURFACE_GLASS] = traced[ARG_GLASS],
        [SURFACE_IOR] = traced[ARG_IOR],
        [SURFACE_DISPERSION] = traced[ARG_DISPERSION],
        [SURFACE_HAZE] = traced[ARG_HAZE],
    };
    const Node *glass = traced[ARG_GLASS];
    return (Material){
        .fields = formula_close(graph, "material", CAPTURE_OPERANDS, inputs, INPUT_COUNT, fields,
                                SURFACE_COUNT),
        .is_glass = glass->op != OP_CONSTANT || glass->values[0] > 0,
    };
}

static Operand glow_reach(Eval *eval, Value glow) {
    if (glow.kind == VALUE_FUNCTION || value_varies(glow) & VARIES_POINT)
        eval_fail(eval, "`glow` cannot vary over a shape\n"
                        "it is the reach of the whole halo; vary `strength` instead");
    return operand_from_node(shape_modeller(eval), checked_node(eval, glow, &arguments[ARG_GLOW]));
}

Value shading_material(Eval *eval, const Value *args) {
    Material material = trace_material(eval, args);
    material.glow = glow_reach(eval, args[ARG_GLOW]);
    material.only_adds = expect_boolean(eval, args[ARG_ONLY_ADDS], "`only_adds`");
    return shape_value(eval,
                       shape_material(shape_modeller(eval), args[ARG_SHAPE].shape, &material));
}

Material shading_clay(Eval *eval) {
    Value args[ARG_COUNT];
    for (int i = 0; i < ARG_COUNT; i++) args[i] = value_number(0);
    args[ARG_COLOR] = eval_library(eval, "_CLAY");
    args[ARG_IOR] = eval_library(eval, "_USUAL_IOR");
    args[ARG_MATCAP] = value_none();
    return trace_material(eval, args);
}
