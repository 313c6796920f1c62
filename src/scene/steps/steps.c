// The safe step and the clearance of a shape, beside its distance.
//
// Poses, sharp combinations and repeats only pick among their members, so they pass each member's
// own step through, and one steep member does not slow the others. Anything else works on the
// values themselves, and is taken whole: its step is its value over its slope, stated or measured.
#include <math.h>

#include "scene/shapes/tree.h"
#include "scene/steps/estimate.h"

// A region is this much larger than the shapes in it, as a share of its size.
#define REGION_ROOM 0.02

// As a share of a shape's size: too little to see, and enough for floats.
#define HAIR 1e-5

// A squashed shape is taken to understate its distance by no more than this.
#define FLATTEST_SQUASH 0.01

// A stated slope above this says too little about the slope at the surface.
#define LOOSE_SLOPE 2

// Any of these makes a shape's step or clearance differ from its distance.
enum { HAS_OWN_PACES = HAS_SLOPE | HAS_UNKNOWN_SLOPE | HAS_SQUASH | HAS_KNOWN_FILM };

enum { LARGEST_SQUASHED = 8 }; // Shapes in a blend whose clearance is worth a gradient.

static Paces paces_of(SceneBuilder *builder, const Shape *shape, const Node *point,
                      const Bounds *region);

// A shape's distance as a formula of a new variable.
static Formula formula_of(SceneBuilder *builder, const Shape *shape) {
    const Node *variable = ir_variable(builder->graph, shape_width(shape), false, "p");
    return (Formula){variable, shape_distance(builder, shape, variable)};
}

// A squashed shape's distance over its own slope.
static const Node *unsquashed(SceneBuilder *builder, const Shape *shape, const Node *point,
                              const Bounds *region) {
    double size = bounds_size(region);
    Local local = estimate_locally(builder, formula_of(builder, shape), point, size > 0 ? size : 1);
    const Node *slope = ir_op(builder->graph, OP_CLAMP, local.slope,
                              node_number(builder, FLATTEST_SQUASH), ir_number(builder->graph, 1));
    return node_op(builder, OP_DIV, local.value, slope);
}

static Paces stated_paces(SceneBuilder *builder, const Shape *shape, const Node *point,
                          const Bounds *region) {
    Lowered lowered = shape_lower(builder, shape, point);
    Paces paces = {lowered.value, lowered.value};
    if (lowered.slope) paces.step = node_op(builder, OP_DIV, lowered.value, lowered.slope);
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value < 1) paces.clearance = paces.step;
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value > LOOSE_SLOPE) {
        double typical = estimate_slopes(builder, formula_of(builder, shape), region).typical;
        paces.clearance =
            node_over(builder, lowered.value, fmin(typical, shape->leaf->lipschitz.value));
    }
    if (shape->flags & HAS_SQUASH && shape->size <= LARGEST_SQUASHED)
        paces.clearance = unsquashed(builder, shape, point, region);
    return paces;
}

static Paces whole_paces(SceneBuilder *builder, const Shape *shape, const Node *point,
                         const Bounds *region) {
    if (!(shape->flags & HAS_UNKNOWN_SLOPE)) return stated_paces(builder, shape, point, region);
    return estimate_paces(builder, formula_of(builder, shape), point, region);
}

static Bounds roomy(SceneBuilder *builder, const Bounds *bounds) {
    double size = bounds_size(bounds);
    return bounds_grow(builder, bounds, operand_constant(REGION_ROOM * (size > 0 ? size : 1)));
}

// A member may be far smaller than the region, and much steeper away from its own surface.
static Bounds own_region(SceneBuilder *builder, const Shape *shape, const Bounds *region) {
    if (!(shape->flags & HAS_OWN_PACES)) return *region;
    Bounds own = shape_bounds(builder, shape);
    own = roomy(builder, &own);
    own = bounds_meet(builder, &own, region);
    return bounds_is_empty(&own) ? *region : own;
}

