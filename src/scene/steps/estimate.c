// From a formula's measured slopes to its safe step and its clearance, at the least cost that will
// do. A distance is left as it is, and an even formula is divided by a constant. One whose terms
// differ is taken apart at its `min` and `max`, and each term gets a constant of its own. Only what
// is uneven after that pays for a gradient at each point.
#include "scene/steps/estimate.h"

#include <math.h>

#include "scene/bounds/search.h"
#include "scene/steps/jumps.h"
#include "scene/steps/pierce.h"

// A gradient is taken over this share of a shape's size, which floats can still resolve.
#define GRADIENT_SPACING 5e-4

// A formula with no value at the origin is moved off it by this share of its size.
#define NUDGE 1e-7

// A formula whose slopes differ by more than this is worth taking apart.
#define MIXED 2.5

// The size of a cut within a formula, as a share of the whole.
#define USUAL_CUTTER 0.3

enum { MAX_TERMS = 24, MAX_LEVELS = 64 };

static const Node *at_least(SceneBuilder *builder, const Node *value, double least) {
    return node_op(builder, OP_MAX, value, node_number(builder, least));
}

static const Node *value_at(SceneBuilder *builder, Formula formula, const Node *point) {
    ir_substitute(builder->graph, &formula.variable, &point, 1, &formula.value, 1);
    return formula.value;
}

static Closure closure_of(SceneBuilder *builder, Formula formula) {
    return ir_close(builder->graph, "formula", CAPTURE_OPERANDS, &formula.variable, 1,
                    &formula.value, 1);
}

Local estimate_locally(SceneBuilder *builder, Formula formula, const Node *point, double size) {
    Closure function = closure_of(builder, formula);
    const Node *value = closure_apply(builder, function, &point), *rises[3];
    for (int i = 0; i < point->width; i++) {
        Operand shift[3] = {0};
        shift[i].value = GRADIENT_SPACING * size;
        const Node *beside =
            node_op(builder, OP_ADD, point, operands_node(builder, shift, point->width));
        rises[i] = node_op(builder, OP_SUB, closure_apply(builder, function, &beside), value);
    }
    const Node *rise = ir_vector(builder->graph, rises, point->width);
    return (Local){value, node_over(builder, node_op(builder, OP_LENGTH, rise, NULL),
                                    GRADIENT_SPACING * size)};
}

static Bounds fixed_region(SceneBuilder *builder, const Bounds *region) {
    Bounds fixed = search_settle(builder, region, VARIES_PARAM | VARIES_TIME | VARIES_POINT);
    return bounds_is_endless(&fixed) ? bounds_at_present(region) : fixed;
}

Slopes estimate_slopes(SceneBuilder *builder, Formula formula, const Bounds *region) {
    Bounds fixed = fixed_region(builder, region);
    return slopes_measure(builder, formula.variable, formula.value, &fixed);
}

// A tree of `min`, `max` and negation, with measured formulas for leaves.
typedef struct Term {
    Formula formula;
    Slopes slopes;
    Op op;
    struct Term *parts[2]; // None in a leaf, and one under OP_NEG.
} Term;

typedef LIST(Term *) Leaves;

// An endless polynomial has no steepest slope. Divided by a power of the distance from the origin
// it has one, and the same surface.
static Formula tamed(SceneBuilder *builder, Formula formula) {
    int power = slopes_growth(builder, formula.variable, formula.value);
    if (power == 0) return formula;
    const Node *square = node_op(builder, OP_DOT, formula.variable, formula.variable);
    const Node *radius =
        node_op(builder, OP_SQRT, node_op(builder, OP_ADD, square, node_number(builder, 1)), NULL);
    for (int i = 0; i < power; i++) formula.value = node_op(builder, OP_DIV, formula.value, radius);
    return formula;
}

static void measure_term(SceneBuilder *builder, Term *term, const Bounds *region) {
    if (bounds_is_endless(region)) term->formula = tamed(builder, term->formula);
    term->slopes = estimate_slopes(builder, term->formula, region);
}

static bool is_positive(const Node *node) {
    return node->op == OP_CONSTANT && node->values[0] > 0;
}

// The node inside a call, a name or a constant factor, none of which changes the sign; or NULL.
static const Node *unwrapped(SceneBuilder *builder, const Node *node) {
    if ((node->op == OP_MUL || node->op == OP_DIV) && is_positive(node->args[1]))
        return node->args[0];
    if (node->op == OP_MUL && is_positive(node->args[0])) return node->args[1];
    return node_inlined(builder, node);
}

static bool picks_between_formulas(const Node *node) {
    return (node->op == OP_MIN || node->op == OP_MAX) &&
           node->args[0]->varies & node->args[1]->varies & VARIES_POINT;
}

// A leaf stays wrapped, so that it is still a call in a shader.
static Term *take_apart(SceneBuilder *builder, Formula formula, int levels, Leaves *leaves) {
    Term *term = ARENA_NEW(builder->arena, Term);
    term->formula = formula;
    const Node *node = formula.value;
    for (const Node *inner; levels > 0 && (inner = unwrapped(builder, node)); levels--)
        node = inner;
    bool may_split = levels > 0 && leaves->count <= MAX_TERMS;
    int count = !may_split ? 0 : node->op == OP_NEG ? 1 : picks_between_formulas(node) ? 2 : 0;
    term->op = node->op;
    for (int i = 0; i < count; i++)
        term->parts[i] =
            take_apart(builder, (Formula){formula.variable, node->args[i]}, levels - 1, leaves);
    if (count == 0) LIST_PUSH(builder->arena, leaves, term);
    return term;
}

