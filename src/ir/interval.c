// Interval arithmetic in doubles, without directed rounding: its users leave far more room than a
// last bit. Ends may be infinite, and never NaN.
#include "ir/interval.h"

#include <math.h>

static const Interval EVERYTHING = {-INFINITY, INFINITY};

#define RULE(name, ...)                                                                            \
    Interval interval_##name(Interval a, Interval b, Interval c) {                                 \
        (void)a, (void)b, (void)c;                                                                 \
        return __VA_ARGS__;                                                                        \
    }

static Interval between(double low, double high) {
    return (Interval){isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high};
}

// For an operation that never falls when an argument rises.
static Interval rising(Op op, Interval a, Interval b) {
    return between(op_table[op].value(a.low, b.low, 0), op_table[op].value(a.high, b.high, 0));
}

static Interval hull(Interval a, Interval b) {
    return (Interval){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static Interval pair(double a, double b) {
    return a < b ? (Interval){a, b} : (Interval){b, a};
}

static bool holds_zero(Interval a) {
    return a.low <= 0 && a.high >= 0;
}

static Interval magnitude(Interval a) {
    return (Interval){fmax(fmax(a.low, -a.high), 0), fmax(-a.low, a.high)};
}

// An infinite end stands for some large number, so zero times it is zero.
static double times(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static Interval product(Interval a, Interval b) {
    return hull(pair(times(a.low, b.low), times(a.low, b.high)),
                pair(times(a.high, b.low), times(a.high, b.high)));
}

static Interval quotient(Interval a, Interval b) {
    if (b.low == 0 && b.high > 0) return product(a, (Interval){1 / b.high, INFINITY});
    if (b.high == 0 && b.low < 0) return product(a, (Interval){-INFINITY, 1 / b.low});
    return holds_zero(b) ? EVERYTHING : product(a, (Interval){1 / b.high, 1 / b.low});
}

static bool holds_phase(Interval a, double phase) {
    return floor((a.high - phase) / (2 * M_PI)) >= ceil((a.low - phase) / (2 * M_PI));
}

static Interval wave(double (*function)(double), Interval a, double crest) {
    Interval range = pair(function(a.low), function(a.high));
    if (holds_phase(a, crest)) range.high = 1;
    if (holds_phase(a, crest + M_PI)) range.low = -1;
    return range;
}

// Away from the cut along the negative x axis, the extremes lie at the corners.
static Interval angle(Interval y, Interval x) {
    if (x.low < 0 && y.low < 0 && y.high >= 0) return (Interval){-M_PI, M_PI};
    double (*at)(double, double, double) = op_table[OP_ATAN2].value;
    return hull(pair(at(y.low, x.low, 0), at(y.low, x.high, 0)),
                pair(at(y.high, x.low, 0), at(y.high, x.high, 0)));
}

static Interval hashed(Interval x, Interval seed) {
    if (x.low != x.high || seed.low != seed.high) return (Interval){0, 1};
    return rising(OP_HASH, x, seed);
}

// A blend rises with both distances, and falls as it widens.
static Interval blended(Interval a, Interval b, Interval k) {
    double (*at)(double, double, double) = op_table[OP_BLEND].value;
    return between(at(a.low, b.low, k.high), at(a.high, b.high, k.low));
}

// clang-format off
RULE(neg, (Interval){-a.high, -a.low})
RULE(abs, magnitude(a))
RULE(floor, rising(OP_FLOOR, a, a))
RULE(round, rising(OP_ROUND, a, a))
RULE(square, rising(OP_SQUARE, magnitude(a), a))
RULE(sqrt, rising(OP_SQRT, a, a))
RULE(exp2, rising(OP_EXP2, a, a))
RULE(log2, rising(OP_LOG2, a, a))
RULE(sin, wave(sin, a, M_PI / 2))
RULE(cos, wave(cos, a, 0))
RULE(asin, rising(OP_ASIN, a, a))
RULE(add, between(a.low + b.low, a.high + b.high))
RULE(sub, between(a.low - b.high, a.high - b.low))
RULE(mul, product(a, b))
RULE(div, quotient(a, b))
RULE(min, (Interval){fmin(a.low, b.low), fmin(a.high, b.high)})
RULE(max, (Interval){fmax(a.low, b.low), fmax(a.high, b.high)})
RULE(atan2, angle(a, b))
RULE(hash, hashed(a, b))
RULE(blend, blended(a, b, c))
RULE(less, (Interval){a.high < b.low, a.low < b.high})
RULE(less_equal, (Interval){a.high <= b.low, a.low <= b.high})
RULE(equal, (Interval){a.low == b.high && a.high == b.low, a.low <= b.high && b.low <= a.high})
RULE(not, (Interval){1 - a.high, 1 - a.low})
RULE(and, rising(OP_AND, a, b))
RULE(or, rising(OP_OR, a, b))
RULE(select, a.low == 1 ? b : a.high == 0 ? c : hull(b, c))
// clang-format on
