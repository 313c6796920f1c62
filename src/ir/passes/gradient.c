// Automatic differentiation in forward mode. A jet is a value and its three partial derivatives.
//
// Where a formula jumps, its surface is a wall that no derivative shows. So the rules also note the
// nearest place where something jumps, whose own gradient is that wall's normal.
#include <math.h>

#include "ir/node.h"
#include "ir/passes/lift.h"

enum { VALUE, X, Y, Z, JET_SIZE };

// The notes are the distance to the nearest border, and the gradient that leads away from it.
enum { BORDER };

static Jet fixed(const Lifter *lifter, const Node *value) {
    const Node *zero = ir_number(lifter->graph, 0);
    return (Jet){{value, zero, zero, zero}};
}

// The chain rule, for a function with these derivatives by its two arguments.
static Jet chained(Graph *graph, const Node *value, const Jet *a, const Node *by_a, const Jet *b,
                   const Node *by_b) {
    Jet jet = {{value}};
    for (int k = X; k <= Z; k++) {
        jet.at[k] = OP2(MUL, a->at[k], by_a);
        if (b) jet.at[k] = OP2(ADD, jet.at[k], OP2(MUL, b->at[k], by_b));
    }
    return jet;
}

static Jet chosen(Graph *graph, const Node *value, const Node *condition, const Jet *a,
                  const Jet *b) {
    Jet jet = {{value}};
    for (int k = X; k <= Z; k++) jet.at[k] = OP3(SELECT, condition, a->at[k], b->at[k]);
    return jet;
}

static const Node *sign_of(Graph *graph, const Node *value) {
    return OP3(SELECT, OP2(LESS, value, NUM(0)), NUM(-1), NUM(1));
}

// Notes a border where `gap`, which has the derivatives of `along`, is zero.
static void note_border(Lifter *lifter, const Jet *along, const Node *gap, bool is_pole) {
    Graph *graph = lifter->graph;
    const Node *slope = OP1(LENGTH, ir_vector(graph, along->at + X, 3));
    if (slope->op == OP_CONSTANT && slope->values[0] == 0) return;
    const Node *distance = OP2(DIV, OP2(MAX, OP1(ABS, gap), NUM(1e-30)), slope);
    Jet away = chained(graph, NULL, along, sign_of(graph, gap), NULL, NULL);
    const Node *is_nearer = OP2(LESS, distance, OP1(ABS, lifter->notes.at[BORDER]));
    distance =
        OP3(SELECT, is_nearer, is_pole ? OP1(NEG, distance) : distance, lifter->notes.at[BORDER]);
    lifter->notes = chosen(graph, distance, is_nearer, &away, &lifter->notes);
}

const Function *gradient_function(Graph *graph, const Function *function) {
    const Function *known = map_get(&graph->gradients, (uintptr_t)function);
    if (known) return known;
    const Node **inputs = ARENA_ARRAY(graph->arena, const Node *, function->input_count);
    for (int i = 0; i < function->input_count; i++)
        inputs[i] = ir_variable(graph, function->inputs[i]->width, function->inputs[i]->is_boolean,
                                function->input_names[i]);
    Derivatives found = pass_gradient(graph, (PassInput){function, 0, inputs});
    const char *name = arena_format(graph->arena, "%s_gradient", function->name ?: "shape");
    known = ir_close(graph, name, CAPTURE_NOTHING, inputs, function->input_count,
                     (const Node *[]){found.value, found.gradient}, 2)
                .function;
    map_put(graph->arena, &graph->gradients, (uintptr_t)function, known);
    return known;
}

static Jet of_call(const Lifter *lifter, int position) {
    Graph *graph = lifter->graph;
    const Function *function = lifted_at(lifter, position)->function;
    const Node *call = lifted_call(lifter, position, gradient_function(graph, function));
    Jet jet = fixed(lifter, ir_result(graph, call, 0));
    for (int i = 0; i < function->inputs[0]->width; i++)
        jet = chained(graph, jet.at[VALUE], &jet, NUM(1), lifted_argument(lifter, position, i),
                      ir_lane(graph, ir_result(graph, call, 1), i));
    return jet;
}

// The difference across one texel, which is smoother than the slope between two. A polyhedron's is
// taken across a small share of the place's own size.
static const Node *texture_slope(Graph *graph, const Instruction *in, const Node *place, int axis) {
    double half[3] = {0};
    half[axis] = 0.5;
    const Node *span = in->texture->polyhedron
                           ? OP2(MAX, OP2(MUL, OP1(LENGTH, place), NUM(1e-4)), NUM(1e-12))
                           : NUM(1.0 / (axis ? in->texture->height : in->texture->width));
    const Node *shift = OP2(MUL, ir_constant(graph, half, place->width, true, NULL), span);
    const Node *rise = OP2(SUB, ir_texture(graph, in->texture, OP2(ADD, place, shift)),
                           ir_texture(graph, in->texture, OP2(SUB, place, shift)));
    return OP2(DIV, ir_lane(graph, rise, in->index), span);
}

// Far from the blend it is a plain choice, so that pruning drops the other side.
static Jet of_blend(Graph *graph, const Node *value, const Jet *a, const Jet *b, const Jet *k) {
    const Node *width = OP2(MAX, k->at[VALUE], NUM(OP_TINY));
    const Node *apart = OP2(DIV, OP2(SUB, b->at[VALUE], a->at[VALUE]), width);
    Jet jet = chained(graph, value, a, OP2(MUL, NUM(0.5), OP2(ADD, NUM(1), apart)), b,
                      OP2(MUL, NUM(0.5), OP2(SUB, NUM(1), apart)));
    jet = chained(graph, value, &jet, NUM(1), k,
                  OP2(MUL, NUM(0.25), OP2(SUB, OP1(SQUARE, apart), NUM(1))));
    jet = chosen(graph, value, OP2(LESS_EQUAL, apart, NUM(-1)), b, &jet);
    return chosen(graph, value, OP2(LESS_EQUAL, NUM(1), apart), a, &jet);
}