// A cell's border often lies right in the box that a formula is cut off at. The cell beyond would
// then show as a film on the box, so the formula is only asked about points a hair inside.
static const Node *point_for_cut_formula(SceneBuilder *builder, const Shape *formula,
                                         const Shape *box, const Node *point,
                                         const Bounds *region) {
    if (formula->kind != SHAPE_LEAF || !(formula->flags & HAS_UNKNOWN_SLOPE) ||
        box->kind != SHAPE_LEAF || !box->leaf->bounds)
        return point;
    Slopes slopes = estimate_slopes(builder, formula_of(builder, formula), region);
    if (slopes.jump == 0) return point;
    Bounds inner = bounds_grow(builder, box->leaf->bounds, operand_constant(-HAIR * slopes.size));
    return bounds_clamp(builder, &inner, point);
}

// Where the two distances keep to a film's ratio, no point is in the body and outside the cutter.
// That holds on the film and all around it, and elsewhere only on sheets too thin to matter.
static Paces joined_paces(SceneBuilder *builder, const Member *member, Paces a, Paces b,
                          const Node *point) {
    const Join *join = member->join;
    Paces paces = {join_values(builder, join, a.step, b.step, point),
                   join_values(builder, join, a.clearance, b.clearance, point)};
    const Film *film = join->film;
    if (!film) return paces;
    const Node *cutter = node_times(builder, shape_distance(builder, member->shape, point),
                                    operand_constant(film->ratio));
    const Node *off = node_op(builder, OP_SUB, shape_distance(builder, film->body, point), cutter);
    const Node *is_near =
        node_op(builder, OP_LESS, node_op(builder, OP_ABS, off, NULL),
                node_number(builder, HAIR * fmax(film->size, film->body_size / 4)));
    return (Paces){node_raised(builder, is_near, paces.step, FILM_STEP * film->size),
                   node_raised(builder, is_near, paces.clearance, FILM_CLEARANCE * film->size)};
}

// A member of an intersection may have no end of its own, and is measured where the others leave
// it.
static bool is_confined(const Join *join, const Bounds *region) {
    return join->kind == JOIN_INTERSECTION && !bounds_is_endless(region);
}

static Paces member_paces(SceneBuilder *builder, const Shape *shape, const Join *join,
                          const Node *point, const Bounds *region) {
    Bounds own = is_confined(join, region) ? *region : own_region(builder, shape, region);
    return paces_of(builder, shape, point, &own);
}

// The fold is taken whole up to its last blend, and member by member from there.
static Paces combination_paces(SceneBuilder *builder, const Shape *shape, const Node *point,
                               const Bounds *region) {
    Members members = shape_members(builder, shape), start = members;
    while (start.count > 1 && join_is_sharp(members.items[start.count - 1].join)) start.count--;
    const Shape *first = shape_of_members(builder, start, shape->span);
    if (members.count == 1) return paces_of(builder, first, point, region);
    if (start.count == members.count) return whole_paces(builder, shape, point, region);
    const Member *next = &members.items[start.count];
    const Node *inner = is_confined(next->join, region)
                            ? point_for_cut_formula(builder, first, next->shape, point, region)
                            : point;
    Paces so_far = member_paces(builder, first, next->join, inner, region);
    for (; next < members.items + members.count; next++)
        so_far = joined_paces(builder, next, so_far,
                              member_paces(builder, next->shape, next->join, point, region), point);
    return so_far;
}

static void trace_copy(SceneBuilder *builder, const Shape *repeat, const Node *point,
                       const Node *cell, const Node **results) {
    Bounds everywhere = bounds_endless(), region = own_region(builder, repeat->child, &everywhere);
    Paces paces = paces_of(builder, repeat->child, point, &region);
    results[0] = paces.step, results[1] = paces.clearance;
    tiling_bind(builder, repeat->tiling, cell, results, TILING_RESULTS);
}

