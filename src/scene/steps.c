// The safe step and the clearance of a shape, beside its distance.
//
// Poses, sharp combinations and repeats only pick among their members, so they pass each member's
// own step through, and one steep member does not slow the others. Anything else works on the
// values themselves, and is taken whole: its step is its value over its slope, stated or measured.
#include <math.h>

#include "scene/jumps.h"
#include "scene/search.h"

// A gradient is taken over this share of a shape's size, which floats can still resolve.
#define GRADIENT_SPACING 5e-4

// A region is this much larger than the shapes in it, as a share of its size.
#define REGION_ROOM 0.02

// As a share of a shape's size: too little to see, and enough for floats.
#define HAIR 1e-5

// A squashed shape is taken to understate its distance by no more than this.
#define FLATTEST_SQUASH 0.01

// A stated slope above this says too little about the slope at the surface.
#define LOOSE_SLOPE 2

enum { LARGEST_SQUASHED = 8 }; // Shapes in a blend whose clearance is worth a gradient.

typedef struct {
    const Node *step, *clearance;
} Paces;

static Paces paces_of(Modeller *modeller, const Shape *shape, const Node *point,
                      const Bounds *region);

static const Node *over(Modeller *modeller, const Node *value, double divisor) {
    return node_times(modeller, value, operand_constant(1 / divisor));
}

static const Node *at_least(Modeller *modeller, const Node *value, double least) {
    return node_op(modeller, OP_MAX, value, node_number(modeller, least));
}

static Closure close_over(Modeller *modeller, const Node *variable, const Node *formula) {
    return formula_close(modeller->graph, "formula", CAPTURE_OPERANDS, &variable, 1, &formula, 1);
}

static const Node *gradient_length(Modeller *modeller, Closure function, const Node *point,
                                   double size) {
    const Node *value = closure_apply(modeller, function, &point), *rises[3];
    for (int i = 0; i < point->width; i++) {
        Operand shift[3] = {0};
        shift[i].value = GRADIENT_SPACING * size;
        const Node *beside =
            node_op(modeller, OP_ADD, point, operands_node(modeller, shift, point->width));
        rises[i] = node_op(modeller, OP_SUB, closure_apply(modeller, function, &beside), value);
    }
    const Node *rise = formula_vector(modeller->graph, rises, point->width);
    return over(modeller, node_op(modeller, OP_LENGTH, rise, NULL), GRADIENT_SPACING * size);
}

// The step h is where |value| - slope * h - curvature * h² / 2 reaches 0, unless the steepest slope
// allows a longer one.
static Paces uneven_paces(Modeller *modeller, const Slopes *slopes, Closure function,
                          const Node *point) {
    const Node *value = closure_apply(modeller, function, &point);
    const Node *slope = gradient_length(modeller, function, point, slopes->size);
    const Node *local = node_times(modeller, slope, operand_constant(SLOPES_LOCAL_MARGIN));
    const Node *bend = node_times(modeller, node_op(modeller, OP_ABS, value, NULL),
                                  operand_constant(2 * slopes->curvature));
    const Node *square = node_op(modeller, OP_ADD, node_op(modeller, OP_SQUARE, local, NULL), bend);
    const Node *mean = over(
        modeller, node_op(modeller, OP_ADD, local, node_op(modeller, OP_SQRT, square, NULL)), 2);
    const Node *divisor =
        node_op(modeller, OP_MIN, mean, at_least(modeller, slope, slopes->steepest));
    return (Paces){
        node_op(modeller, OP_DIV, value, at_least(modeller, divisor, OP_TINY)),
        node_op(modeller, OP_DIV, value, at_least(modeller, slope, slopes->flattest / 2))};
}

// From a distance at the nearest point of a box that holds the surface, to one from further out.
static const Node *from_outside(Modeller *modeller, const Node *distance, const Node *gap) {
    const Node *both[] = {at_least(modeller, distance, 0), gap};
    const Node *length =
        node_op(modeller, OP_LENGTH, formula_vector(modeller->graph, both, 2), NULL);
    const Node *is_inside =
        node_op(modeller, OP_LESS, distance, formula_number(modeller->graph, 0));
    return formula_op(modeller->graph, OP_SELECT, is_inside, distance, length);
}

static Slopes measured_slopes(Modeller *modeller, const Shape *shape, const Bounds *region,
                              Closure *function) {
    const Node *variable = formula_variable(modeller->graph, shape_width(shape), false, "p");
    const Node *formula = shape_distance(modeller, shape, variable);
    *function = close_over(modeller, variable, formula);
    Bounds fixed = search_settle(modeller, region, VARIES_PARAM | VARIES_TIME | VARIES_POINT);
    if (bounds_is_endless(&fixed)) fixed = bounds_at_present(region);
    return slopes_measure(modeller, variable, formula, &fixed);
}

static Paces measured_paces(Modeller *modeller, const Shape *shape, const Node *point,
                            const Bounds *region) {
    Closure function;
    Slopes slopes = measured_slopes(modeller, shape, region, &function);
    const Node *inner = point;
    if (slopes.is_undefined_at_origin)
        inner = point =
            node_op(modeller, OP_ADD, point, node_number(modeller, HAIR / 100 * slopes.size));
    if (slopes.is_steeper_outside) inner = bounds_clamp(modeller, region, point);
    Paces paces;
    if (slopes.is_uneven) {
        paces = uneven_paces(modeller, &slopes, function, inner);
    } else {
        const Node *value = shape_distance(modeller, shape, inner);
        paces.step = over(modeller, value, slopes.steepest);
        if (slopes.jump > 0)
            paces.step = jumps_limit_step(modeller, &slopes, function, inner, paces.step);
        paces.clearance = over(modeller, value, slopes.typical);
    }
    if (inner == point) return paces;
    const Node *gap = node_op(modeller, OP_LENGTH, node_op(modeller, OP_SUB, point, inner), NULL);
    return (Paces){from_outside(modeller, paces.step, gap),
                   from_outside(modeller, paces.clearance, gap)};
}

