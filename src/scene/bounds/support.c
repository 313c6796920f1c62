// Finds where a shape really ends along an axis, since the box of a turned, cut or deformed shape
// is too large to stand it on a floor by.
//
// Branch and bound: of the boxes that ranges cannot show to be empty, the one that reaches furthest
// is halved, so no tip is passed over, however thin. Points from those boxes are dropped onto the
// surface by Newton's method, and climb along it, which gives the end to many digits.
#include <math.h>

#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

#define CLOSE_ENOUGH                                                                               \
    3e-3 // Between the furthest box and the furthest point, as a share of the size.

#define WIDEST_DOUBT 0.15

enum { MAX_DROP_STEPS = 24, MAX_CLIMB_STEPS = 40, MAX_BOXES = 4000, BOXES_A_DROP = 12 };

typedef struct {
    double at[3];
    double reach; // Towards the end that is sought; -INFINITY if it is not in the shape.
} Spot;

typedef struct {
    Evaluator *evaluator;
    double size;
    int axis, sign;
    int64_t last_work;  // Past this count of instructions, the search makes do with what it has.
    LIST(Cuboid) boxes; // Sorted, with the one that reaches furthest last.
    Spot best;
} EndSearch;

static bool has_work_left(const EndSearch *search) {
    return search->evaluator->builder->work < search->last_work;
}

static bool holds(EndSearch *search, Spot *spot) {
    spot->reach = search->sign * spot->at[search->axis];
    return evaluator_value(search->evaluator, spot->at) <= 0;
}

// Lifts a spot towards the end, and lets it fall onto the surface.
static Spot drop(EndSearch *search, Spot spot, double lift) {
    spot.at[search->axis] += search->sign * lift;
    for (int i = 0; i < MAX_DROP_STEPS; i++) {
        double value = evaluator_value(search->evaluator, spot.at), gradient[3];
        spot.reach = search->sign * spot.at[search->axis];
        if (value <= 0) return spot;
        double slope = evaluator_gradient(search->evaluator, spot.at, value,
                                          1e-8 * (search->size + fabs(spot.reach)), gradient);
        if (!(slope > 0 && isfinite(slope))) break;
        // Just past the surface, since a formula may also touch zero where there is nothing.
        double way = value / slope + 1e-9 * search->size;
        for (int j = 0; j < 3; j++) spot.at[j] -= gradient[j] / slope * way;
    }
    spot.reach = -INFINITY;
    return spot;
}

// Goes straight out to the surface first, which needs no slopes, and then along it.
static Spot climb(EndSearch *search, Spot spot) {
    for (int halvings = 3; halvings < 30; halvings++) {
        Spot next = spot;
        next.at[search->axis] += search->sign * ldexp(search->size, -halvings);
        if (holds(search, &next)) spot = next;
    }
    double lift = search->size / 8;
    for (int i = 0; i < MAX_CLIMB_STEPS && lift > 1e-4 * search->size && has_work_left(search);
         i++) {
        Spot next = drop(search, spot, lift);
        if (!(next.reach > spot.reach + 1e-7 * search->size)) lift /= 3;
        if (next.reach > spot.reach) spot = next;
    }
    return spot;
}

static double reach_of(const EndSearch *search, const Cuboid *box) {
    return search->sign > 0 ? box->axes[search->axis].high : -box->axes[search->axis].low;
}

// Among boxes that reach equally far, the newest goes last, so the search dives to the surface.
static void add_box(EndSearch *search, Cuboid box) {
    double reach = reach_of(search, &box);
    if (reach <= search->best.reach || evaluator_range(search->evaluator, &box).low > 0) return;
    LIST_PUSH(search->evaluator->arena, &search->boxes, box);
    Cuboid *place = &search->boxes.items[search->boxes.count - 1];
    for (; place > search->boxes.items && reach_of(search, place - 1) > reach; place--)
        place[0] = place[-1];
    *place = box;
}