// The derivative of a function of one number at x, where it has the value y.
static const Node *derivative(Graph *graph, Op op, const Node *x, const Node *y) {
    switch (op) {
    case OP_NEG: return NUM(-1);
    case OP_ABS: return sign_of(graph, x);
    case OP_SQUARE: return OP2(MUL, x, NUM(2));
    case OP_SQRT: return OP3(SELECT, OP2(LESS, NUM(0), y), OP2(DIV, NUM(0.5), y), NUM(0));
    case OP_EXP2: return OP2(MUL, y, NUM(M_LN2));
    case OP_LOG2: return OP3(SELECT, OP2(LESS, NUM(OP_TINY), x), OP2(DIV, NUM(M_LOG2E), x), NUM(0));
    case OP_SIN: return OP1(COS, x);
    case OP_COS: return OP1(NEG, OP1(SIN, x));
    case OP_ASIN: {
        const Node *cosine = OP1(SQRT, OP2(SUB, NUM(1), OP1(SQUARE, x)));
        return OP3(SELECT, OP2(LESS, NUM(0), cosine), OP2(DIV, NUM(1), cosine), NUM(0));
    }
    default: return NUM(0);
    }
}

static void note_jump(Lifter *lifter, Op op, const Jet *a, const Jet *b) {
    Graph *graph = lifter->graph;
    const Node *x = a->at[VALUE];
    if (op == OP_FLOOR) note_border(lifter, a, OP2(SUB, x, OP1(ROUND, x)), false);
    if (op == OP_ROUND) note_border(lifter, a, OP2(SUB, OP1(FRACT, x), NUM(0.5)), false);
    if (op == OP_DIV) note_border(lifter, b, b->at[VALUE], true);
    if (op == OP_ATAN2)
        note_border(lifter, a, OP3(SELECT, OP2(LESS, b->at[VALUE], NUM(0)), x, NUM(VAST)), false);
    if (op != OP_LESS && op != OP_LESS_EQUAL) return;
    Jet difference = chained(graph, NULL, a, NUM(1), b, NUM(-1));
    note_border(lifter, &difference, OP2(SUB, x, b->at[VALUE]), false);
}

static Jet rule(Lifter *lifter, int position) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    if (in->op == OP_CALL) return of_call(lifter, position);
    const Jet *a = lifted_argument(lifter, position, 0);
    const Jet *b = lifted_argument(lifter, position, in->args[1] >= 0);
    const Jet *c = lifted_argument(lifter, position, in->args[2] >= 0 ? 2 : 0);
    const Node *value = lifted_value(lifter, position), *x = a->at[VALUE], *y = b->at[VALUE];
    note_jump(lifter, in->op, a, b);
    if (in->changes != CHANGES_FREELY) return fixed(lifter, value);
    switch (in->op) {
    case OP_ADD: return chained(graph, value, a, NUM(1), b, NUM(1));
    case OP_SUB: return chained(graph, value, a, NUM(1), b, NUM(-1));
    case OP_MUL: return chained(graph, value, a, y, b, x);
    case OP_DIV: {
        const Node *inverse = OP2(DIV, NUM(1), y);
        return chained(graph, value, a, inverse, b, OP1(NEG, OP2(MUL, value, inverse)));
    }
    case OP_ATAN2: {
        const Node *square = OP2(MAX, OP2(ADD, OP1(SQUARE, x), OP1(SQUARE, y)), NUM(1e-30));
        return chained(graph, value, a, OP2(DIV, y, square), b, OP1(NEG, OP2(DIV, x, square)));
    }
    case OP_TEXTURE: {
        const Node *place = ir_vector(graph, (const Node *[]){x, y, c->at[VALUE]}, texel_width(in));
        Jet jet = chained(graph, value, a, texture_slope(graph, in, place, 0), b,
                          texture_slope(graph, in, place, 1));
        return place->width == 2
                   ? jet
                   : chained(graph, value, &jet, NUM(1), c, texture_slope(graph, in, place, 2));
    }
    case OP_MIN: return chosen(graph, value, OP2(LESS, x, y), a, b);
    case OP_MAX: return chosen(graph, value, OP2(LESS, y, x), a, b);
    case OP_SELECT: return chosen(graph, value, x, b, c);
    case OP_BLEND: return of_blend(graph, value, a, b, c);
    default: return chained(graph, value, a, derivative(graph, in->op, x, value), NULL, NULL);
    }
}

Derivatives pass_gradient(Graph *graph, PassInput input) {
    static const Pass pass = {JET_SIZE, VALUE, true, fixed, rule};
    int width = input.args[0]->width;
    Jet point[4], notes = {{NUM(VAST), NUM(0), NUM(0), NUM(0)}};
    for (int i = 0; i < width; i++)
        point[i] = (Jet){{ir_lane(graph, input.args[0], i), NUM(i == 0), NUM(i == 1), NUM(i == 2)}};
    Jet jet = lift(graph, &pass, input, point, &notes);
    Derivatives found = {jet.at[VALUE], ir_vector(graph, jet.at + X, width)};
    if (notes.at[BORDER]->op == OP_CONSTANT) return found;
    found.border = notes.at[BORDER];
    found.border_normal = OP1(NORMALIZE, ir_vector(graph, notes.at + X, width));
    return found;
}
