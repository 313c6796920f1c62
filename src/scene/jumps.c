// A formula with `floor`, `mod` or a comparison may break at the borders of its cells, and then its
// value in one cell says nothing about what the next one holds. Near the surface, a step therefore
// ends just past the next border, which is read off the formula itself. Where there are too many
// borders for that, breaks are passed in short steps.
#include "scene/jumps.h"

// Lengths, as shares of the way from one break to the next.
#define BLIND_STRIDE 0.08 // The longest step where the borders are not known.
#define GUIDED_STRIDE 0.4 // And where they are, since there may be other breaks.
#define PAST_BORDER 0.005

enum { MOST_BORDERS = 6, MOST_CALL_DEPTH = 4 };

// Looks for the numbers whose whole part a formula takes, and those whose sign it tests.
typedef struct {
    Modeller *modeller;
    NodeList counters, tests;
    Map entered; // Calls that have been looked into.
} Finder;

static void add_lanes(Modeller *modeller, NodeList *list, const Node *node) {
    for (int i = 0; node && i < node->width && list->count <= MOST_BORDERS; i++) {
        const Node *lane = formula_lane(modeller->graph, node, i);
        bool is_new = lane->varies & VARIES_POINT;
        LIST_EACH (known, list) is_new &= *known != lane;
        if (is_new) LIST_PUSH(modeller->arena, list, lane);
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

static const Node *test_of(Modeller *modeller, const Node *node) {
    if (node->op == OP_SIGN) return node->args[0];
    if (node->op != OP_LESS && node->op != OP_LESS_EQUAL && node->op != OP_STEP) return NULL;
    return node_op(modeller, OP_SUB, node->args[0], node->args[1]);
}

static void find_borders(Finder *finder, Closure function, const Node *const *args, int depth) {
    Modeller *modeller = finder->modeller;
    int count = function.function->result_count;
    const Node **results = ARENA_ARRAY(modeller->arena, const Node *, count);
    formula_inline(modeller->graph, function, args, results);
    NodeList nodes = formula_order(modeller->arena, results, count);
    LIST_EACH (node, &nodes) {
        if (finder->counters.count > MOST_BORDERS) return;
        add_lanes(modeller, &finder->counters, counter_of(modeller, *node));
        add_lanes(modeller, &finder->tests, test_of(modeller, *node));
        if ((*node)->op != OP_CALL || depth == MOST_CALL_DEPTH ||
            map_get(&finder->entered, (*node)->id))
            continue;
        map_put(modeller->arena, &finder->entered, (*node)->id, *node);
        find_borders(finder, (Closure){.function = (*node)->function}, (*node)->args, depth + 1);
    }
}

// A lower bound on the distance to the nearest border, or NULL if the borders are not known.
static const Node *border_distance(Modeller *modeller, const Slopes *slopes, Closure function,
                                   const Node *variable) {
    Finder finder = {.modeller = modeller};
    find_borders(&finder, function, &variable, 0);
    if (finder.counters.count > MOST_BORDERS) return NULL;
    NodeList borders = finder.counters;
    if (borders.count + finder.tests.count <= MOST_BORDERS)
        LIST_EACH (test, &finder.tests) LIST_PUSH(modeller->arena, &borders, *test);
    const Node *least = NULL;
    for (int i = 0; i < borders.count; i++) {
        const Node *off = borders.items[i];
        Slopes own = slopes_measure(modeller, variable, off, &slopes->region);
        if (own.is_level) continue;
        if (i < finder.counters.count)
            off = node_op(modeller, OP_SUB, off, node_op(modeller, OP_ROUND, off, NULL));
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
