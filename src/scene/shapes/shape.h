// The tree of shapes that a script builds, and the way from that tree to a scene's instances.
//
// Shapes never change and may be shared, so the tree is really a graph. The point of a flat shape
// is a vec2, and that of a solid one a vec3. All closures here are closed with CAPTURE_OPERANDS.
// The constructors check nothing: their callers keep flat from solid, and hold to the limits.
#pragma once

#include "scene/operands/operand.h"

enum {
    SHAPE_MAX_SIZE = 1 << 20, // Shapes in a tree, with each shared one counted for every use.
    SHAPE_MAX_FUSED = 100000, // Those that blends, cuts and deformations make into one formula.
    SHAPE_MAX_DEPTH = 1000,   // Nesting. A chain of one kind of combination counts once.
    SHAPE_MAX_OVERLAP = 4096, // Copies in a repeat that may reach one point.
};

// The distance to nothing at all.
#define SHAPE_FAR 1e9

typedef struct Shape Shape;

// What a shape is made of. A group of props alone, or of nothing, has no extent.
typedef enum { EXTENT_NONE, EXTENT_FLAT, EXTENT_SOLID } Extent;

typedef struct {
    Closure fields; // (point: vec3, normal: vec3, matcap's uv: vec2) -> each SurfaceField.
    Operand glow;   // The reach of its halo.
    bool is_glass;
    bool only_adds;  // Its emission adds to the material beneath, and its other fields are unused.
    Closure opacity; // Optional, with the inputs of `fields`: its share over the material beneath.
    bool has_bumps;  // Its height adds to any other, even through a material that covers it.
} Material;

static inline bool material_hides_others(const Material *material) {
    return !material->only_adds && !material->opacity.function;
}

// A value that a formula gives beside its distance, for materials to read.
typedef struct {
    const char *name; // Interned, so equal names have one address.
    Closure value;    // (point) -> a number or a vector.
} Attribute;

typedef LIST(Attribute) AttributeList;

typedef struct {
    Closure distance; // (point) -> number.
    bool is_flat;
    // Unless `is_exact`, the shape is cut off at these. With NULL they are searched for.
    const Bounds *bounds;
    bool is_exact;
    bool is_imported;  // From GLSL, where a long formula is written to be marched as a distance.
    bool is_plane;     // The distance is y.
    Operand lipschitz; // It is trusted. With 0, the formula's steps are proved.
    AttributeList attributes;
    Closure ray; // Optional: (origin, direction, the first values that `distance` captures) -> t.
} Leaf;

// A change to the point that goes into a shape, to the distance that comes out, or to both. Each
// closure may be left out. What is not stated is searched for or proved.
typedef struct {
    Closure point;    // (point) -> the child's point.
    Closure distance; // (the child's distance, point) -> distance.
    Closure outward;  // (point) -> a number to take from the distance, in place of `distance`.
    // (low, high, level) -> (low, high): from the child's box to the one where the distance is at
    // most `level`. A map that keeps the point needs none.
    Closure bounds;
    // (point) -> by how much the map can steepen the distance between there and the shape.
    Closure lipschitz;
    bool keeps_slope; // In place of `lipschitz`: it never steepens the distance.
    bool is_flat;     // Of the result.
    bool has_reach;
    Operand reach;    // The distance is at least the child's less this.
    bool is_measured; // It leaves a true distance, whatever the child's is.
    bool keeps_order; // A greater distance going in is a greater one coming out.
    bool keeps_sign;  // Its surface depends on nothing but the sign of the child's distance.
    bool is_wall;     // It only changes the distance, and keeps the order of those outside.
    bool is_extrusion;
} ShapeMap;

typedef enum { JOIN_UNION, JOIN_INTERSECTION, JOIN_DIFFERENCE } JoinKind;

// How a combination folds its members, from the left.
typedef struct {
    JoinKind kind;
    Operand blend;
    // In place of the blend: (a, b, point) -> distance, where b is not negated for a difference.
    Closure joint;
    Closure share;     // With a joint, optional: (a, b, point) -> b's share of the material.
    Operand reach;     // The joint's distance is at least the sharp one less this.
    Operand lipschitz; // By how much the joint can steepen the distance; 0 if that is not known.
} Join;

