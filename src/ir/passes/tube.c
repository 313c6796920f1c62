// The rules of tubes for continuous operations.
#include "ir/passes/tube.h"

// A line is given up for a flat bound once it overshoots that by this many times the way there.
#define OVERSHOOT 1.5

static Range just(Number value) {
    return (Range){value, value};
}

static Range range_if(Graph *graph, Number condition, Range a, Range b) {
    return (Range){OP3(SELECT, condition, a.low, b.low), OP3(SELECT, condition, a.high, b.high)};
}

static Number largest(Graph *graph, Range a) {
    return a.low == a.high ? OP1(ABS, a.low) : OP2(MAX, OP1(NEG, a.low), a.high);
}

static Range product(Graph *graph, Range a, Range b) {
    if (b.low == b.high) return range_times(graph, a, b.low);
    return range_hull(graph, range_times(graph, b, a.low), range_times(graph, b, a.high));
}

static Range tangent(Graph *graph, Number value, const Tube *a, Number slope, int end) {
    return range_plus(graph, just(value), range_times(graph, tube_change(graph, a, end), slope));
}

Tube tube_or_flat(Graph *graph, const Tube *tube, Number condition, Range flat) {
    return (Tube){tube->value,
                  {range_if(graph, condition, flat, tube->at[START]),
                   range_if(graph, condition, flat, tube->at[END])}};
}

Tube tube_by_slopes(Graph *graph, Number value, const Tube *a, Range slopes) {
    Tube tube = {value};
    EACH_END(e)
    tube.at[e] = range_plus(graph, just(value), product(graph, tube_change(graph, a, e), slopes));
    return tube;
}

// Puts a flat line in place of a lower one that starts below a bound, or runs far past it.
static Tube held_above(Graph *graph, Tube tube, double bound, bool checks_end) {
    if (isinf(bound) || (!checks_end && tube_is_anchored(&tube))) return tube;
    Number is_poor = OP2(LESS, tube.at[START].low, NUM(bound));
    if (checks_end) {
        Number room = OP2(MUL, OP2(SUB, tube.value, NUM(bound)), NUM(OVERSHOOT));
        is_poor = OP2(LESS, OP2(ADD, tube.at[END].low, room), NUM(bound));
    }
    EACH_END(e) tube.at[e].low = OP3(SELECT, is_poor, NUM(bound), tube.at[e].low);
    return tube;
}

Tube tube_held_above(Graph *graph, Tube tube, double bound) {
    return held_above(graph, tube, bound, true);
}

static Tube negated(Graph *graph, Tube tube) {
    tube.value = OP1(NEG, tube.value);
    EACH_END(e) tube.at[e] = (Range){OP1(NEG, tube.at[e].high), OP1(NEG, tube.at[e].low)};
    return tube;
}

// With an exact start, an end that a rule gives there is the value by another way.
static Tube anchored_like(Tube tube, const Tube *args, int count) {
    for (int i = 0; i < count; i++)
        if (!tube_is_anchored(&args[i])) return tube;
    tube.at[START] = just(tube.value);
    return tube;
}

static Tube of_convex(Graph *graph, Op op, Number value, const Tube *a) {
    Tube tube = {value};
    Number slope = op == OP_SQUARE ? OP2(MUL, a->value, NUM(2)) : OP2(MUL, value, NUM(M_LN2));
    EACH_END(e) {
        Range x = a->at[e];
        if (op == OP_ABS) {
            Number low = OP3(SELECT, OP2(LESS, a->value, NUM(0)), OP1(NEG, x.high), x.low);
            tube.at[e] = (Range){low, largest(graph, x)};
            continue;
        }
        Number high = op == OP_SQUARE ? OP1(SQUARE, largest(graph, x))
                                      : OP1(EXP2, OP2(MIN, x.high, NUM(LARGEST_POWER)));
        tube.at[e] = (Range){tangent(graph, value, a, slope, e).low, high};
    }
    return held_above(graph, anchored_like(tube, a, 1), 0, op == OP_EXP2);
}

// One side of a minimum or maximum follows whichever argument starts further out that way.
static Tube of_extreme(Graph *graph, Op op, Number value, const Tube *a, const Tube *b) {
    Tube tube = {value};
    Number is_first = op == OP_MIN ? OP2(LESS, a->at[START].high, b->at[START].high)
                                   : OP2(LESS, b->at[START].low, a->at[START].low);
    EACH_END(e) {
        Range x = a->at[e], y = b->at[e], followed = range_if(graph, is_first, x, y);
        tube.at[e] = op == OP_MIN ? (Range){OP2(MIN, x.low, y.low), followed.high}
                                  : (Range){followed.low, OP2(MAX, x.high, y.high)};
    }
    return tube;
}

