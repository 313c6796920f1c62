// The functions that the passes derive from a kernel which has no safe step of its own.
#include "ir/passes/passes.h"
#include "ir/program/program.h"
#include "scene/instances/kernel.h"

// A ray ends within this many of a normal's spacings from the surface that stopped it.
#define NEAR_IN_SPACINGS 7

// Far from its surface, the slope of a polynomial understates the distance by about its degree.
#define MOST_FLATTENED 4

// A function in the making, of the point, perhaps more inputs, and the kernel's operands.
typedef struct {
    Graph *graph;
    PassInput input;
    const Node *extras[3];
    NodeList inputs;
} Derived;

static Derived derived_begin(SceneBuilder *builder, const Function *kernel, int extra_count,
                             int extra_width, const char *extra_name) {
    Graph *graph = builder->graph;
    const Node **args = ARENA_ARRAY(builder->arena, const Node *, kernel->input_count);
    Derived derived = {graph, {kernel, DISTANCE_STEP, args}};
    for (int i = 0; i < kernel->input_count; i++) {
        args[i] = ir_variable(graph, kernel->inputs[i]->width, false, kernel->input_names[i]);
        LIST_PUSH(builder->arena, &derived.inputs, args[i]);
        for (int k = 0; k < extra_count && i == 0; k++) {
            derived.extras[k] = ir_variable(graph, extra_width, false, extra_name);
            LIST_PUSH(builder->arena, &derived.inputs, derived.extras[k]);
        }
    }
    return derived;
}

static const Function *derived_close(const Derived *derived, const char *name,
                                     const Node *const *results, int count) {
    return ir_close(derived->graph, name, CAPTURE_NOTHING, derived->inputs.items,
                    derived->inputs.count, results, count)
        .function;
}

static const Node *over_slope(SceneBuilder *builder, const Node *value, const Node *slope) {
    slope = node_op(builder, OP_MAX, slope, ir_number(builder->graph, 1e-30));
    return ir_op(builder->graph, OP_CLAMP, node_op(builder, OP_DIV, value, slope),
                 ir_number(builder->graph, -SCENE_ENDLESS),
                 ir_number(builder->graph, SCENE_ENDLESS));
}

// The distance to where the formula would be zero if its slope held.
static const Node *linear_distance(SceneBuilder *builder, const Derivatives *found) {
    return over_slope(builder, found->value, node_op(builder, OP_LENGTH, found->gradient, NULL));
}

// A steep slope seldom holds for long, and would show each bump of a formula in its shadow. So it
// counts as 1, which is gentle for the formula as it has been scaled, or as a share of itself.
static const Node *clearance(SceneBuilder *builder, const Derivatives *found) {
    const Node *slope = node_op(builder, OP_LENGTH, found->gradient, NULL);
    const Node *gentle = node_op(builder, OP_MIN, slope, ir_number(builder->graph, 1));
    return over_slope(builder, found->value,
                      node_op(builder, OP_MAX, gentle, node_over(builder, slope, MOST_FLATTENED)));
}

// A surface is the wall of a jump if one is near and no zero is. A pole only looks like a zero.
static const Node *at_wall(SceneBuilder *builder, const Derivatives *found, const Node *spacing) {
    const Node *distance = linear_distance(builder, found);
    const Node *near = node_times(builder, spacing, operand_constant(NEAR_IN_SPACINGS));
    const Node *is_pole = node_op(builder, OP_LESS, found->border, ir_number(builder->graph, 0));
    const Node *is_no_zero =
        node_op(builder, OP_LESS, near, node_op(builder, OP_ABS, distance, NULL));
    return node_op(builder, OP_AND, node_op(builder, OP_OR, is_pole, is_no_zero),
                   node_op(builder, OP_LESS, node_op(builder, OP_ABS, found->border, NULL), near));
}

// Where the gradient vanishes on a surface, it points elsewhere just beside it. So it is taken as
// close as a ray's hit is known, unless the formula may be flat on the other side.
static const Node *point_for_normal(SceneBuilder *builder, const Derived *derived,
                                    unsigned traits) {
    const Node *point = derived->input.args[0], *onto[3];
    if (traits & (KERNEL_TOUCHES | KERNEL_IS_UNSIGNED)) return point;
    for (int i = 0; i < 3; i++) onto[i] = ir_lane(builder->graph, derived->extras[0], i);
    return node_op(
        builder, OP_ADD, point,
        node_times(builder, ir_vector(builder->graph, onto, 3), operand_constant(31.0 / 32)));
}