static void visit_box(EndSearch *search, Cuboid box, bool drops) {
    Spot middle = {0};
    int widest = cuboid_middle(&box, search->evaluator->uses_axis, middle.at);
    if (!holds(search, &middle))
        middle = drops ? drop(search, middle, 0) : (Spot){.reach = -INFINITY};
    if (middle.reach > search->best.reach) search->best = climb(search, middle);
    Cuboid other = box;
    box.axes[widest].high = other.axes[widest].low = middle_of(box.axes[widest]);
    add_box(search, box);
    add_box(search, other);
}

// From far away, the nearest point of an exact shape is its end.
static double end_from_afar(EndSearch *search, const Cuboid *box) {
    Spot far = {0};
    cuboid_middle(box, search->evaluator->uses_axis, far.at);
    for (int i = 0; i < search->evaluator->width; i++) far.at[i] += (i + 1) * 0.013 * search->size;
    far.at[search->axis] += search->sign * 1e4 * search->size;
    double promised =
        search->sign * far.at[search->axis] - evaluator_value(search->evaluator, far.at);
    double reach = drop(search, far, 0).reach;
    return fabs(reach - promised) < 1e-4 * search->size ? reach : -INFINITY;
}

static double find_reach(EndSearch *search, const Cuboid *box, bool is_distance) {
    double reach = is_distance ? end_from_afar(search, box) : -INFINITY;
    if (isfinite(reach)) return reach;
    if (!has_work_left(search)) return reach_of(search, box);
    add_box(search, *box);
    for (int i = 0; search->boxes.count > 0; i++) {
        Cuboid furthest = search->boxes.items[--search->boxes.count];
        reach = reach_of(search, &furthest);
        bool is_found = reach - search->best.reach < CLOSE_ENOUGH * search->size;
        if (is_found || i == MAX_BOXES || !has_work_left(search)) break;
        visit_box(search, furthest, i % BOXES_A_DROP == 0);
    }
    // A search that ran out of work far from its goal keeps to what is proved.
    return reach - search->best.reach < WIDEST_DOUBT * search->size ? search->best.reach : reach;
}

double shape_search_end(SceneBuilder *builder, const Shape *shape, const Bounds *bounds, int axis,
                        int sign, int64_t work) {
    const Node *point = ir_variable(builder->graph, shape_width(shape), false, "p");
    EndSearch search = {evaluator_new(builder, point, shape_distance(builder, shape, point)),
                        bounds_size(bounds),
                        axis,
                        sign,
                        builder->work + work,
                        .best.reach = -INFINITY};
    LIST_EACH (unknown, &search.evaluator->unknowns)
        unknown->allowed = (Interval){unknown->present, unknown->present};
    Cuboid box = cuboid_of_bounds(bounds);
    double limit = reach_of(&search, &box);
    double reach = find_reach(&search, &box, !(shape->flags & HAS_OWN_STEP));
    evaluator_free(search.evaluator);
    return sign * (isfinite(reach) && reach <= limit - 1e-4 * search.size ? reach : limit);
}

// From this many sizes away, the nearest point of a shape is its end to a few parts in 100,000, and
// floats can still tell the distance as finely.
#define FAR_OFF 1000

const Node *shape_live_end(SceneBuilder *builder, const Shape *shape, const Bounds *bounds,
                           int axis, int sign) {
    const Node *side = operand_node(builder, (sign > 0 ? bounds->high : bounds->low)[axis]);
    if (shape->flags & HAS_OWN_STEP) return side;
    Operand far[3], way = operand_constant(FAR_OFF * bounds_size(bounds));
    for (int i = 0; i < 3; i++)
        far[i] = operand_mul(builder, operand_constant(0.5),
                             operand_add(builder, bounds->low[i], bounds->high[i]));
    const Node *middle = operand_node(builder, far[axis]);
    far[axis] = operand_add(builder, far[axis], operand_constant(sign * way.value));
    const Node *distance =
        shape_distance(builder, shape, operands_node(builder, far, shape_width(shape)));
    const Node *reach = node_op(builder, OP_SUB, operand_node(builder, way), distance);
    return node_op(builder, sign > 0 ? OP_MIN : OP_MAX, side,
                   node_op(builder, sign > 0 ? OP_ADD : OP_SUB, middle, reach));
}
