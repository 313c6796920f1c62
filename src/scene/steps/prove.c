// Proves one Lipschitz constant for a formula, or else one for each of the terms that its `min`s
// and `max`es pick among. A constant far above the slopes that rays will meet is no use, so a few
// samples decide whether to take it. They have no part in the proof.
#include <assert.h>
#include <math.h>

#include "ir/analysis/analysis.h"
#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

// A constant is taken if it is at most this many times the typical slope.
#define LOOSEST 1.8

// And at most this many times that of any term. A ray stops where the step is within its tolerance,
// which for a much flatter term would be far from its surface.
#define MOST_UNEVEN 8

// One between this and 1 is taken as 1, which needs no division.
#define NEARLY_ONE 0.9

// Past these, a proof for each ray costs less than looking further.
// Terms may share much, so their lengths may add up to this many times that of the whole.
enum { MAX_REPEATS = 64, MAX_DEPTH = 4096 };

typedef struct {
    SceneBuilder *builder;
    const Node *point;
    const Bounds *bounds;
    Map steps;     // Of the nodes that have been proved.
    double budget; // For the lengths of further terms.
    bool is_split; // The whole has failed.
} Proof;

// The constant, or infinity if none is proved that is of use.
static double useful_constant(Proof *proof, const Node *formula) {
    SceneBuilder *builder = proof->builder;
    Evaluator *evaluator = evaluator_new(builder, proof->point, formula);
    proof->budget += proof->is_split ? -evaluator->cost : MAX_REPEATS * evaluator->cost;
    const double *known = map_get(&builder->proved_slopes, evaluator->key);
    if (!known) {
        Interval slopes =
            lipschitz_constants(evaluator->arena, &evaluator_enclosure(evaluator)->patterns,
                                evaluator_ranges_everywhere(evaluator));
        double slope = slopes.high <= MOST_UNEVEN * slopes.low ? slopes.high : INFINITY;
        if (isfinite(slope) &&
            !(slope <= LOOSEST * evaluator_typical_slope(evaluator, proof->bounds, 0.5)))
            slope = INFINITY;
        if ((slope > NEARLY_ONE && slope < 1 + 1e-6) || slope == 0) slope = 1;
        known = arena_copy(builder->arena, &slope, sizeof slope);
        map_put(builder->arena, &builder->proved_slopes, evaluator->key, known);
    }
    evaluator_free(evaluator);
    return *known;
}

static bool is_positive(const Node *node) {
    return node->op == OP_CONSTANT && node->values[0] > 0;
}

// The node inside a call, a name or a constant factor, none of which changes the sign; or NULL.
static const Node *unwrapped(SceneBuilder *builder, const Node *node) {
    if ((node->op == OP_MUL || node->op == OP_DIV) && is_positive(node->args[1]))
        return node->args[0];
    if (node->op == OP_MUL && is_positive(node->args[0])) return node->args[1];
    if (node->op == OP_RESULT && node->args[0]->function->bound) return NULL;
    return node_inlined(builder, node);
}

static const Node *whole_step(Proof *proof, const Node *formula) {
    double slope = proof->budget >= 0 ? useful_constant(proof, formula) : INFINITY;
    return isfinite(slope) ? node_over(proof->builder, formula, slope) : NULL;
}

static const Node *term_step(Proof *proof, const Node *formula, int depth);

static const Node *step_by_terms(Proof *proof, const Node *formula, int depth) {
    const Node *node = formula;
    bool is_whole = depth == 0;
    for (const Node *inner; depth < MAX_DEPTH && (inner = unwrapped(proof->builder, node)); depth++)
        node = inner;
    if (depth >= MAX_DEPTH || !(node->op == OP_MIN || node->op == OP_MAX || node->op == OP_NEG))
        return is_whole ? NULL : whole_step(proof, formula);
    const Node *steps[2] = {0};
    for (int i = 0; i < node->count; i++)
        if (!(steps[i] = term_step(proof, node->args[i], depth + 1))) return NULL;
    return node_op(proof->builder, node->op, steps[0], steps[1]);
}

static const Node *term_step(Proof *proof, const Node *formula, int depth) {
    if (!(formula->varies & VARIES_POINT)) return formula;
    const Node *step = map_get(&proof->steps, formula->id);
    if (step) return step;
    step = step_by_terms(proof, formula, depth);
    if (step) map_put(proof->builder->arena, &proof->steps, formula->id, (void *)step);
    return step;
}

const Node *prove_step(SceneBuilder *builder, const Node *point, const Node *formula,
                       const Bounds *bounds) {
    Proof proof = {builder, point, bounds};
    assert(formula);
    const Node *step = whole_step(&proof, formula);
    proof.is_split = true;
    return step ?: step_by_terms(&proof, formula, 0);
}