// A mix in which a side with no share counts for nothing, however vast it is.
static Number weighted(Graph *graph, Number a, Number b, Number share_of_a) {
    Number both = OP2(ADD, OP2(MUL, a, share_of_a), OP2(MUL, b, OP2(SUB, NUM(1), share_of_a)));
    both = OP3(SELECT, OP2(LESS_EQUAL, share_of_a, NUM(0)), b, both);
    return OP3(SELECT, OP2(LESS_EQUAL, NUM(1), share_of_a), a, both);
}

// A blend is concave, and falls by at most a quarter of what its width gains.
static Tube of_blend(Graph *graph, Number value, const Tube *a, const Tube *b, const Tube *k) {
    Number apart = OP2(DIV, OP2(SUB, b->value, a->value), OP2(MAX, k->value, NUM(OP_TINY)));
    Number share = OP2(ADD, OP2(MUL, apart, NUM(0.5)), NUM(0.5));
    Tube tube = {value};
    EACH_END(e) {
        Number rise =
            weighted(graph, tube_change(graph, a, e).high, tube_change(graph, b, e).high, share);
        Number narrowing = OP2(MIN, tube_change(graph, k, e).low, NUM(0));
        tube.at[e].low = OP3(BLEND, a->at[e].low, b->at[e].low, k->at[e].high);
        tube.at[e].high = OP2(SUB, OP2(ADD, value, rise), OP2(MUL, narrowing, NUM(0.25)));
    }
    return tube;
}

static bool is_fixed(const Tube *a) {
    return tube_is_anchored(a) && a->at[END].low == a->value && a->at[END].high == a->value;
}

static Tube of_product(Graph *graph, Number value, const Tube *a, const Tube *b) {
    if (is_fixed(a) && !is_fixed(b)) return of_product(graph, value, b, a);
    Tube tube = tube_by_slopes(graph, value, a, tube_hull(graph, b));
    EACH_END(e)
    tube.at[e] = is_fixed(b) ? range_times(graph, a->at[e], b->value)
                             : range_plus(graph, tube.at[e],
                                          range_times(graph, tube_change(graph, b, e), a->value));
    return tube;
}

// The change is (that of a, less the quotient times that of b) over b. The caller sees to poles.
static Tube of_quotient(Graph *graph, Number value, const Tube *a, const Tube *b) {
    Range divisor = tube_hull(graph, b);
    Range inverse = {OP2(DIV, NUM(1), divisor.high), OP2(DIV, NUM(1), divisor.low)};
    Tube tube = {value};
    EACH_END(e) {
        Range change = range_plus(graph, tube_change(graph, a, e),
                                  range_times(graph, tube_change(graph, b, e), OP1(NEG, value)));
        tube.at[e] = is_fixed(b) ? range_times(graph, a->at[e], inverse.low)
                                 : range_plus(graph, just(value), product(graph, change, inverse));
    }
    return tube;
}

// The angle turned is that of the cross and dot products with the starting point, and lies between
// its own sine and tangent. The caller sees to the cut.
static Tube of_angle(Graph *graph, Number value, const Tube *y, const Tube *x) {
    Tube cross = {NUM(0)}, dot = {0};
    EACH_END(e) {
        cross.at[e] = range_plus(graph, range_times(graph, tube_change(graph, y, e), x->value),
                                 range_times(graph, tube_change(graph, x, e), OP1(NEG, y->value)));
        dot.at[e] = range_plus(graph, range_times(graph, x->at[e], x->value),
                               range_times(graph, y->at[e], y->value));
    }
    // From the axis, or straight through it, the angle jumps although the cross product stays zero.
    cross.at[END] = range_plus(graph, cross.at[END], (Range){NUM(-1e-25), NUM(1e-25)});
    Range along = tube_hull(graph, &dot);
    Number sides[] = {along.high, largest(graph, tube_hull(graph, &cross))};
    Range slopes = {OP2(DIV, NUM(1), OP2(MAX, OP1(LENGTH, ir_vector(graph, sides, 2)), NUM(1e-30))),
                    OP2(DIV, NUM(1), OP2(MAX, along.low, NUM(1e-30)))};
    return tube_by_slopes(graph, value, &cross, slopes);
}

static Number inverse_cosine(Graph *graph, Number sine) {
    return OP2(DIV, NUM(1), OP1(SQRT, OP2(MAX, OP2(SUB, NUM(1), OP1(SQUARE, sine)), NUM(1e-12))));
}

