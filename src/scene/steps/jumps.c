// A formula with `floor`, `mod` or a comparison may break at the borders of its cells, and then its
// value in one cell says nothing about what the next one holds. Near the surface, a step therefore
// ends just past the next border, which is read off the formula itself. Where there are too many
// borders for that, breaks are passed in short steps.
#include "scene/steps/jumps.h"

// Lengths, as shares of the way from one break to the next.
#define BLIND_STRIDE 0.08 // The longest step where the borders are not known.
#define GUIDED_STRIDE 0.4 // And where they are, since there may be other breaks.
#define PAST_BORDER 0.005

enum { MAX_BORDERS = 6, MAX_CALL_DEPTH = 4 };

// Looks for the numbers whose whole part a formula takes, and those whose sign it tests.
typedef struct {
    SceneBuilder *builder;
    NodeList counters, tests;
    Map entered; // Calls that have been looked into.
} Finder;

static void add_lanes(SceneBuilder *builder, NodeList *list, const Node *node) {
    for (int i = 0; node && i < node->width && list->count <= MAX_BORDERS; i++) {
        const Node *lane = ir_lane(builder->graph, node, i);
        bool is_new = lane->varies & VARIES_POINT;
        LIST_EACH (known, list) is_new &= *known != lane;
        if (is_new) LIST_PUSH(builder->arena, list, lane);
    }
}

static const Node *counter_of(SceneBuilder *builder, const Node *node) {
    switch (node->op) {
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC:
    case OP_FRACT: return node->args[0];
    case OP_ROUND: return node_op(builder, OP_ADD, node->args[0], ir_number(builder->graph, 0.5));
    case OP_MOD: return node_op(builder, OP_DIV, node->args[0], node->args[1]);
    default: return NULL;
    }
}

static const Node *test_of(SceneBuilder *builder, const Node *node) {
    if (node->op == OP_SIGN) return node->args[0];
    if (node->op != OP_LESS && node->op != OP_LESS_EQUAL && node->op != OP_STEP) return NULL;
    return node_op(builder, OP_SUB, node->args[0], node->args[1]);
}

static void find_borders(Finder *finder, Closure function, const Node *const *args, int depth) {
    SceneBuilder *builder = finder->builder;
    int count = function.function->result_count;
    const Node **results = ARENA_ARRAY(builder->arena, const Node *, count);
    ir_inline(builder->graph, function, args, results);
    NodeList nodes = ir_order(builder->arena, results, count);
    LIST_EACH (node, &nodes) {
        if (finder->counters.count > MAX_BORDERS) return;
        add_lanes(builder, &finder->counters, counter_of(builder, *node));
        add_lanes(builder, &finder->tests, test_of(builder, *node));
        if ((*node)->op != OP_CALL || depth == MAX_CALL_DEPTH ||
            map_get(&finder->entered, (*node)->id))
            continue;
        map_put(builder->arena, &finder->entered, (*node)->id, *node);
        find_borders(finder, (Closure){.function = (*node)->function}, (*node)->args, depth + 1);
    }
}

// A lower bound on the distance to the nearest border, or NULL if the borders are not known.
static const Node *border_distance(SceneBuilder *builder, const Slopes *slopes, Closure function,
                                   const Node *variable) {
    Finder finder = {.builder = builder};
    find_borders(&finder, function, &variable, 0);
    if (finder.counters.count > MAX_BORDERS) return NULL;
    NodeList borders = finder.counters;
    if (borders.count + finder.tests.count <= MAX_BORDERS)
        LIST_EACH (test, &finder.tests) LIST_PUSH(builder->arena, &borders, *test);
    const Node *least = NULL;
    for (int i = 0; i < borders.count; i++) {
        const Node *off = borders.items[i];
        Slopes own = slopes_measure(builder, variable, off, &slopes->region);
        if (own.is_level) continue;
        if (i < finder.counters.count)
            off = node_op(builder, OP_SUB, off, node_op(builder, OP_ROUND, off, NULL));
        const Node *distance = node_times(builder, node_op(builder, OP_ABS, off, NULL),
                                          operand_constant(1 / own.steepest));
        least = least ? node_op(builder, OP_MIN, least, distance) : distance;
    }
    return least;
}

static const Node *wary_stride(SceneBuilder *builder, const Slopes *slopes, Closure function,
                               const Node *point) {
    const Node *variable = ir_variable(builder->graph, point->width, false, "p");
    const Node *border = border_distance(builder, slopes, function, variable);
    if (!border) return node_number(builder, BLIND_STRIDE * slopes->jump_spacing);
    ir_substitute(builder->graph, &variable, &point, 1, &border, 1);
    const Node *past =
        node_op(builder, OP_ADD, border, node_number(builder, PAST_BORDER * slopes->jump_spacing));
    return node_op(builder, OP_MIN, past,
                   node_number(builder, GUIDED_STRIDE * slopes->jump_spacing));
}

// What lies past a break can only be nearer by as much as the break, so far away steps stay long.
const Node *jumps_limit_step(SceneBuilder *builder, const Slopes *slopes, Closure function,
                             const Node *point, const Node *step) {
    double margin = 2 * slopes->jump / slopes->steepest;
    if (margin < BLIND_STRIDE / 4 * slopes->jump_spacing) return step;
    const Node *sure = node_op(builder, OP_SUB, node_op(builder, OP_ABS, step, NULL),
                               node_number(builder, margin));
    const Node *longest =
        node_op(builder, OP_MAX, sure, wary_stride(builder, slopes, function, point));
    return ir_op(builder->graph, OP_CLAMP, step, node_op(builder, OP_NEG, longest, NULL), longest);
}
