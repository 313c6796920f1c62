// The range of each primitive operation over ranges of its arguments. Use them through `op_table`.
#pragma once

#include "ir/op.h"

typedef Interval IntervalRule(Interval a, Interval b, Interval c);

IntervalRule interval_neg, interval_abs, interval_floor, interval_round, interval_square,
    interval_sqrt, interval_exp2, interval_log2, interval_sin, interval_cos, interval_asin,
    interval_add, interval_sub, interval_mul, interval_div, interval_min, interval_max,
    interval_atan2, interval_hash, interval_blend, interval_less, interval_less_equal,
    interval_equal, interval_not, interval_and, interval_or, interval_select;
