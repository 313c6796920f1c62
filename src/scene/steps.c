// The safe step and the clearance of a shape, beside its distance.
//
// Poses, sharp combinations and repeats only pick among their members, so they pass each member's
// own step through, and one steep member does not slow the others. Anything else works on the
// values themselves, and is taken whole: its step is its value over its slope, stated or measured.
#include <math.h>

#include "scene/estimate.h"
#include "scene/tree.h"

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

static Paces paces_of(Modeller *modeller, const Shape *shape, const Node *point,
                      const Bounds *region);

// A shape's distance as a formula of a new variable.
static Formula formula_of(Modeller *modeller, const Shape *shape) {
    const Node *variable = formula_variable(modeller->graph, shape_width(shape), false, "p");
    return (Formula){variable, shape_distance(modeller, shape, variable)};
}

// A squashed shape's distance over its own slope.
static const Node *unsquashed(Modeller *modeller, const Shape *shape, const Node *point,
                              const Bounds *region) {
    double size = bounds_size(region);
    Local local =
        estimate_locally(modeller, formula_of(modeller, shape), point, size > 0 ? size : 1);
    const Node *slope =
        formula_op(modeller->graph, OP_CLAMP, local.slope, node_number(modeller, FLATTEST_SQUASH),
                   formula_number(modeller->graph, 1));
    return node_op(modeller, OP_DIV, local.value, slope);
}

static Paces stated_paces(Modeller *modeller, const Shape *shape, const Node *point,
                          const Bounds *region) {
    Lowered lowered = shape_lower(modeller, shape, point);
    Paces paces = {lowered.value, lowered.value};
    if (lowered.slope) paces.step = node_op(modeller, OP_DIV, lowered.value, lowered.slope);
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value < 1) paces.clearance = paces.step;
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value > LOOSE_SLOPE) {
        double typical = estimate_slopes(modeller, formula_of(modeller, shape), region).typical;
        paces.clearance =
            node_over(modeller, lowered.value, fmin(typical, shape->leaf->lipschitz.value));
    }
    if (shape->flags & HAS_SQUASH && shape->size <= LARGEST_SQUASHED)
        paces.clearance = unsquashed(modeller, shape, point, region);
    return paces;
}

static Paces whole_paces(Modeller *modeller, const Shape *shape, const Node *point,
                         const Bounds *region) {
    if (!(shape->flags & HAS_UNKNOWN_SLOPE)) return stated_paces(modeller, shape, point, region);
    return estimate_paces(modeller, formula_of(modeller, shape), point, region);
}

static Bounds roomy(Modeller *modeller, const Bounds *bounds) {
    double size = bounds_size(bounds);
    return bounds_grow(modeller, bounds, operand_constant(REGION_ROOM * (size > 0 ? size : 1)));
}

// A member may be far smaller than the region, and much steeper away from its own surface.
static Bounds own_region(Modeller *modeller, const Shape *shape, const Bounds *region) {
    if (!(shape->flags & HAS_OWN_PACES)) return *region;
    Bounds own = shape_bounds(modeller, shape);
    own = roomy(modeller, &own);
    own = bounds_meet(modeller, &own, region);
    return bounds_is_empty(&own) ? *region : own;
}

// A cell's border often lies right in the box that a formula is cut off at. The cell beyond would
// then show as a film on the box, so the formula is only asked about points a hair inside.
static const Node *point_for_cut_formula(Modeller *modeller, const Shape *formula, const Shape *box,
                                         const Node *point, const Bounds *region) {
    if (formula->kind != SHAPE_LEAF || !(formula->flags & HAS_UNKNOWN_SLOPE) ||
        box->kind != SHAPE_LEAF || !box->leaf->bounds)
        return point;
    Slopes slopes = estimate_slopes(modeller, formula_of(modeller, formula), region);
    if (slopes.jump == 0) return point;
    Bounds inner = bounds_grow(modeller, box->leaf->bounds, operand_constant(-HAIR * slopes.size));
    return bounds_clamp(modeller, &inner, point);
}

// Where the two distances keep to a film's ratio, no point is in the body and outside the cutter.
// That holds on the film and all around it, and elsewhere only on sheets too thin to matter.
static Paces joined_paces(Modeller *modeller, const Member *member, Paces a, Paces b,
                          const Node *point) {
    const Join *join = member->join;
    Paces paces = {join_values(modeller, join, a.step, b.step, point),
                   join_values(modeller, join, a.clearance, b.clearance, point)};
    const Film *film = join->film;
    if (!film) return paces;
    const Node *cutter = node_times(modeller, shape_distance(modeller, member->shape, point),
                                    operand_constant(film->ratio));
    const Node *off =
        node_op(modeller, OP_SUB, shape_distance(modeller, film->body, point), cutter);
    const Node *is_near =
        node_op(modeller, OP_LESS, node_op(modeller, OP_ABS, off, NULL),
                node_number(modeller, HAIR * fmax(film->size, film->body_size / 4)));
    return (Paces){node_raised(modeller, is_near, paces.step, FILM_STEP * film->size),
                   node_raised(modeller, is_near, paces.clearance, FILM_CLEARANCE * film->size)};
}

// A member of an intersection may have no end of its own, and is measured where the others leave
// it.
static bool is_confined(const Join *join, const Bounds *region) {
    return join->kind == JOIN_INTERSECTION && !bounds_is_endless(region);
}

