// Arithmetic on numbers that may be live, and the boxes and affine maps made of them.
//
// Most numbers of most scenes are constant, and those stay plain doubles. A live one also carries
// its value at the time of compiling, which serves for estimates and for the default camera.
#pragma once

#include "base/map.h"
#include "scene/scene.h"

// What shapes are made with: one for each compilation.
typedef struct Modeller {
    Graph *graph;
    Arena *arena;
    Scene *scene;
    double time;
    LIST(float) uniforms; // At the time of compiling; see `modeller_uniforms`.
    Map cells;            // The range of each variable that stands for a cell of a repeat.
    Map found_bounds, step_rules;
} Modeller;

// A side with no end lies at SCENE_ENDLESS. A box with nothing in it has low above high.
typedef struct {
    Operand low[3], high[3];
} Bounds;

// Takes p to rows * (p, 1).
typedef struct {
    Operand rows[3][4];
} Affine;

// The scene needs its graph, and each param before a shape uses it.
Modeller *modeller_new(Scene *scene, double time);
const float *modeller_uniforms(Modeller *modeller);

static inline Operand operand_constant(double value) {
    return (Operand){.value = value};
}

static inline bool operand_is(Operand operand, double value) {
    return !operand.live && operand.value == value;
}

// One operand for each element of the node.
void operands_from_node(Modeller *modeller, const Node *node, Operand *operands);
Operand operand_from_node(Modeller *modeller, const Node *node);
const Node *operands_node(Modeller *modeller, const Operand *operands, int count);
const Node *operand_node(Modeller *modeller, Operand operand);

Operand operand_unary(Modeller *modeller, Op op, Operand a);
Operand operand_binary(Modeller *modeller, Op op, Operand a, Operand b);

Affine affine_identity(void);
Affine affine_rotation(Modeller *modeller, const Operand unit_axis[3], Operand angle);
// First `inner`, then `outer`.
Affine affine_compose(Modeller *modeller, const Affine *outer, const Affine *inner);
Affine affine_inverse(Modeller *modeller, const Affine *affine);
bool affine_is_live(const Affine *affine);

// The image of a vec2 or vec3. A direction is not shifted, and not normalized either.
const Node *affine_point(Modeller *modeller, const Affine *affine, const Node *point);
const Node *affine_direction(Modeller *modeller, const Affine *affine, const Node *direction);

Bounds bounds_empty(void);
Bounds bounds_endless(void);
bool bounds_is_empty(const Bounds *bounds);
bool bounds_is_endless(const Bounds *bounds);
bool bounds_is_live(const Bounds *bounds);
double bounds_size(const Bounds *bounds); // The longest side that has two ends, or 0.
Bounds bounds_join(Modeller *modeller, const Bounds *a, const Bounds *b);
Bounds bounds_meet(Modeller *modeller, const Bounds *a, const Bounds *b);
Bounds bounds_grow(Modeller *modeller, const Bounds *bounds, Operand amount);
Bounds bounds_transform(Modeller *modeller, const Bounds *bounds, const Affine *affine);
Bounds bounds_from_nodes(Modeller *modeller, const Node *low, const Node *high);