typedef struct {
    Operand spacing[3]; // A constant 0 leaves the axis alone.
    Operand count[3];   // A constant 0 is endless. It is 1 for an axis that is left alone.
    const Node *cell;   // From `shape_cell`, if the child was made from one.
} Repeat;

// A light, a camera or a setting, where the transforms around it have put it.
typedef struct {
    const void *payload;
    const Affine *to_world; // NULL if nothing moved it.
    Operand scale;          // By how much lengths have grown.
    const Node *condition;  // A live boolean that it depends on, or NULL.
    Span span;
} Prop;

typedef LIST(Prop) PropList;

// Each `span` is the user's call.
const Shape *shape_leaf(SceneBuilder *builder, const Leaf *leaf, Span span);
const Shape *shape_prop(SceneBuilder *builder, const void *payload, Span span);
const Shape *shape_map(SceneBuilder *builder, const Shape *child, const ShapeMap *map);
const Shape *shape_material(SceneBuilder *builder, const Shape *child, const Material *material);
const Shape *shape_repeat(SceneBuilder *builder, const Shape *child, const Repeat *repeat);
const Shape *shape_combine(SceneBuilder *builder, const Shape *const *members, int count,
                           const Join *join, Span span);

// The sharp union of any number of shapes, even none.
const Shape *shape_group(SceneBuilder *builder, const Shape *const *members, int count, Span span);

// One of two shapes, by a live boolean. Either may be NULL, for nothing.
const Shape *shape_select(SceneBuilder *builder, const Node *condition, const Shape *if_true,
                          const Shape *if_false, Span span);

// Moves a shape by a map that keeps lengths; scales it; or applies any map that has an inverse.
const Shape *shape_move(SceneBuilder *builder, const Shape *child, const Affine *motion);
const Shape *shape_scale(SceneBuilder *builder, const Shape *child, const Operand by[3]);
const Shape *shape_transform(SceneBuilder *builder, const Shape *child, const Affine *affine);

// A new vec3 variable for the whole-number cell of a repeat, from 0 where there is a count.
const Node *shape_cell(SceneBuilder *builder, const Operand count[3]);

// How many cells a repeat has, or 0 if that is endless or live.
double repeat_cell_count(const Repeat *repeat);

// The cell with a given number in a repeat of constant counts, and a shape moved to that cell.
void repeat_cell_at(const Repeat *repeat, int number, double cell[3]);
const Shape *shape_in_place(SceneBuilder *builder, const Shape *shape, const Repeat *repeat,
                            const double cell[3]);

// Names a shape that has no name yet. Like a formula's, it only serves to make shaders readable.
void shape_name(const Shape *shape, const char *name);

Span shape_span(const Shape *shape);
Extent shape_extent(const Shape *shape);
bool shape_has_props(const Shape *shape);
double shape_size(const Shape *shape);
double shape_fused_size(const Shape *shape);
int shape_depth(const Shape *shape);

// The distance that the script defines, at a point of the shape's width.
const Node *shape_distance(SceneBuilder *builder, const Shape *shape, const Node *point);

// The attributes of a shape's formulas. Of those with one name and one width, it lists the first.
AttributeList shape_attributes(SceneBuilder *builder, const Shape *shape);

// One of them at a vec3, from the formula whose surface is there. It mixes across a blend.
const Node *shape_attribute(SceneBuilder *builder, const Shape *shape, const char *name,
                            const Node *point);

// A box around the shape. A flat one has no depth.
Bounds shape_bounds(SceneBuilder *builder, const Shape *shape);

// Whether a shape is sure to have no points, at any time. A formula is let off, since one that is
// never below zero may well be meant for `--probe`.
bool shape_is_void(SceneBuilder *builder, const Shape *shape);

// Where a shape whose box has an end really ends at present, along an axis and on the side of
// `sign`.
double shape_end(SceneBuilder *builder, const Shape *shape, int axis, int sign);

// The same for a shape that changes with time, as a formula. It is exact for an exact distance, and
// otherwise lies between the end and that side of its bounds.
const Node *shape_live_end(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                           int axis, int sign);

// The props in a shape, in source order.
PropList shape_props(SceneBuilder *builder, const Shape *shape);

// Fills in the scene's instances, kernels, operands, same_surface, low, high and is_flat, and sets
// is_animated if an instance depends on time. `clay` is the material of shapes that have none.
void shape_make_instances(SceneBuilder *builder, const Shape *shape, const Material *clay);
