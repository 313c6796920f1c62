// From a formula's measured slopes to its safe step and its clearance, at the least cost that will
// do. A distance is left as it is, and an even formula is divided by a constant. One whose terms
// differ is taken apart at its `min` and `max`, and each term gets a constant of its own. Only what
// is uneven after that pays for a gradient at each point.
#include "scene/estimate.h"

#include <math.h>

#include "scene/jumps.h"
#include "scene/pierce.h"
#include "scene/search.h"

// A gradient is taken over this share of a shape's size, which floats can still resolve.
#define GRADIENT_SPACING 5e-4

// A formula with no value at the origin is moved off it by this share of its size.
#define NUDGE 1e-7

// A formula whose slopes differ by more than this is worth taking apart.
#define MIXED 2.5

// The size of a cut within a formula, as a share of the whole.
#define USUAL_CUTTER 0.3

enum { MOST_TERMS = 24, MOST_LEVELS = 64 };

static const Node *at_least(Modeller *modeller, const Node *value, double least) {
    return node_op(modeller, OP_MAX, value, node_number(modeller, least));
}

static const Node *value_at(Modeller *modeller, Formula formula, const Node *point) {
    formula_substitute(modeller->graph, &formula.variable, &point, 1, &formula.value, 1);
    return formula.value;
}

static Closure closure_of(Modeller *modeller, Formula formula) {
    return formula_close(modeller->graph, "formula", CAPTURE_OPERANDS, &formula.variable, 1,
                         &formula.value, 1);
}

Local estimate_locally(Modeller *modeller, Formula formula, const Node *point, double size) {
    Closure function = closure_of(modeller, formula);
    const Node *value = closure_apply(modeller, function, &point), *rises[3];
    for (int i = 0; i < point->width; i++) {
        Operand shift[3] = {0};
        shift[i].value = GRADIENT_SPACING * size;
        const Node *beside =
            node_op(modeller, OP_ADD, point, operands_node(modeller, shift, point->width));
        rises[i] = node_op(modeller, OP_SUB, closure_apply(modeller, function, &beside), value);
    }
    const Node *rise = formula_vector(modeller->graph, rises, point->width);
    return (Local){value, node_over(modeller, node_op(modeller, OP_LENGTH, rise, NULL),
                                    GRADIENT_SPACING * size)};
}

static Bounds fixed_region(Modeller *modeller, const Bounds *region) {
    Bounds fixed = search_settle(modeller, region, VARIES_PARAM | VARIES_TIME | VARIES_POINT);
    return bounds_is_endless(&fixed) ? bounds_at_present(region) : fixed;
}

