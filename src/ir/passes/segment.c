// Proves how much of a segment a formula keeps its sign for, by running it on the tubes of tube.h.
// This file sees to what jumps: roundings, comparisons, poles and the cut of an angle. Across a
// jump a tube is flat and wide. The first place where one may come is noted, so that a ray which is
// stopped by it can go straight up to it.
#include <float.h>

#include "ir/passes/tube.h"

enum { VALUE, START_LOW, START_HIGH, END_LOW, END_HIGH, JET_SIZE };
enum { BORDER };

// The most that `share` says of the way beyond the segment.
#define FURTHEST_SHARE 5

static Tube tube_of_jet(const Jet *jet) {
    const Number *at = jet->at;
    return (Tube){at[VALUE], {{at[START_LOW], at[START_HIGH]}, {at[END_LOW], at[END_HIGH]}}};
}

static Jet jet_of_tube(Tube tube) {
    return (Jet){
        {tube.value, tube.at[START].low, tube.at[START].high, tube.at[END].low, tube.at[END].high}};
}

static Jet fixed(const Lifter *lifter, const Node *value) {
    (void)lifter;
    return (Jet){{value, value, value, value, value}};
}

// Notes where a line from `start` to `end` falls below zero. One that starts there is past a jump
// that has been noted already.
static void note_border(Lifter *lifter, Number start, Number end) {
    Graph *graph = lifter->graph;
    Number share = OP2(DIV, start, OP2(SUB, start, end)), *border = &lifter->notes.at[BORDER];
    Number falls = OP2(AND, OP2(LESS_EQUAL, NUM(0), start), OP2(LESS, end, NUM(0)));
    *border = OP3(SELECT, falls, OP2(MIN, share, *border), *border);
}

static void note_leaving(Lifter *lifter, const Tube *tube, Number low, Number high) {
    Graph *graph = lifter->graph;
    const Range *at = tube->at;
    note_border(lifter, OP2(SUB, at[START].low, low), OP2(SUB, at[END].low, low));
    note_border(lifter, OP2(SUB, high, at[START].high), OP2(SUB, high, at[END].high));
}

// The line on the side of zero, turned so that it starts above.
static void inner_line(Graph *graph, const Tube *tube, Number line[2]) {
    Number is_negative = OP2(LESS, tube->value, NUM(0));
    EACH_END(e) line[e] = OP3(SELECT, is_negative, OP1(NEG, tube->at[e].high), tube->at[e].low);
}

static void note_crossing(Lifter *lifter, const Tube *tube) {
    Number line[2];
    inner_line(lifter->graph, tube, line);
    note_border(lifter, line[START], line[END]);
}

// For a value that changes in steps, a plain interval over the whole segment does as well.
static Tube of_stepped(Lifter *lifter, int position, Number value, Tube args[3]) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    bool is_order = in->op == OP_LESS || in->op == OP_LESS_EQUAL;
    if (is_order) {
        args[0] = tube_of_op(graph, OP_SUB, OP2(SUB, args[0].value, args[1].value), args);
        args[1] = tube_flat(NUM(0), (Range){NUM(0), NUM(0)});
    }
    bool is_source = lifted_at(lifter, in->args[0])->changes == CHANGES_FREELY ||
                     (is_order && lifted_at(lifter, in->args[1])->changes == CHANGES_FREELY);
    if (is_source && is_order) note_crossing(lifter, &args[0]);
    if (is_source && (in->op == OP_FLOOR || in->op == OP_ROUND)) {
        Number low = OP2(SUB, value, NUM(in->op == OP_ROUND ? 0.5 : 0));
        note_leaving(lifter, &args[0], low, OP2(ADD, low, NUM(1)));
    }
    Range hulls[3];
    for (int k = 0; k < 3; k++)
        hulls[k] = args[k].value->is_boolean ? args[k].at[START] : tube_hull(graph, &args[k]);
    return tube_flat(value, range_of_instruction(lifter, position, hulls));
}

static Tube of_selection(Graph *graph, Number value, const Tube args[3]) {
    Tube tube = {value};
    EACH_END(e)
    tube.at[e] = range_select(graph, args[0].at[START], args[1].at[e], args[2].at[e], false);
    return tube;
}

// Whether a tube may leave an open interval.
static Number may_leave(Graph *graph, const Tube *tube, double low, double high) {
    Range hull = tube_hull(graph, tube);
    return OP2(OR, OP2(LESS, hull.low, NUM(low)), OP2(LESS, NUM(high), hull.high));
}

