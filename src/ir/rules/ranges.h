// Interval arithmetic (Moore, "Interval Analysis", 1966), written once for plain numbers, vectors
// and formulas. There is no directed rounding: its users leave far more room than a last bit.
// A boolean's range is whether it surely holds, and whether it may.
//
// Before including this, define the types `Context`, `Number` and `Range` (`low` and `high`), and:
//
//   RULE                how these functions are declared
//   WIDEST              an end this large stands for any number beyond it
//   NUMBER(constant)    APPLY3(op, a, b, c)    which may use a variable `context`
#pragma once

#include <math.h>

#include "ir/op.h"

#define ONE(op, a) APPLY3(op, a, NUMBER(0), NUMBER(0))
#define TWO(op, a, b) APPLY3(op, a, b, NUMBER(0))
#define IF(condition, a, b) APPLY3(OP_SELECT, condition, a, b)
#define RISING(op, a, b) ((Range){TWO(op, (a).low, (b).low), TWO(op, (a).high, (b).high)})

// Keeps the ends within WIDEST, so that no sum or product of two is NaN. NaN becomes such an end.
RULE Range range_tamed(Context context, Range a) {
    (void)context;
    return (Range){TWO(OP_MIN, TWO(OP_MAX, a.low, NUMBER(-WIDEST)), NUMBER(WIDEST)),
                   TWO(OP_MAX, TWO(OP_MIN, a.high, NUMBER(WIDEST)), NUMBER(-WIDEST))};
}

RULE Range range_hull(Context context, Range a, Range b) {
    (void)context;
    return (Range){TWO(OP_MIN, a.low, b.low), TWO(OP_MAX, a.high, b.high)};
}

RULE Range range_between(Context context, Number a, Number b) {
    return range_hull(context, (Range){a, a}, (Range){b, b});
}

RULE Range range_magnitude(Context context, Range a) {
    (void)context;
    return (Range){TWO(OP_MAX, TWO(OP_MAX, a.low, ONE(OP_NEG, a.high)), NUMBER(0)),
                   TWO(OP_MAX, ONE(OP_NEG, a.low), a.high)};
}

RULE Range range_product(Context context, Range a, Range b) {
    Range low = range_between(context, TWO(OP_MUL, a.low, b.low), TWO(OP_MUL, a.low, b.high));
    Range high = range_between(context, TWO(OP_MUL, a.high, b.low), TWO(OP_MUL, a.high, b.high));
    return range_tamed(context, range_hull(context, low, high));
}

RULE Range range_quotient(Context context, Range a, Range b) {
    Number zero = NUMBER(0), one = NUMBER(1);
    Number is_positive = TWO(OP_LESS, zero, b.low), is_negative = TWO(OP_LESS, b.high, zero);
    Number has_low = TWO(OP_AND, TWO(OP_LESS_EQUAL, zero, b.low), TWO(OP_LESS, zero, b.high));
    Number has_high = TWO(OP_AND, TWO(OP_LESS_EQUAL, b.high, zero), TWO(OP_LESS, b.low, zero));
    Range inverse = {
        IF(TWO(OP_OR, has_low, is_negative), TWO(OP_DIV, one, b.high), NUMBER(-WIDEST)),
        IF(TWO(OP_OR, has_high, is_positive), TWO(OP_DIV, one, b.low), NUMBER(WIDEST))};
    return range_product(context, a, range_tamed(context, inverse));
}

// Whether a range holds the phase, or one a whole number of turns from it.
RULE Number range_holds_phase(Context context, Range a, double phase) {
    (void)context;
    Number turn = NUMBER(0.5 * M_1_PI);
    Number last = ONE(OP_FLOOR, TWO(OP_MUL, TWO(OP_SUB, a.high, NUMBER(phase)), turn));
    return TWO(OP_LESS_EQUAL, TWO(OP_MUL, TWO(OP_SUB, a.low, NUMBER(phase)), turn), last);
}