Slopes estimate_slopes(Modeller *modeller, Formula formula, const Bounds *region) {
    Bounds fixed = fixed_region(modeller, region);
    return slopes_measure(modeller, formula.variable, formula.value, &fixed);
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
static Formula tamed(Modeller *modeller, Formula formula) {
    int power = slopes_growth(modeller, formula.variable, formula.value);
    if (power == 0) return formula;
    const Node *square = node_op(modeller, OP_DOT, formula.variable, formula.variable);
    const Node *radius = node_op(modeller, OP_SQRT,
                                 node_op(modeller, OP_ADD, square, node_number(modeller, 1)), NULL);
    for (int i = 0; i < power; i++)
        formula.value = node_op(modeller, OP_DIV, formula.value, radius);
    return formula;
}

static void measure_term(Modeller *modeller, Term *term, const Bounds *region) {
    if (bounds_is_endless(region)) term->formula = tamed(modeller, term->formula);
    term->slopes = estimate_slopes(modeller, term->formula, region);
}

static bool is_positive(const Node *node) {
    return node->op == OP_CONSTANT && node->values[0] > 0;
}

// The node inside a call, a name or a constant factor, none of which changes the sign; or NULL.
static const Node *unwrapped(Modeller *modeller, const Node *node) {
    if ((node->op == OP_MUL || node->op == OP_DIV) && is_positive(node->args[1]))
        return node->args[0];
    if (node->op == OP_MUL && is_positive(node->args[0])) return node->args[1];
    return node_inlined(modeller, node);
}

static bool picks_between_formulas(const Node *node) {
    return (node->op == OP_MIN || node->op == OP_MAX) &&
           node->args[0]->varies & node->args[1]->varies & VARIES_POINT;
}

// A leaf stays wrapped, so that it is still a call in a shader.
static Term *take_apart(Modeller *modeller, Formula formula, int levels, Leaves *leaves) {
    Term *term = ARENA_NEW(modeller->arena, Term);
    term->formula = formula;
    const Node *node = formula.value;
    for (const Node *inner; levels > 0 && (inner = unwrapped(modeller, node)); levels--)
        node = inner;
    bool may_split = levels > 0 && leaves->count <= MOST_TERMS;
    int count = !may_split ? 0 : node->op == OP_NEG ? 1 : picks_between_formulas(node) ? 2 : 0;
    term->op = node->op;
    for (int i = 0; i < count; i++)
        term->parts[i] =
            take_apart(modeller, (Formula){formula.variable, node->args[i]}, levels - 1, leaves);
    if (count == 0) LIST_PUSH(modeller->arena, leaves, term);
    return term;
}

// A term may break or be uneven only where another hides it. Then the whole is the cheaper.
static const Term *measured_term(Modeller *modeller, Formula formula, const Bounds *region) {
    Term *whole = ARENA_NEW(modeller->arena, Term);
    whole->formula = formula;
    measure_term(modeller, whole, region);
    const Slopes *slopes = &whole->slopes;
    if (slopes->steepest <= MIXED * slopes->flattest) return whole;
    Leaves leaves = {0};
    Term *tree = take_apart(modeller, formula, MOST_LEVELS, &leaves);
    if (leaves.count == 1 || leaves.count > MOST_TERMS) return whole;
    tree->slopes = *slopes;
    LIST_EACH (leaf, &leaves) {
        measure_term(modeller, *leaf, region);
        const Slopes *own = &(*leaf)->slopes;
        if ((own->jump > 0 && slopes->jump == 0) || own->is_uneven > slopes->is_uneven)
            return whole;
        tree->slopes.is_steeper_outside |= own->is_steeper_outside;
    }
    return tree;
}

// The step h is where |value| - slope * h - curvature * h² / 2 reaches 0, unless the steepest slope
// allows a longer one. The clearance's slope has a top, or a pole would pass for a surface.
static Paces uneven_paces(Modeller *modeller, const Term *term, const Node *point) {
    const Slopes *slopes = &term->slopes;
    Local here = estimate_locally(modeller, term->formula, point, slopes->size);
    const Node *local = node_times(modeller, here.slope, operand_constant(SLOPES_LOCAL_MARGIN));
    const Node *bend = node_times(modeller, node_op(modeller, OP_ABS, here.value, NULL),
                                  operand_constant(2 * slopes->curvature));
    const Node *square = node_op(modeller, OP_ADD, node_op(modeller, OP_SQUARE, local, NULL), bend);
    const Node *mean = node_over(
        modeller, node_op(modeller, OP_ADD, local, node_op(modeller, OP_SQRT, square, NULL)), 2);
    const Node *divisor =
        node_op(modeller, OP_MIN, mean, at_least(modeller, here.slope, slopes->steepest));
    const Node *slope = formula_op(modeller->graph, OP_CLAMP, here.slope,
                                   node_number(modeller, slopes->flattest / 1000),
                                   node_number(modeller, 2 * slopes->surface_steepest));
    return (Paces){node_op(modeller, OP_DIV, here.value, at_least(modeller, divisor, OP_TINY)),
                   node_op(modeller, OP_DIV, here.value, slope)};
}

static Paces leaf_paces(Modeller *modeller, const Term *term, const Node *point) {
    const Slopes *slopes = &term->slopes;
    if (slopes->is_uneven) return uneven_paces(modeller, term, point);
    Films films = films_find(modeller, term->formula, slopes);
    double cutter = USUAL_CUTTER * slopes->size * slopes->typical;
    Formula stepped = films_pierce(modeller, term->formula, &films, FILM_STEP * cutter);
    Formula clear = films_pierce(modeller, term->formula, &films, FILM_CLEARANCE * cutter);
    const Node *step = node_over(modeller, value_at(modeller, stepped, point), slopes->steepest);
    if (isfinite(slopes->deepest)) step = at_least(modeller, step, -slopes->deepest);
    if (slopes->jump > 0)
        step = jumps_limit_step(modeller, slopes, closure_of(modeller, term->formula), point, step);
    return (Paces){step, node_over(modeller, value_at(modeller, clear, point), slopes->typical)};
}

static Paces term_paces(Modeller *modeller, const Term *term, const Node *point) {
    if (!term->parts[0]) return leaf_paces(modeller, term, point);
    Paces a = term_paces(modeller, term->parts[0], point);
    Paces b = term->parts[1] ? term_paces(modeller, term->parts[1], point) : (Paces){0};
    return (Paces){node_op(modeller, term->op, a.step, b.step),
                   node_op(modeller, term->op, a.clearance, b.clearance)};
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

Paces estimate_paces(Modeller *modeller, Formula formula, const Node *point, const Bounds *region) {
    const Term *term = measured_term(modeller, formula, region);
    if (term->slopes.is_undefined_at_origin)
        point = node_op(modeller, OP_ADD, point, node_number(modeller, NUDGE * term->slopes.size));
    if (!term->slopes.is_steeper_outside) return term_paces(modeller, term, point);
    const Node *inner = bounds_clamp(modeller, region, point);
    Paces paces = term_paces(modeller, term, inner);
    if (inner == point) return paces;
    const Node *gap = node_op(modeller, OP_LENGTH, node_op(modeller, OP_SUB, point, inner), NULL);
    return (Paces){from_outside(modeller, paces.step, gap),
                   from_outside(modeller, paces.clearance, gap)};
}
