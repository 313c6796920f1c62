// A formula that cuts with `max` has a film wherever a cut's face lies in the face that it cuts,
// just as shapes do; see films.c. Around the film the two sides of that `max` add up to exactly
// zero, so random points find it. Nothing is inside both sides there, so the value can safely be
// raised.
#include "scene/steps/pierce.h"

#include <math.h>

#include "scene/bounds/evaluator.h"

// As shares of the formula's size: for doubles while compiling, and for floats while drawing.
#define SAME_IN_DOUBLES 1e-9
#define SAME_IN_FLOATS 3e-6

enum { TRIES = 1200, TALLEST = 1000 };

// Goes through the `min`, `max` and negations at the top of a formula, and the calls that hold
// them.
typedef struct {
    SceneBuilder *builder;
    Map done;
    NodeList maxima;
    const Films *films; // To pierce, or NULL.
    double least;
} Walker;

static const Node *walked(Walker *walker, const Node *node, int depth);

static const Node *walked_choice(Walker *walker, const Node *node, int depth) {
    SceneBuilder *builder = walker->builder;
    const Node *a = walked(walker, node->args[0], depth);
    if (node->op == OP_NEG) return node_op(builder, OP_NEG, a, NULL);
    const Node *b = walked(walker, node->args[1], depth);
    const Node *result = node_op(builder, node->op, a, b);
    if (node->op != OP_MAX || !(a->varies & b->varies & VARIES_POINT)) return result;
    LIST_PUSH(builder->arena, &walker->maxima, node);
    if (!walker->films || !map_get(&walker->films->nodes, node->id)) return result;
    const Node *off =
        node_op(builder, OP_ABS, node_op(builder, OP_ADD, node->args[0], node->args[1]), NULL);
    return node_raised(
        builder, node_op(builder, OP_LESS, off, node_number(builder, walker->films->tolerance)),
        result, walker->least);
}

static const Node *walked(Walker *walker, const Node *node, int depth) {
    const Node *result = map_get(&walker->done, node->id), *inner;
    if (result || depth == TALLEST) return result ?: node;
    result = node;
    if (node->op == OP_MIN || node->op == OP_MAX || node->op == OP_NEG) {
        result = walked_choice(walker, node, depth + 1);
    } else if ((inner = node_inlined(walker->builder, node))) {
        const Node *changed = walked(walker, inner, depth + 1);
        if (changed != inner) result = changed;
    }
    map_put(walker->builder->arena, &walker->done, node->id, result);
    return result;
}

// What the tries have shown about the two sides of a `max`.
enum { CANCEL_BEFORE = 1, CANCEL_BEHIND = 2, DIFFER = 4 };

static const uint8_t *try_maxima(SceneBuilder *builder, Formula formula, NodeList maxima,
                                 const Slopes *slopes) {
    NodeList sides = {0};
    LIST_EACH (node, &maxima)
        for (int i = 0; i < 2; i++) LIST_PUSH(builder->arena, &sides, (*node)->args[i]);
    Evaluator *evaluator = evaluator_of_many(builder, formula.variable, sides.items, sides.count);
    Cuboid region = cuboid_widened(cuboid_near(&slopes->region, slopes->size), 0.1);
    uint8_t *seen = ARENA_ARRAY(builder->arena, uint8_t, maxima.count);
    double point[3], tolerance = SAME_IN_DOUBLES * slopes->size * slopes->typical;
    for (int tries = evaluator_effort(evaluator, TRIES); tries > 0; tries--) {
        evaluator_random_point(evaluator, &region, point);
        evaluator_value(evaluator, point);
        const double *side = evaluator->results;
        for (int i = 0; i < maxima.count; i++, side += 2)
            seen[i] |= !(fabs(side[0] + side[1]) < tolerance) ? DIFFER
                       : side[0] > 0                          ? CANCEL_BEFORE
                                                              : CANCEL_BEHIND;
    }
    evaluator_free(evaluator);
    return seen;
}

// Sides that cancel only before a face leave a solid behind it, as in a fold. Those that never
// differ are an `abs`, whose sheet is meant to be seen.
Films films_find(SceneBuilder *builder, Formula formula, const Slopes *slopes) {
    Films films = {.tolerance = SAME_IN_FLOATS * slopes->size * slopes->steepest};
    Walker walker = {.builder = builder};
    walked(&walker, formula.value, 0);
    if (walker.maxima.count == 0) return films;
    const uint8_t *seen = try_maxima(builder, formula, walker.maxima, slopes);
    LIST_EACH (node, &walker.maxima)
        if (*seen++ == (CANCEL_BEFORE | CANCEL_BEHIND | DIFFER))
            map_put(builder->arena, &films.nodes, (*node)->id, *node);
    return films;
}

Formula films_pierce(SceneBuilder *builder, Formula formula, const Films *films, double least) {
    Walker walker = {.builder = builder, .films = films, .least = least};
    if (films->nodes.count) formula.value = walked(&walker, formula.value, 0);
    return formula;
}