RULE Range range_wave(Context context, Op op, Range a, double crest) {
    Range ends = range_between(context, ONE(op, a.low), ONE(op, a.high));
    Number is_vast = TWO(OP_LESS, NUMBER(OP_WAVE_LIMIT), range_magnitude(context, a).high);
    return (Range){
        IF(TWO(OP_OR, is_vast, range_holds_phase(context, a, crest + M_PI)), NUMBER(-1), ends.low),
        IF(TWO(OP_OR, is_vast, range_holds_phase(context, a, crest)), NUMBER(1), ends.high)};
}

// Away from the cut along the negative x axis, the extremes lie at the corners.
RULE Range range_angle(Context context, Range y, Range x) {
    Number zero = NUMBER(0);
    Number spans = TWO(OP_AND, TWO(OP_LESS, y.low, zero), TWO(OP_LESS_EQUAL, zero, y.high));
    Number is_cut = TWO(OP_AND, TWO(OP_LESS, x.low, zero), spans);
    Range corners = range_hull(
        context, range_between(context, TWO(OP_ATAN2, y.low, x.low), TWO(OP_ATAN2, y.low, x.high)),
        range_between(context, TWO(OP_ATAN2, y.high, x.low), TWO(OP_ATAN2, y.high, x.high)));
    return (Range){IF(is_cut, NUMBER(-M_PI), corners.low), IF(is_cut, NUMBER(M_PI), corners.high)};
}

RULE Range range_hash(Context context, Range x, Range seed) {
    (void)context;
    Number is_one = TWO(OP_AND, TWO(OP_EQUAL, x.low, x.high), TWO(OP_EQUAL, seed.low, seed.high));
    Number value = TWO(OP_HASH, x.low, seed.low);
    return (Range){IF(is_one, value, NUMBER(0)), IF(is_one, value, NUMBER(1))};
}

RULE Range range_select(Context context, Range condition, Range a, Range b, bool is_boolean) {
    Range either = is_boolean ? (Range){TWO(OP_AND, a.low, b.low), TWO(OP_OR, a.high, b.high)}
                              : range_hull(context, a, b);
    return (Range){IF(condition.low, a.low, IF(condition.high, either.low, b.low)),
                   IF(condition.low, a.high, IF(condition.high, either.high, b.high))};
}

// The range of a primitive operation. `is_boolean` tells what a selection chooses between.
RULE Range range_of_op(Context context, Op op, Range a, Range b, Range c, bool is_boolean) {
    switch (op) {
    case OP_NEG:
    case OP_NOT: return (Range){ONE(op, a.high), ONE(op, a.low)};
    case OP_ABS: return range_magnitude(context, a);
    case OP_SQUARE: a = range_magnitude(context, a); return range_tamed(context, RISING(op, a, a));
    case OP_EXP2: return range_tamed(context, RISING(op, a, a));
    case OP_SIN: return range_wave(context, op, a, M_PI_2);
    case OP_COS: return range_wave(context, op, a, 0);
    case OP_SUB:
    case OP_LESS:
    case OP_LESS_EQUAL:
        return op == OP_SUB ? (Range){TWO(op, a.low, b.high), TWO(op, a.high, b.low)}
                            : (Range){TWO(op, a.high, b.low), TWO(op, a.low, b.high)};
    case OP_MUL: return range_product(context, a, b);
    case OP_DIV: return range_quotient(context, a, b);
    case OP_ATAN2: return range_angle(context, a, b);
    case OP_HASH: return range_hash(context, a, b);
    case OP_BLEND: // It rises with both distances, and falls as it widens.
        return (Range){APPLY3(op, a.low, b.low, c.high), APPLY3(op, a.high, b.high, c.low)};
    case OP_EQUAL:
        return (Range){
            TWO(OP_AND, TWO(op, a.low, b.high), TWO(op, a.high, b.low)),
            TWO(OP_AND, TWO(OP_LESS_EQUAL, a.low, b.high), TWO(OP_LESS_EQUAL, b.low, a.high))};
    case OP_SELECT: return range_select(context, a, b, c, is_boolean);
    default: return RISING(op, a, b); // It never falls when an argument rises.
    }
}

#undef ONE
#undef TWO
#undef IF
#undef RISING
