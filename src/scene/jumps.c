// A formula with `floor` or `mod` may break at the borders of its cells, and then its value in one
// cell says nothing about what the next one holds. Near the surface, a step therefore ends just
// past the next border, which is read off the formula itself. Breaks of other origins are passed in
// short steps.
#include "scene/jumps.h"

// Lengths, as shares of the way from one break to the next.
#define BLIND_STRIDE 0.08 // The longest step where the borders are not known.
#define GUIDED_STRIDE 0.4 // And where they are, since there may be other breaks.
#define PAST_BORDER 0.005

enum { MOST_COUNTERS = 6, MOST_CALL_DEPTH = 4 };

// Looks for the numbers whose whole part a formula takes.
typedef struct {
    Modeller *modeller;
    NodeList counters;
    Map entered; // Calls that have been looked into.
} Finder;

static void add_counter(Finder *finder, const Node *counter) {
    for (int i = 0; i < counter->width; i++) {
        const Node *lane = formula_lane(finder->modeller->graph, counter, i);
        bool is_new = lane->varies & VARIES_POINT;
        LIST_EACH (known, &finder->counters) is_new &= *known != lane;
        if (is_new) LIST_PUSH(finder->modeller->arena, &finder->counters, lane);
    }
}

static const Node *counter_of(Modeller *modeller, const Node *node) {
    switch (node->op) {
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_FRACT: return node->args[0];
    case OP_ROUND:
        return node_op(modeller, OP_ADD, node->args[0], formula_number(modeller->graph, 0.5));
    case OP_MOD: return node_op(modeller, OP_DIV, node->args[0], node->args[1]);
    default: return NULL;
    }
}

static void find_counters(Finder *finder, Closure function, const Node *const *args, int depth) {
    Modeller *modeller = finder->modeller;
    int count = function.function->result_count;
    const Node **results = ARENA_ARRAY(modeller->arena, const Node *, count);
    formula_inline(modeller->graph, function, args, results);
    NodeList nodes = formula_order(modeller->arena, results, count);
    LIST_EACH (node, &nodes) {
        if (finder->counters.count > MOST_COUNTERS) return;
        const Node *counter = counter_of(modeller, *node);
        if (counter) add_counter(finder, counter);
        if ((*node)->op != OP_CALL || depth == MOST_CALL_DEPTH ||
            map_get(&finder->entered, (*node)->id))
            continue;
        map_put(modeller->arena, &finder->entered, (*node)->id, *node);
        find_counters(finder, (Closure){.function = (*node)->function}, (*node)->args, depth + 1);
    }
}

// A lower bound on the distance to the nearest border, or NULL if the borders are not known.
static const Node *border_distance(Modeller *modeller, const Slopes *slopes, Closure function,
                                   const Node *variable) {
    Finder finder = {.modeller = modeller};
    find_counters(&finder, function, &variable, 0);
    if (finder.counters.count > MOST_COUNTERS) return NULL;
    const Node *least = NULL;
    LIST_EACH (counter, &finder.counters) {
        Slopes own = slopes_measure(modeller, variable, *counter, &slopes->region);
        if (own.is_level) continue;
        const Node *off =
            node_op(modeller, OP_SUB, *counter, node_op(modeller, OP_ROUND, *counter, NULL));
        const Node *distance = node_times(modeller, node_op(modeller, OP_ABS, off, NULL),
                                          operand_constant(1 / own.steepest));
        least = least ? node_op(modeller, OP_MIN, least, distance) : distance;
    }
    return least;
}

static const Node *wary_stride(Modeller *modeller, const Slopes *slopes, Closure function,
                               const Node *point) {
    const Node *variable = formula_variable(modeller->graph, point->width, false, "p");
    const Node *border = border_distance(modeller, slopes, function, variable);
    if (!border) return node_number(modeller, BLIND_STRIDE * slopes->jump_spacing);
    formula_substitute(modeller->graph, &variable, &point, 1, &border, 1);
    const Node *past = node_op(modeller, OP_ADD, border,
                               node_number(modeller, PAST_BORDER * slopes->jump_spacing));
    return node_op(modeller, OP_MIN, past,
                   node_number(modeller, GUIDED_STRIDE * slopes->jump_spacing));
}

// What lies past a break can only be nearer by as much as the break, so far away steps stay long.
const Node *jumps_limit_step(Modeller *modeller, const Slopes *slopes, Closure function,
                             const Node *point, const Node *step) {
    double margin = 2 * slopes->jump / slopes->steepest;
    if (margin < BLIND_STRIDE / 4 * slopes->jump_spacing) return step;
    const Node *sure = node_op(modeller, OP_SUB, node_op(modeller, OP_ABS, step, NULL),
                               node_number(modeller, margin));
    const Node *longest =
        node_op(modeller, OP_MAX, sure, wary_stride(modeller, slopes, function, point));
    return formula_op(modeller->graph, OP_CLAMP, step, node_op(modeller, OP_NEG, longest, NULL),
                      longest);
}