// Divides a squashed shape's clearance, a formula of `variable`, by its own slope.
static const Node *unsquashed(Modeller *modeller, const Node *variable, const Node *clearance,
                              const Node *point, const Bounds *region) {
    Closure function = close_over(modeller, variable, clearance);
    double size = bounds_size(region);
    const Node *slope = gradient_length(modeller, function, point, size > 0 ? size : 1);
    slope = formula_op(modeller->graph, OP_CLAMP, slope, node_number(modeller, FLATTEST_SQUASH),
                       formula_number(modeller->graph, 1));
    return node_op(modeller, OP_DIV, closure_apply(modeller, function, &point), slope);
}

static Paces stated_paces(Modeller *modeller, const Shape *shape, const Node *point,
                          const Bounds *region) {
    Lowered lowered = shape_lower(modeller, shape, point);
    Paces paces = {lowered.value, lowered.value};
    if (lowered.slope) paces.step = node_op(modeller, OP_DIV, lowered.value, lowered.slope);
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value < 1) paces.clearance = paces.step;
    if (shape->kind == SHAPE_LEAF && shape->leaf->lipschitz.value > LOOSE_SLOPE) {
        Closure function;
        double typical = measured_slopes(modeller, shape, region, &function).typical;
        paces.clearance =
            over(modeller, lowered.value, fmin(typical, shape->leaf->lipschitz.value));
    }
    if (shape->flags & HAS_SQUASH && shape->size <= LARGEST_SQUASHED) {
        const Node *variable = formula_variable(modeller->graph, point->width, false, "p");
        paces.clearance = unsquashed(modeller, variable, shape_distance(modeller, shape, variable),
                                     point, region);
    }
    return paces;
}

static Paces whole_paces(Modeller *modeller, const Shape *shape, const Node *point,
                         const Bounds *region) {
    return (shape->flags & HAS_UNKNOWN_SLOPE ? measured_paces : stated_paces)(modeller, shape,
                                                                              point, region);
}

static Bounds roomy(Modeller *modeller, const Bounds *bounds) {
    double size = bounds_size(bounds);
    return bounds_grow(modeller, bounds, operand_constant(REGION_ROOM * (size > 0 ? size : 1)));
}

// A member may be far smaller than the region, and much steeper away from its own surface.
static Bounds own_region(Modeller *modeller, const Shape *shape, const Bounds *region) {
    if (!(shape->flags & (HAS_UNKNOWN_SLOPE | HAS_SQUASH | HAS_SLOPE))) return *region;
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
    Closure function;
    Slopes slopes = measured_slopes(modeller, formula, region, &function);
    if (slopes.jump == 0) return point;
    Bounds inner = bounds_grow(modeller, box->leaf->bounds, operand_constant(-HAIR * slopes.size));
    return bounds_clamp(modeller, &inner, point);
}

static Paces combination_paces(Modeller *modeller, const Shape *shape, const Node *point,
                               const Bounds *region) {
    Members members = shape_members(modeller, shape), start = members;
    while (start.count > 1 && join_is_sharp(members.items[start.count - 1].join)) start.count--;
    if (start.count == members.count && start.count > 1)
        return whole_paces(modeller, shape, point, region);
    Paces so_far = {0};
    for (int i = start.count - 1; i < members.count; i++) {
        bool is_start = i < start.count;
        const Shape *member =
            is_start ? shape_of_members(modeller, start, shape->span) : members.items[i].shape;
        const Join *join = i + is_start < members.count ? members.items[i + is_start].join : NULL;
        bool is_met = join && join->kind == JOIN_INTERSECTION && !bounds_is_endless(region);
        Bounds own = is_met ? *region : own_region(modeller, member, region);
        const Node *inner =
            is_met && is_start
                ? point_for_cut_formula(modeller, member, members.items[i + 1].shape, point, &own)
                : point;
        Paces next = paces_of(modeller, member, inner, &own);
        so_far =
            is_start
                ? next
                : (Paces){join_values(modeller, join, so_far.step, next.step, point),
                          join_values(modeller, join, so_far.clearance, next.clearance, point)};
    }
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

// `region` holds all of the shape's surface that matters.
static Paces paces_of(Modeller *modeller, const Shape *shape, const Node *point,
                      const Bounds *region) {
    if (!(shape->flags & (HAS_SLOPE | HAS_UNKNOWN_SLOPE | HAS_SQUASH)))
        return stated_paces(modeller, shape, point, region);
    if (shape->kind == SHAPE_COMBINE) return combination_paces(modeller, shape, point, region);
    if (shape->kind == SHAPE_REPEAT) {
        const Node *results[TILING_RESULTS];
        tiling_fold(modeller, shape, point, &(TilingFold){trace_copy, merge_copies}, results);
        return (Paces){results[0], results[1]};
    }
    if (shape->kind == SHAPE_LEAF || shape->kind == SHAPE_MAP ||
        shape_own_flags(shape) & HAS_SQUASH)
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
