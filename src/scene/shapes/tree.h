// The inside of a shape, and what the files of this folder ask of each other about it.
#pragma once

#include "scene/shapes/shape.h"

typedef enum {
    SHAPE_LEAF,
    SHAPE_PROP,
    SHAPE_COMBINE,
    // Each of the rest has one child.
    SHAPE_POSE,
    SHAPE_STRETCH,
    SHAPE_MAP,
    SHAPE_MATERIAL,
    SHAPE_REPEAT,
    SHAPE_GATE, // The child where a live condition holds, otherwise nothing.
} ShapeKind;

// Scales by a positive number, then moves. It keeps a distance exact.
typedef struct {
    Affine motion;
    Operand scale;
} Pose;

// Any other affine map. The child's distance is multiplied by the least that a length grows.
typedef struct {
    Affine forward, inverse;
    Operand least;
    double evenness; // The least growth of a length over the greatest, at present.
} Stretch;

// How many of the nearest copies along each axis decide the distance.
typedef struct {
    Repeat repeat;
    Operand centre[3]; // Of the child's box.
    Operand copies[3];
    int max_copies; // In all, at any time.
    bool is_exact;  // No copy that is left out is nearer.
} Tiling;

// What holds for a shape if it does for any shape below it.
enum {
    HAS_PROPS = 1,
    HAS_MATERIAL = 2,
    HAS_GLASS = 4,
    HAS_HIDDEN_FACES = 8,   // The distance may fall to zero, or near it, where there is no surface.
    HAS_SLOPE = 16,         // The distance may overstate, by a factor that is stated.
    HAS_UNKNOWN_SLOPE = 32, // Or by one that is not.
    HAS_UNKNOWN_BOUNDS = 64,
    HAS_UNSIGNED = 128,   // It has a surface where the distance falls to zero with no other side.
    HAS_SHEETS = 1 << 18, // And such a surface may have no solid of zeros behind it.
    HAS_CELLS = 1 << 16,  // Copies that differ. The distance may jump, though a safe step is known.
    HAS_SQUASH = 256,     // It may understate so much that it says little about the surface.
    HAS_FRACTAL = 1 << 17,
    HAS_SHEAR = 1 << 19, // A stated slope that comes from bending space, and is a worst case.
    HAS_BUMPS = 512,
    HAS_ATTRIBUTES = 1024,
    HAS_RAW_FORMULA = 2048, // One of the user's own, whose level sets an offset keeps.
};

// Any of these makes a shape's distance unfit to step by.
enum { HAS_OWN_STEP = HAS_SLOPE | HAS_UNKNOWN_SLOPE | HAS_SQUASH | HAS_CELLS };

struct Shape {
    ShapeKind kind;
    Extent extent;
    unsigned flags;
    bool is_all_group; // A sharp union, and so is each combination that its fold starts with.
    int depth;
    double size, fused_size; // Of the whole, and of the largest piece that is one formula.
    Span span;
    const char *name; // The script's, or NULL.
    const Shape *child;
    union {
        const Leaf *leaf;
        const void *payload;
        struct {
            const Shape *const *members;
            int member_count;
            const Join *join;
        };
        const Pose *pose;
        const Stretch *stretch;
        const ShapeMap *map;
        const Material *material;
        const Tiling *tiling;
        const Node *condition;
    };
};

typedef LIST(const Shape *) Shapes;

static inline int shape_width(const Shape *shape) {
    return shape->extent == EXTENT_FLAT ? 2 : 3;
}

static inline bool join_is_sharp(const Join *join) {
    return !join->joint.function && operand_is(join->blend, 0);
}

// Whether a map's surface depends on more than the sign of its child's distance.
static inline bool map_reads_values(const ShapeMap *map) {
    return map->outward.function || (map->distance.function && !map->keeps_sign);
}

static inline bool shape_is_group(const Shape *shape) {
    return shape->kind == SHAPE_COMBINE && shape->join->kind == JOIN_UNION &&
           join_is_sharp(shape->join);
}

// tree.c

// A shape like `model`, which has one child, around another child.
const Shape *shape_wrap(SceneBuilder *builder, const Shape *model, const Shape *child);

// The flags that such a shape adds to its child's.
unsigned shape_own_flags(const Shape *shape);

// A step of a combination's fold. The first one has no join.
typedef struct {
    const Shape *shape;
    const Join *join;
    const char *name; // Of the combination that the fold has become after this step, or NULL.
} Member;

typedef LIST(Member) Members;

// The steps of a fold, with chains of combinations laid end to end and props left out.
Members shape_members(SceneBuilder *builder, const Shape *combination);

// The combination that `members` lists.
const Shape *shape_of_members(SceneBuilder *builder, Members members, Span span);

// transform.c

Pose pose_identity(void);
Pose pose_compose(SceneBuilder *builder, const Pose *outer, const Pose *inner);
Affine pose_affine(SceneBuilder *builder, const Pose *pose);
Affine pose_inverse(SceneBuilder *builder, const Pose *pose);
const Shape *shape_pose(SceneBuilder *builder, const Shape *child, const Pose *pose);

// From a posed or stretched shape's coordinates to its child's, and back.
Affine shape_to_child(SceneBuilder *builder, const Shape *shape);
Affine shape_from_child(SceneBuilder *builder, const Shape *shape);

// The factor on the child's distance.
Operand shape_factor(const Shape *shape);

// shape_bounds.c