// A term may break or be uneven only where another hides it. Then the whole is the cheaper.
static const Term *measured_term(SceneBuilder *builder, Formula formula, const Bounds *region) {
    Term *whole = ARENA_NEW(builder->arena, Term);
    whole->formula = formula;
    measure_term(builder, whole, region);
    const Slopes *slopes = &whole->slopes;
    if (slopes->steepest <= MIXED * slopes->flattest) return whole;
    Leaves leaves = {0};
    Term *tree = take_apart(builder, formula, MAX_LEVELS, &leaves);
    if (leaves.count == 1 || leaves.count > MAX_TERMS) return whole;
    tree->slopes = *slopes;
    LIST_EACH (leaf, &leaves) {
        measure_term(builder, *leaf, region);
        const Slopes *own = &(*leaf)->slopes;
        if ((own->jump > 0 && slopes->jump == 0) || own->is_uneven > slopes->is_uneven)
            return whole;
        tree->slopes.is_steeper_outside |= own->is_steeper_outside;
    }
    return tree;
}

// The step h is where |value| - slope * h - curvature * h² / 2 reaches 0, unless the steepest slope
// allows a longer one. The clearance's slope has a top, or a pole would pass for a surface.
static Paces uneven_paces(SceneBuilder *builder, const Term *term, const Node *point) {
    const Slopes *slopes = &term->slopes;
    Local here = estimate_locally(builder, term->formula, point, slopes->size);
    const Node *local = node_times(builder, here.slope, operand_constant(SLOPES_LOCAL_MARGIN));
    const Node *bend = node_times(builder, node_op(builder, OP_ABS, here.value, NULL),
                                  operand_constant(2 * slopes->curvature));
    const Node *square = node_op(builder, OP_ADD, node_op(builder, OP_SQUARE, local, NULL), bend);
    const Node *mean = node_over(
        builder, node_op(builder, OP_ADD, local, node_op(builder, OP_SQRT, square, NULL)), 2);
    const Node *divisor =
        node_op(builder, OP_MIN, mean, at_least(builder, here.slope, slopes->steepest));
    const Node *slope =
        ir_op(builder->graph, OP_CLAMP, here.slope, node_number(builder, slopes->flattest / 1000),
              node_number(builder, 2 * slopes->surface_steepest));
    return (Paces){node_op(builder, OP_DIV, here.value, at_least(builder, divisor, OP_TINY)),
                   node_op(builder, OP_DIV, here.value, slope)};
}

static Paces leaf_paces(SceneBuilder *builder, const Term *term, const Node *point) {
    const Slopes *slopes = &term->slopes;
    if (slopes->is_uneven) return uneven_paces(builder, term, point);
    Films films = films_find(builder, term->formula, slopes);
    double cutter = USUAL_CUTTER * slopes->size * slopes->typical;
    Formula stepped = films_pierce(builder, term->formula, &films, FILM_STEP * cutter);
    Formula clear = films_pierce(builder, term->formula, &films, FILM_CLEARANCE * cutter);
    const Node *step = node_over(builder, value_at(builder, stepped, point), slopes->steepest);
    if (isfinite(slopes->deepest)) step = at_least(builder, step, -slopes->deepest);
    if (slopes->jump > 0)
        step = jumps_limit_step(builder, slopes, closure_of(builder, term->formula), point, step);
    return (Paces){step, node_over(builder, value_at(builder, clear, point), slopes->typical)};
}

static Paces term_paces(SceneBuilder *builder, const Term *term, const Node *point) {
    if (!term->parts[0]) return leaf_paces(builder, term, point);
    Paces a = term_paces(builder, term->parts[0], point);
    Paces b = term->parts[1] ? term_paces(builder, term->parts[1], point) : (Paces){0};
    return (Paces){node_op(builder, term->op, a.step, b.step),
                   node_op(builder, term->op, a.clearance, b.clearance)};
}

// From a distance at the nearest point of a box that holds the surface, to one from further out.
static const Node *from_outside(SceneBuilder *builder, const Node *distance, const Node *gap) {
    const Node *both[] = {at_least(builder, distance, 0), gap};
    const Node *length = node_op(builder, OP_LENGTH, ir_vector(builder->graph, both, 2), NULL);
    const Node *is_inside = node_op(builder, OP_LESS, distance, ir_number(builder->graph, 0));
    return ir_op(builder->graph, OP_SELECT, is_inside, distance, length);
}

Paces estimate_paces(SceneBuilder *builder, Formula formula, const Node *point,
                     const Bounds *region) {
    const Term *term = measured_term(builder, formula, region);
    if (term->slopes.is_undefined_at_origin)
        point = node_op(builder, OP_ADD, point, node_number(builder, NUDGE * term->slopes.size));
    if (!term->slopes.is_steeper_outside) return term_paces(builder, term, point);
    const Node *inner = bounds_clamp(builder, region, point);
    Paces paces = term_paces(builder, term, inner);
    if (inner == point) return paces;
    const Node *gap = node_op(builder, OP_LENGTH, node_op(builder, OP_SUB, point, inner), NULL);
    return (Paces){from_outside(builder, paces.step, gap),
                   from_outside(builder, paces.clearance, gap)};
}