// Beyond its domain a function is flat: a tube that may get there may not rise, and one that stays
// there does not.
static Range flat_beyond(Graph *graph, Range slopes, Number may_be_out, Number stays_out) {
    return (Range){OP3(SELECT, may_be_out, NUM(0), slopes.low),
                   OP3(SELECT, stays_out, NUM(0), slopes.high)};
}

// No line from the value is steeper than the one to the nearer end of the arc.
static Range slopes_of_arc(Graph *graph, Number value, const Tube *a) {
    Range size = range_magnitude(graph, tube_hull(graph, a));
    Number rise = OP2(MAX, OP2(SUB, NUM(M_PI_2), OP1(ABS, value)), NUM(2e-3));
    Number run = OP2(MAX, OP2(SUB, NUM(1), OP1(ABS, a->value)), NUM(1e-9));
    Range slopes = {inverse_cosine(graph, size.low),
                    OP2(MIN, inverse_cosine(graph, size.high), OP2(DIV, rise, run))};
    return flat_beyond(graph, slopes, OP2(LESS, NUM(1), size.high), OP2(LESS, NUM(1), size.low));
}

// The range of the slopes from the value to anywhere in the tube.
static Range slopes_of(Graph *graph, Op op, Number value, const Tube *a) {
    if (op == OP_ASIN) return slopes_of_arc(graph, value, a);
    Range x = tube_hull(graph, a);
    Number edge = NUM(op == OP_LOG2 ? OP_TINY : 0);
    Number may_be_out = OP2(LESS, x.low, edge), stays_out = OP2(LESS, x.high, edge);
    if (op == OP_SQRT) {
        Number least =
            OP2(DIV, NUM(1), OP2(MAX, OP2(ADD, value, OP1(SQRT, x.high)), NUM(1 / VAST)));
        Number most = OP2(DIV, NUM(1), OP2(MAX, OP2(ADD, value, OP1(SQRT, x.low)), NUM(1 / VAST)));
        return flat_beyond(graph, (Range){least, most}, may_be_out, stays_out);
    }
    if (op == OP_LOG2) {
        // No logarithm lies more than 250 below another.
        Number least = OP2(DIV, NUM(M_LOG2E), OP2(MAX, x.high, edge));
        Number nearest = OP2(MAX, OP2(MAX, x.low, OP2(MUL, a->value, NUM(1.0 / 350))), NUM(1e-30));
        return flat_beyond(graph, (Range){least, OP2(DIV, NUM(M_LOG2E), nearest)}, may_be_out,
                           stays_out);
    }
    Number slope = op == OP_SIN ? OP1(COS, a->value) : OP1(NEG, OP1(SIN, a->value));
    Number bend =
        OP2(MUL, OP2(MAX, OP2(SUB, a->value, x.low), OP2(SUB, x.high, a->value)), NUM(0.5));
    return (Range){OP2(MAX, OP2(SUB, slope, bend), NUM(-1)),
                   OP2(MIN, OP2(ADD, slope, bend), NUM(1))};
}

// A root or a logarithm stays under its tangent, which is given up for a flat bound if it is steep.
static Tube of_concave(Graph *graph, Op op, Number value, const Tube *a) {
    Range slopes = slopes_of(graph, op, value, a);
    Tube tube = tube_by_slopes(graph, value, a, slopes);
    Number run = op == OP_SQRT ? OP2(MUL, value, NUM(2)) : OP2(MUL, a->value, NUM(M_LN2));
    Number slope = OP2(DIV, NUM(1), OP2(MAX, run, NUM(op == OP_SQRT ? 1 / VAST : OP_TINY)));
    Number least = node_apply(graph, op, NUM(0), NULL, NULL);
    EACH_END(e)
    tube.at[e].high =
        OP2(MAX, OP2(ADD, value, OP2(MUL, tube_change(graph, a, e).high, slope)), least);
    Number top = node_apply(graph, op, tube_hull(graph, a).high, NULL, NULL);
    Number room = OP2(MUL, OP2(SUB, top, value), NUM(OVERSHOOT));
    Number is_poor =
        OP2(LESS, OP2(ADD, top, room), OP2(MAX, tube.at[START].high, tube.at[END].high));
    tube = anchored_like(tube, a, 1);
    EACH_END(e) tube.at[e].high = OP3(SELECT, is_poor, top, tube.at[e].high);
    return held_above(graph, tube, least->values[0], true);
}

static Tube held_within(Graph *graph, Tube tube, Interval range) {
    tube = held_above(graph, tube, range.low, true);
    return negated(graph, held_above(graph, negated(graph, tube), -range.high, true));
}