// A box around all the points where the distance is at most `level`.
Bounds shape_bounds_at(SceneBuilder *builder, const Shape *shape, Operand level);

// Chooses between the two boxes of a formula that ranges could not close: the proved one that is
// drawn, and the guess that it is framed by. The present values are the guess's in both.
Bounds bounds_resolved(SceneBuilder *builder, Bounds bounds, bool is_drawn);

// lower.c

// A distance, and a bound on its slope: NULL where that is 1.
typedef struct {
    const Node *value, *slope;
} Lowered;

Lowered shape_lower(SceneBuilder *builder, const Shape *shape, const Node *point);

// The same distance, with each largest piece that is a true bound as one call with a slope bound.
const Node *shape_distance_in_groups(SceneBuilder *builder, const Shape *shape, const Node *point);

// As much of a vec3 as the shape takes.
const Node *shape_point(SceneBuilder *builder, const Shape *shape, const Node *point);

// The point that a shape with one child, other than a repeat, hands to it.
const Node *shape_inner_point(SceneBuilder *builder, const Shape *shape, const Node *point);

// The distance that such a shape makes of its child's.
const Node *shape_outer_value(SceneBuilder *builder, const Shape *shape, const Node *value,
                              const Node *point);

// One step of a fold.
const Node *join_values(SceneBuilder *builder, const Join *join, const Node *a, const Node *b,
                        const Node *point);

// The single result of a closure.
const Node *closure_apply(SceneBuilder *builder, Closure closure, const Node *const *args);

// repeat.c

enum { TILING_RESULTS = 2 };

// How to work out a repeat from its copies.
typedef struct {
    // Traces one copy at a point in its own coordinates.
    void (*trace)(SceneBuilder *builder, const Shape *repeat, const Node *point, const Node *cell,
                  const Node **results);
    // Folds the results of one more copy into `so_far`.
    void (*merge)(SceneBuilder *builder, const Node **so_far, const Node *const *next);
} TilingFold;

void tiling_fold(SceneBuilder *builder, const Shape *repeat, const Node *point,
                 const TilingFold *fold, const Node **results);

// A point in the coordinates of the copy in a cell.
const Node *tiling_local_point(SceneBuilder *builder, const Tiling *tiling, const Node *point,
                               const Node *cell);

// Puts a cell in place of the variable that the child was made with.
void tiling_bind(SceneBuilder *builder, const Tiling *tiling, const Node *cell, const Node **nodes,
                 int count);

// Shortens a step among the nearest copies, so that it does not pass one that is not looked at.
const Node *tiling_limit_step(SceneBuilder *builder, const Shape *shape, const Node *point,
                              const Node *step);

// By how much repeating a child multiplies the work: the copies looked at, or those unfolded.
double tiling_weight(const Tiling *tiling, const Shape *child);

// The copies as shapes of their own if they are few, otherwise none.
Shapes tiling_unfold(SceneBuilder *builder, const Shape *shape);

// support.c

// Where a shape really ends along an axis, on the side of `sign`, as far as about `work`
// instructions show. It is the side of `bounds`, which has an end, if no better is found.
double shape_search_end(SceneBuilder *builder, const Shape *shape, const Bounds *bounds, int axis,
                        int sign, int64_t work);

// steps/

// Each of DISTANCE_VALUE, DISTANCE_STEP and DISTANCE_CLEARANCE, for a shape with these bounds. If
// no safe step is known it returns false, and the last two are the formula to draw.
bool shape_distances(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                     const Node *point, const Node *distances[3]);

// The traits of a shape's kernel; see scene.h.
unsigned shape_traits(const Shape *shape, bool is_ranged);

// A safe step for a formula of a variable, or NULL.
const Node *prove_step(SceneBuilder *builder, const Node *point, const Node *formula,
                       const Bounds *bounds);

// HAS_UNSIGNED and HAS_SHEETS, as they hold for a formula or a term that it is the least of.
unsigned formula_zero_flags(SceneBuilder *builder, Closure formula);
bool formula_iterates(Closure formula);

// The slope to trust a fractal's formula with, or 0 if it is no estimate of a distance.
double formula_trusted_slope(SceneBuilder *builder, Closure formula, const Bounds *bounds,
                             bool iterates);

// Whether any of a few hundred rays, stepping by the formula over this slope, lands inside it.
bool formula_oversteps(SceneBuilder *builder, Closure formula, const Bounds *bounds, double slope);

// Whether it can be proved to be its own mirror image across an axis.
bool shape_is_symmetric(SceneBuilder *builder, const Shape *shape, int axis, Operand centre,
                        double size);

// surface.c

// A material on a whole instance, and the way from the instance's coordinates to the material's.
typedef struct Coat {
    const Material *material;
    const Pose *pose; // Of the place where it was applied, in the world.
    const struct Coat *outer;
} Coat;

typedef struct {
    Closure fields; // As a material's.
    Operand glow;
    bool is_glass;
} Finish;

// The materials of a shape that `motion` puts in the world, under further coats, innermost first.
Finish shape_finish(SceneBuilder *builder, const Shape *shape, const Affine *motion,
                    const Coat *coats, const Material *clay);

// split.c

// `name` is that of the piece, or else of the nearest shape around it that has one.
typedef void PieceVisitor(void *context, const Shape *shape, const Pose *pose, const Coat *coats,
                          const char *name);

// Visits in source order the pieces that a shape is the sharp union of.
void shape_split(SceneBuilder *builder, const Shape *shape, PieceVisitor *visit, void *context);