static const Function *derive_normal(SceneBuilder *builder, const Function *kernel,
                                     unsigned traits) {
    Graph *graph = builder->graph;
    Derived derived = derived_begin(builder, kernel, 1, 4, "onto");
    const Node **args = arena_copy(builder->arena, derived.input.args,
                                   (size_t)kernel->input_count * sizeof(Node *));
    args[0] = point_for_normal(builder, &derived, traits);
    Derivatives found = pass_gradient(graph, (PassInput){kernel, DISTANCE_STEP, args});
    const Node *normal = node_op(builder, OP_NORMALIZE, found.gradient, NULL);
    const Node *distance = clearance(builder, &found);
    if (found.border) {
        const Node *is_wall = at_wall(builder, &found, ir_lane(graph, derived.extras[0], 3));
        const Node *side = node_op(builder, OP_SIGN, found.value, NULL);
        const Node *to_wall = node_op(builder, OP_ABS, found.border, NULL);
        normal = ir_op(graph, OP_SELECT, is_wall,
                       node_op(builder, OP_MUL, found.border_normal, side), normal);
        distance =
            ir_op(graph, OP_SELECT, is_wall, node_op(builder, OP_MUL, to_wall, side), distance);
    }
    return derived_close(&derived, "shape_normal", (const Node *[]){normal, distance}, 2);
}

static const Function *derive_segment(SceneBuilder *builder, const Function *kernel) {
    Derived derived = derived_begin(builder, kernel, 1, 3, "ahead");
    Segment segment = pass_segment(builder->graph, derived.input, derived.extras[0], NULL);
    Derivatives found = pass_gradient(builder->graph, derived.input);
    const Node *results[] = {[SEGMENT_VALUE] = segment.value,
                             [SEGMENT_CLEARANCE] = clearance(builder, &found),
                             [SEGMENT_SHARE] = segment.share,
                             [SEGMENT_BORDER] = segment.border};
    return derived_close(&derived, "shape_along", results, COUNT_OF(results));
}

static const Function *derive_cone(SceneBuilder *builder, const Function *kernel) {
    Derived derived = derived_begin(builder, kernel, 3, 3, "ahead");
    Segment cone =
        pass_segment(builder->graph, derived.input, derived.extras[0], derived.extras + 1);
    return derived_close(&derived, "shape_around", (const Node *[]){cone.share}, 1);
}

static const Function *derive_distances(SceneBuilder *builder, const Function *kernel) {
    Derived derived = derived_begin(builder, kernel, 0, 0, NULL);
    Derivatives found = pass_gradient(builder->graph, derived.input);
    const Node *results[3];
    ir_inline(builder->graph, (Closure){kernel}, derived.input.args, results);
    results[DISTANCE_STEP] = results[DISTANCE_CLEARANCE] = clearance(builder, &found);
    return derived_close(&derived, kernel->name, results, COUNT_OF(results));
}

// Only a choice or a jump can leave a face where there is no surface.
static bool may_hide_faces(const Function *kernel) {
    Arena *arena = arena_new();
    const Program *program = program_for_analysis(arena, kernel, DISTANCE_STEP, 3, false);
    bool may_hide = false;
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        bool picks = in->op == OP_MIN || in->op == OP_MAX || in->op == OP_BLEND;
        may_hide |=
            in->changes == CHANGES_IN_STEPS || in->op == OP_TEXTURE ||
            (picks && program->code[in->args[0]].changes && program->code[in->args[1]].changes);
    }
    arena_free(arena);
    return may_hide;
}

void kernel_derive(SceneBuilder *builder, Kernel *kernel) {
    if (!may_hide_faces(kernel->function)) kernel->traits &= ~(unsigned)KERNEL_UNDERSTATES;
    double largest = graph_largest(builder->graph);
    kernel->segment = derive_segment(builder, kernel->function);
    kernel->cone = derive_cone(builder, kernel->function);
    kernel->normal = derive_normal(builder, kernel->function, kernel->traits);
    kernel->function = derive_distances(builder, kernel->function);
    pass_uncount(builder->graph, largest);
}