static Tube unanchored_op(Graph *graph, Op op, Number value, const Tube args[3]) {
    const Tube *a = &args[0], *b = &args[1];
    Tube tube = {value};
    switch (op) {
    case OP_NEG:
    case OP_ADD:
    case OP_SUB:
        EACH_END(e) tube.at[e] = range_of_op(graph, op, a->at[e], b->at[e], b->at[e], false);
        return tube;
    case OP_MUL: return of_product(graph, value, a, b);
    case OP_DIV: return of_quotient(graph, value, a, b);
    case OP_MIN:
    case OP_MAX: return of_extreme(graph, op, value, a, b);
    case OP_BLEND: return of_blend(graph, value, a, b, &args[2]);
    case OP_ATAN2: return of_angle(graph, value, a, b);
    default: return tube_by_slopes(graph, value, a, slopes_of(graph, op, value, a));
    }
}

Tube tube_of_op(Graph *graph, Op op, Number value, const Tube args[3]) {
    if (op == OP_ABS || op == OP_SQUARE || op == OP_EXP2) return of_convex(graph, op, value, args);
    if (op == OP_SQRT || op == OP_LOG2) return of_concave(graph, op, value, args);
    Tube tube = anchored_like(unanchored_op(graph, op, value, args), args, op_table[op].arity);
    if (op == OP_SIN || op == OP_COS) return held_within(graph, tube, (Interval){-1, 1});
    return op == OP_ASIN ? held_within(graph, tube, (Interval){-M_PI_2, M_PI_2}) : tube;
}

// A length is convex, and at least the projection on the direction that the vector starts with.
Tube tube_of_length(Graph *graph, Number value, const Tube *elements, int count) {
    Number inverse = OP2(DIV, NUM(1), OP2(MAX, value, NUM(1 / VAST)));
    Tube tube = {value};
    EACH_END(e) {
        Number sizes[NORM_MAX_TERMS], along = NUM(0);
        for (int i = 0; i < count; i++) {
            sizes[i] = largest(graph, elements[i].at[e]);
            along = OP2(ADD, along, range_times(graph, elements[i].at[e], elements[i].value).low);
        }
        tube.at[e] = (Range){OP2(MUL, along, inverse), OP1(LENGTH, ir_vector(graph, sizes, count))};
    }
    return held_above(graph, anchored_like(tube, elements, count), 0, false);
}

// Each side takes whichever of two tubes ends closer.
static Tube tighter(Graph *graph, Tube a, const Tube *b, Number may_use) {
    Number is_higher = OP2(AND, may_use, OP2(LESS, a.at[END].low, b->at[END].low));
    Number is_lower = OP2(AND, may_use, OP2(LESS, b->at[END].high, a.at[END].high));
    EACH_END(e)
    a.at[e] = (Range){OP3(SELECT, is_higher, b->at[e].low, a.at[e].low),
                      OP3(SELECT, is_lower, b->at[e].high, a.at[e].high)};
    return a;
}

Tube tube_of_bounded(Graph *graph, Number value, const Tube *elements, int count,
                     const SlopeBound *bound, Number gradient) {
    Tube cone = {value}, curved = {value};
    Interval range = bound->range;
    EACH_END(e) {
        Number sizes[NORM_MAX_TERMS];
        Range line = just(value);
        for (int i = 0; i < count; i++) {
            Range change = tube_change(graph, &elements[i], e);
            sizes[i] = change.low == change.high ? change.low : largest(graph, change);
            if (bound->curvature > 0)
                line = range_plus(graph, line,
                                  range_times(graph, change, ir_lane(graph, gradient, i)));
        }
        Number way = ir_vector(graph, sizes, count),
               reach = OP2(MUL, OP1(LENGTH, way), NUM(bound->slope));
        Number bend = OP2(MUL, OP2(DOT, way, way), NUM(bound->curvature / 2));
        cone.at[e] = (Range){OP2(SUB, value, reach), OP2(ADD, value, reach)};
        curved.at[e] = (Range){OP2(MIN, OP2(SUB, line.low, bend), NUM(range.high)),
                               OP2(MAX, OP2(ADD, line.high, bend), NUM(range.low))};
    }
    curved = anchored_like(curved, elements, count);
    Number is_inside =
        OP2(AND, OP2(LESS, NUM(range.low), value), OP2(LESS, value, NUM(range.high)));
    if (bound->curvature > 0) cone = tighter(graph, cone, &curved, is_inside);
    return held_within(graph, cone, range);
}