static Tube across_pole(Lifter *lifter, const Tube *tube, const Tube *divisor) {
    Graph *graph = lifter->graph;
    Number line[2];
    inner_line(graph, divisor, line);
    note_border(lifter, line[START], line[END]);
    Number may_be_zero = OP2(LESS_EQUAL, OP2(MIN, line[START], line[END]), NUM(0));
    return tube_or_flat(graph, tube, may_be_zero, (Range){NUM(-VAST), NUM(VAST)});
}

static Tube across_cut(Lifter *lifter, const Tube *tube) {
    Graph *graph = lifter->graph;
    note_leaving(lifter, tube, NUM(-M_PI), NUM(M_PI));
    return tube_or_flat(graph, tube, may_leave(graph, tube, -M_PI, M_PI),
                        (Range){NUM(-M_PI), NUM(M_PI)});
}

static Tube of_call(const Lifter *lifter, int position) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    const SlopeBound *bound = in->function->bound;
    Tube elements[NORM_MAX_TERMS];
    int width = in->function->inputs[0]->width;
    Number has_jumped = ir_boolean(graph, false), gradient = NULL;
    for (int i = 0; i < in->index; i++) {
        Tube arg = tube_of_jet(lifted_argument(lifter, position, i));
        if (i < width)
            elements[i] = arg;
        else if (arg.at[START].low != arg.at[START].high)
            has_jumped = OP2(OR, has_jumped,
                             arg.value->is_boolean
                                 ? OP2(AND, arg.at[START].high, OP1(NOT, arg.at[START].low))
                                 : OP2(LESS, arg.at[START].low, arg.at[START].high));
    }
    bool is_curved = bound->curvature > 0;
    Number call = lifted_call(lifter, position,
                              is_curved ? gradient_function(graph, in->function) : in->function);
    if (is_curved) gradient = ir_result(graph, call, 1);
    Tube tube = tube_of_bounded(graph, ir_result(graph, call, 0), elements, width, bound, gradient);
    return tube_or_flat(graph, &tube, has_jumped, (Range){NUM(-VAST), NUM(VAST)});
}

static Tube of_texture(Graph *graph, const Instruction *in, Number value, const Tube uv[3]) {
    if (in->texture->polyhedron)
        return tube_of_bounded(graph, value, uv, 3, &(SlopeBound){1, 0, {-INFINITY, INFINITY}},
                               NULL);
    SlopeBound bound = {
        texture_steepest(in->texture, in->index), 0, {0, texture_ceiling(in->texture)}};
    return tube_of_bounded(graph, value, uv, 2, &bound, NULL);
}

static Tube applied(Graph *graph, Op op, Tube a, Tube b) {
    return tube_of_op(graph, op, node_apply(graph, op, a.value, b.value, NULL), (Tube[]){a, b, b});
}

static Tube constant(Graph *graph, double value) {
    return tube_flat(NUM(value), (Range){NUM(value), NUM(value)});
}

// As a * (1 - t) + b * t, in which a side with no share does not widen the tube.
static Tube of_mix(const Lifter *lifter, Number value, const int parts[3]) {
    Graph *graph = lifter->graph;
    Tube share = tube_of_jet(&lifter->jets[parts[2]]);
    Tube rest = applied(graph, OP_SUB, constant(graph, 1), share);
    Tube a = applied(graph, OP_MUL, tube_of_jet(&lifter->jets[parts[0]]), rest);
    Tube b = applied(graph, OP_MUL, tube_of_jet(&lifter->jets[parts[1]]), share);
    return tube_of_op(graph, OP_ADD, value, (Tube[]){a, b, b});
}

// An infinite value would make the tubes after it NaN, which a comparison takes for a sure answer.
static Tube of_exponential(Graph *graph, Tube power) {
    power = applied(graph, OP_MIN, power, constant(graph, LARGEST_POWER));
    return applied(graph, OP_EXP2, power, power);
}