static void merge_copies(SceneBuilder *builder, const Node **so_far, const Node *const *next) {
    for (int i = 0; i < TILING_RESULTS; i++)
        so_far[i] = node_op(builder, OP_MIN, so_far[i], next[i]);
}

static Paces repeat_paces(SceneBuilder *builder, const Shape *shape, const Node *point) {
    const Node *results[TILING_RESULTS];
    tiling_fold(builder, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
    return (Paces){tiling_limit_step(builder, shape, point, results[0]), results[1]};
}

static Paces wrapper_paces(SceneBuilder *builder, const Shape *shape, const Node *point,
                           const Bounds *region) {
    Bounds inner_region = *region;
    if (shape->kind == SHAPE_POSE || shape->kind == SHAPE_STRETCH) {
        Affine to_child = shape_to_child(builder, shape);
        inner_region = bounds_transform(builder, region, &to_child);
    }
    Paces paces =
        paces_of(builder, shape->child, shape_inner_point(builder, shape, point), &inner_region);
    return (Paces){shape_outer_value(builder, shape, paces.step, point),
                   shape_outer_value(builder, shape, paces.clearance, point)};
}

// A twist, a revolution or a sharp extrusion only asks which side of its child's surface a point is
// on. So a formula beneath it is measured by itself, where it has an end to be measured within.
static bool passes_paces(SceneBuilder *builder, const Shape *shape, Bounds *inner_region) {
    const ShapeMap *map = shape->map;
    if (shape_own_flags(shape) & HAS_UNKNOWN_SLOPE || map_reads_values(map) ||
        !(shape->flags & (HAS_UNKNOWN_SLOPE | HAS_KNOWN_FILM)))
        return false;
    Bounds everywhere = bounds_endless();
    *inner_region = own_region(builder, shape->child, &everywhere);
    return !bounds_is_endless(inner_region);
}

static Paces map_paces(SceneBuilder *builder, const Shape *shape, const Node *point,
                       const Bounds *region) {
    Bounds inner_region;
    if (!passes_paces(builder, shape, &inner_region))
        return whole_paces(builder, shape, point, region);
    Paces paces = wrapper_paces(builder, shape, point, &inner_region);
    if (shape->map->lipschitz.function)
        paces.step = node_op(builder, OP_DIV, paces.step,
                             closure_apply(builder, shape->map->lipschitz, &point));
    return paces;
}

// `region` holds all of the shape's surface that matters.
static Paces paces_of(SceneBuilder *builder, const Shape *shape, const Node *point,
                      const Bounds *region) {
    if (!(shape->flags & HAS_OWN_PACES)) return stated_paces(builder, shape, point, region);
    if (shape->kind == SHAPE_COMBINE) return combination_paces(builder, shape, point, region);
    if (shape->kind == SHAPE_REPEAT) return repeat_paces(builder, shape, point);
    if (shape->kind == SHAPE_MAP) return map_paces(builder, shape, point, region);
    if (shape->kind == SHAPE_LEAF || shape_own_flags(shape) & HAS_SQUASH)
        return whole_paces(builder, shape, point, region);
    return wrapper_paces(builder, shape, point, region);
}

void shape_distances(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                     const Node *point, const Node *distances[3]) {
    const Shape *drawn = shape_without_films(builder, shape);
    Bounds region = bounds_is_empty(bounds) ? bounds_endless() : roomy(builder, bounds);
    Paces paces = paces_of(builder, drawn, point, &region);
    bool is_plain = drawn == shape && !(shape->flags & (HAS_SLOPE | HAS_UNKNOWN_SLOPE));
    distances[DISTANCE_VALUE] = is_plain ? paces.step : shape_distance(builder, shape, point);
    distances[DISTANCE_STEP] = paces.step;
    distances[DISTANCE_CLEARANCE] = paces.clearance;
}