static Paces member_paces(Modeller *modeller, const Shape *shape, const Join *join,
                          const Node *point, const Bounds *region) {
    Bounds own = is_confined(join, region) ? *region : own_region(modeller, shape, region);
    return paces_of(modeller, shape, point, &own);
}

// The fold is taken whole up to its last blend, and member by member from there.
static Paces combination_paces(Modeller *modeller, const Shape *shape, const Node *point,
                               const Bounds *region) {
    Members members = shape_members(modeller, shape), start = members;
    while (start.count > 1 && join_is_sharp(members.items[start.count - 1].join)) start.count--;
    const Shape *first = shape_of_members(modeller, start, shape->span);
    if (members.count == 1) return paces_of(modeller, first, point, region);
    if (start.count == members.count) return whole_paces(modeller, shape, point, region);
    const Member *next = &members.items[start.count];
    const Node *inner = is_confined(next->join, region)
                            ? point_for_cut_formula(modeller, first, next->shape, point, region)
                            : point;
    Paces so_far = member_paces(modeller, first, next->join, inner, region);
    for (; next < members.items + members.count; next++)
        so_far =
            joined_paces(modeller, next, so_far,
                         member_paces(modeller, next->shape, next->join, point, region), point);
    return so_far;
}

static void trace_copy(Modeller *modeller, const Shape *repeat, const Node *point, const Node *cell,
                       const Node **results) {
    Bounds everywhere = bounds_endless(), region = own_region(modeller, repeat->child, &everywhere);
    Paces paces = paces_of(modeller, repeat->child, point, &region);
    results[0] = paces.step, results[1] = paces.clearance;
    tiling_bind(modeller, repeat->tiling, cell, results, TILING_RESULTS);
}

static void merge_copies(Modeller *modeller, const Node **so_far, const Node *const *next) {
    for (int i = 0; i < TILING_RESULTS; i++)
        so_far[i] = node_op(modeller, OP_MIN, so_far[i], next[i]);
}

static Paces repeat_paces(Modeller *modeller, const Shape *shape, const Node *point) {
    const Node *results[TILING_RESULTS];
    tiling_fold(modeller, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
    return (Paces){tiling_limit_step(modeller, shape, point, results[0]), results[1]};
}

static Paces wrapper_paces(Modeller *modeller, const Shape *shape, const Node *point,
                           const Bounds *region) {
    Bounds inner_region = *region;
    if (shape->kind == SHAPE_POSE || shape->kind == SHAPE_STRETCH) {
        Affine to_child = shape_to_child(modeller, shape);
        inner_region = bounds_transform(modeller, region, &to_child);
    }
    Paces paces =
        paces_of(modeller, shape->child, shape_inner_point(modeller, shape, point), &inner_region);
    return (Paces){shape_outer_value(modeller, shape, paces.step, point),
                   shape_outer_value(modeller, shape, paces.clearance, point)};
}

// A twist, a revolution or a sharp extrusion only asks which side of its child's surface a point is
// on. So a formula beneath it is measured by itself, where it has an end to be measured within.
static bool passes_paces(Modeller *modeller, const Shape *shape, Bounds *inner_region) {
    const ShapeMap *map = shape->map;
    if (shape_own_flags(shape) & HAS_UNKNOWN_SLOPE || map_reads_values(map) ||
        !(shape->flags & (HAS_UNKNOWN_SLOPE | HAS_KNOWN_FILM)))
        return false;
    Bounds everywhere = bounds_endless();
    *inner_region = own_region(modeller, shape->child, &everywhere);
    return !bounds_is_endless(inner_region);
}

static Paces map_paces(Modeller *modeller, const Shape *shape, const Node *point,
                       const Bounds *region) {
    Bounds inner_region;
    if (!passes_paces(modeller, shape, &inner_region))
        return whole_paces(modeller, shape, point, region);
    Paces paces = wrapper_paces(modeller, shape, point, &inner_region);
    if (shape->map->lipschitz.function)
        paces.step = node_op(modeller, OP_DIV, paces.step,
                             closure_apply(modeller, shape->map->lipschitz, &point));
    return paces;
}

// `region` holds all of the shape's surface that matters.
static Paces paces_of(Modeller *modeller, const Shape *shape, const Node *point,
                      const Bounds *region) {
    if (!(shape->flags & HAS_OWN_PACES)) return stated_paces(modeller, shape, point, region);
    if (shape->kind == SHAPE_COMBINE) return combination_paces(modeller, shape, point, region);
    if (shape->kind == SHAPE_REPEAT) return repeat_paces(modeller, shape, point);
    if (shape->kind == SHAPE_MAP) return map_paces(modeller, shape, point, region);
    if (shape->kind == SHAPE_LEAF || shape_own_flags(shape) & HAS_SQUASH)
        return whole_paces(modeller, shape, point, region);
    return wrapper_paces(modeller, shape, point, region);
}

void shape_distances(Modeller *modeller, const Shape *shape, const Bounds *bounds,
                     const Node *point, const Node *distances[3]) {
    const Shape *drawn = shape_without_films(modeller, shape);
    Bounds region = bounds_is_empty(bounds) ? bounds_endless() : roomy(modeller, bounds);
    Paces paces = paces_of(modeller, drawn, point, &region);
    bool is_plain = drawn == shape && !(shape->flags & (HAS_SLOPE | HAS_UNKNOWN_SLOPE));
    distances[DISTANCE_VALUE] = is_plain ? paces.step : shape_distance(modeller, shape, point);
    distances[DISTANCE_STEP] = paces.step;
    distances[DISTANCE_CLEARANCE] = paces.clearance;
}