static Tube of_continuous(Lifter *lifter, int position, Number value, const Tube args[3]) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    int positions[NORM_MAX_TERMS];
    int count = pattern_norm(lifter->patterns.program, position, positions);
    if (count > 0) {
        Tube elements[NORM_MAX_TERMS];
        for (int i = 0; i < count; i++) elements[i] = tube_of_jet(&lifter->jets[positions[i]]);
        return tube_of_length(graph, value, elements, count);
    }
    if (pattern_mix(&lifter->patterns, position, positions))
        return of_mix(lifter, value, positions);
    if (in->op == OP_EXP2) return of_exponential(graph, args[0]);
    Tube tube = tube_of_op(graph, in->op, value, args);
    if (in->op == OP_DIV && lifted_at(lifter, in->args[1])->changes)
        return across_pole(lifter, &tube, &args[1]);
    // Where its own zero is sought, as of a sheet, only the line shows the way there.
    if (in->op == OP_ABS && lifter->patterns.is_summand[position])
        return tube_held_above(graph, tube, 0);
    if (in->op == OP_ATAN2) return across_cut(lifter, &tube);
    const Sawtooth *sawtooth = &lifter->patterns.sawteeth[position];
    if (sawtooth->phase < 0) return tube;
    Interval range = sawtooth->range;
    // A tube that leaves the range is past the jump, unless it is only by rounding.
    double room = 1e-4 * (range.high - range.low);
    return tube_or_flat(graph, &tube, may_leave(graph, &tube, range.low - room, range.high + room),
                        (Range){NUM(range.low), NUM(range.high)});
}

// An overflow would lead to NaN, which a minimum drops for its other side, and so to a false proof.
// A line that runs this far proves next to nothing anyway.
static Tube within_floats(Graph *graph, Tube tube) {
    Number limit = OP2(ADD, OP2(MUL, OP1(ABS, tube.value), NUM(1e4)), NUM(1e18));
    EACH_END(e) {
        if (e == START && tube_is_anchored(&tube)) continue;
        tube.at[e].low = OP2(MAX, tube.at[e].low, OP1(NEG, limit));
        tube.at[e].high = OP2(MIN, tube.at[e].high, limit);
    }
    return tube;
}

static Jet rule(Lifter *lifter, int position) {
    const Instruction *in = lifted_at(lifter, position);
    if (in->op == OP_CALL) return jet_of_tube(of_call(lifter, position));
    Tube args[3];
    for (int k = 0; k < 3; k++)
        args[k] = tube_of_jet(lifted_argument(lifter, position, in->args[k] >= 0 ? k : 0));
    Number value = lifted_value(lifter, position);
    if (in->op == OP_TEXTURE) return jet_of_tube(of_texture(lifter->graph, in, value, args));
    if (in->changes == CHANGES_IN_STEPS)
        return jet_of_tube(of_stepped(lifter, position, value, args));
    if (in->op == OP_SELECT) return jet_of_tube(of_selection(lifter->graph, value, args));
    Tube tube = of_continuous(lifter, position, value, args);
    return jet_of_tube(lifter->patterns.is_vast[position] ? within_floats(lifter->graph, tube)
                                                          : tube);
}

static Segment segment_of(Graph *graph, PassInput input, const Jet *point) {
    static const Pass pass = {JET_SIZE, START_HIGH, true, fixed, rule};
    Jet notes = {{NUM(1)}};
    Jet jet = lift(graph, &pass, input, point, &notes);
    Tube tube = tube_of_jet(&jet);
    Number line[2];
    inner_line(graph, &tube, line);
    // Every comparison fails for NaN, which so proves nothing.
    Number fall = OP2(SUB, line[START], line[END]);
    Number is_far = OP2(LESS_EQUAL, OP2(MUL, fall, NUM(FURTHEST_SHARE)), line[START]);
    Number share = OP3(SELECT, OP2(LESS, NUM(0), fall), OP2(DIV, line[START], fall), NUM(0));
    share = OP3(SELECT, is_far, NUM(FURTHEST_SHARE), share);
    Number starts_clear =
        OP2(AND, OP2(LESS_EQUAL, NUM(0), line[START]), OP2(LESS, line[START], NUM(FLT_MAX)));
    return (Segment){tube.value, OP3(SELECT, starts_clear, share, NUM(0)), notes.at[BORDER]};
}

Segment pass_segment(Graph *graph, PassInput input, const Node *ahead, const Node *const *widths) {
    Jet point[4];
    for (int i = 0; i < ahead->width; i++) {
        Tube tube = {ir_lane(graph, input.args[0], i)};
        EACH_END(e) {
            Number middle =
                e == START ? tube.value : OP2(ADD, tube.value, ir_lane(graph, ahead, i));
            Number width = widths ? ir_lane(graph, widths[e], i) : NULL;
            tube.at[e] = width ? (Range){OP2(SUB, middle, width), OP2(ADD, middle, width)}
                               : (Range){middle, middle};
        }
        point[i] = jet_of_tube(tube);
    }
    return segment_of(graph, input, point);
}
