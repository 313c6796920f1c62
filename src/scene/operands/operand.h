// Arithmetic on numbers that may be live, and the boxes and affine maps made of them.
//
// Most numbers of most scenes are constant, and those stay plain doubles. A live one also carries
// its value at the time of compiling, which serves for estimates and for the default camera.
#pragma once

#include "base/map.h"
#include "scene/scene.h"

// What shapes are made with: one for each compilation.
typedef struct SceneBuilder {
    Graph *graph;
    Arena *arena;
    Scene *scene;
    double time;
    LIST(float) uniforms; // At the time of compiling; see `scene_builder_uniforms`.
    int param_count;      // Those that are in `uniforms` so far.
    int64_t work;         // Instructions run so far to search formulas.
    Map cells;            // The range of each variable that stands for a cell of a repeat.
    Map found_bounds, proved_slopes;
    // A boolean variable in the sides of boxes that ranges could not close. It chooses between the
    // proved side, which is drawn, and the guessed one.
    const Node *is_drawn;
    bool groups_distances; // See `shape_distance_in_groups`.
} SceneBuilder;

// Stands for a param, a time or a cell with no end, in a way that keeps products finite.
#define UNKNOWN_LIMIT 1e9

// A side with no end lies at SCENE_ENDLESS. A box with nothing in it has low above high.
typedef struct {
    Operand low[3], high[3];
} Bounds;

// Takes p to rows * (p, 1).
typedef struct {
    Operand rows[3][4];
} Affine;

// The scene needs its graph, and each param before a shape uses it.
SceneBuilder *scene_builder_new(Scene *scene, double time);
const float *scene_builder_uniforms(SceneBuilder *builder);

// The variables that some nodes depend on.
NodeList nodes_variables(Arena *arena, const Node *const *roots, int count);

static inline Operand operand_constant(double value) {
    return (Operand){.value = value};
}

static inline bool operand_is(Operand operand, double value) {
    return !operand.live && operand.value == value;
}

// One operand for each element of the node.
void operands_from_node(SceneBuilder *builder, const Node *node, Operand *operands);
Operand operand_from_node(SceneBuilder *builder, const Node *node);
const Node *operands_node(SceneBuilder *builder, const Operand *operands, int count);
const Node *operand_node(SceneBuilder *builder, Operand operand);

// An elementwise operation. Arguments beyond its arity are constants.
Operand operand_op(SceneBuilder *builder, Op op, Operand a, Operand b, Operand c);

static inline Operand operand_binary(SceneBuilder *builder, Op op, Operand a, Operand b) {
    return operand_op(builder, op, a, b, operand_constant(0));
}

static inline Operand operand_unary(SceneBuilder *builder, Op op, Operand a) {
    return operand_binary(builder, op, a, operand_constant(0));
}

// These three are most of the work of placing a crowd of shapes, so constants take no call.
static inline Operand operand_add(SceneBuilder *builder, Operand a, Operand b) {
    if (a.live || b.live) return operand_binary(builder, OP_ADD, a, b);
    return operand_constant(a.value + b.value);
}

static inline Operand operand_sub(SceneBuilder *builder, Operand a, Operand b) {
    if (a.live || b.live) return operand_binary(builder, OP_SUB, a, b);
    return operand_constant(a.value - b.value);
}

static inline Operand operand_mul(SceneBuilder *builder, Operand a, Operand b) {
    if (a.live || b.live) return operand_binary(builder, OP_MUL, a, b);
    return operand_constant(a.value * b.value);
}

// A constant that may differ between instances that share a kernel.
static inline const Node *node_number(SceneBuilder *builder, double value) {
    return operand_node(builder, operand_constant(value));
}

// An operation on one or two nodes.
static inline const Node *node_op(SceneBuilder *builder, Op op, const Node *a, const Node *b) {
    return ir_op(builder->graph, op, a, b, NULL);
}

static inline const Node *node_times(SceneBuilder *builder, const Node *node, Operand factor) {
    if (operand_is(factor, 1)) return node;
    return node_op(builder, OP_MUL, node, operand_node(builder, factor));
}

static inline const Node *node_over(SceneBuilder *builder, const Node *node, double divisor) {
    return node_times(builder, node, operand_constant(1 / divisor));
}

// What the result of a call, or an alias, stands for. It is NULL for any other node.
const Node *node_inlined(SceneBuilder *builder, const Node *node);

Affine affine_identity(void);
Affine affine_scaling(const Operand by[3]);
Affine affine_rotation(SceneBuilder *builder, const Operand unit_axis[3], Operand angle);
// First `inner`, then `outer`.
Affine affine_compose(SceneBuilder *builder, const Affine *outer, const Affine *inner);
Affine affine_inverse(SceneBuilder *builder, const Affine *affine);
// The same, quicker, for a map that keeps lengths.
Affine affine_inverse_motion(SceneBuilder *builder, const Affine *motion);
Operand affine_determinant(SceneBuilder *builder, const Affine *affine);
// At least the most that it lengthens a vector of this width.
Operand affine_greatest_stretch(SceneBuilder *builder, const Affine *affine, int width);
bool affine_is_live(const Affine *affine);
bool affines_are_equal(const Affine *a, const Affine *b);

// The image of a vec2 or vec3. A direction is not shifted, and not normalized either.
const Node *affine_point(SceneBuilder *builder, const Affine *affine, const Node *point);
const Node *affine_direction(SceneBuilder *builder, const Affine *affine, const Node *direction);

Bounds bounds_empty(void);
Bounds bounds_endless(void);
Bounds bounds_from_operands(const Operand *low, const Operand *high, int width);
Bounds bounds_centred(SceneBuilder *builder, const Operand half[3], int width);
Bounds bounds_at_present(const Bounds *bounds);
bool bounds_is_empty(const Bounds *bounds); // At all times.
bool bounds_is_live(const Bounds *bounds);

// These four judge by the present values.
bool bounds_side_is_endless(double side);
bool bounds_axis_is_endless(const Bounds *bounds, int axis);
bool bounds_is_endless(const Bounds *bounds);
double bounds_size(const Bounds *bounds); // The longest side that has two ends, or 0.

Bounds bounds_join(SceneBuilder *builder, const Bounds *a, const Bounds *b);
Bounds bounds_meet(SceneBuilder *builder, const Bounds *a, const Bounds *b);
Bounds bounds_grow(SceneBuilder *builder, const Bounds *bounds, Operand amount);
void bounds_grow_axis(SceneBuilder *builder, Bounds *bounds, int axis, Operand amount);
Bounds bounds_transform(SceneBuilder *builder, const Bounds *bounds, const Affine *affine);

// The signed distance from a vec2 or vec3 to the box.
const Node *bounds_distance(SceneBuilder *builder, const Bounds *bounds, const Node *point);
