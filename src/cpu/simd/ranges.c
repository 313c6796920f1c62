// Runs a tape on intervals, with one box in each lane, and notes which way each choice goes. A
// boolean's range is two masks: surely, and maybe. So is a word's, bit by bit.
#include "cpu/simd/operations.h"
#include "cpu/simd/polyhedron.h"
#include "cpu/trace/tracer.h"

typedef struct {
    Floats low, high;
} Range;

#define RULE ALWAYS_INLINE
#define WIDEST 1e18
#define APPLY3 apply
#include "ir/rules/ranges.h"

typedef struct {
    const Tape *tape;
    Ranges *ranges;
    Verdict *verdicts;
    const float *constants, *operands;
    int first_lane;
} Ranger;

ALWAYS_INLINE Range range_of(const Ranger *ranger, Ref ref) {
    if (ref.kind == REF_SLOT) {
        const Ranges *ranges = &ranger->ranges[ref.index];
        return (Range){*(const Floats *)(ranges->low + ranger->first_lane),
                       *(const Floats *)(ranges->high + ranger->first_lane)};
    }
    Floats value =
        splat_bits((ref.kind == REF_CONSTANT ? ranger->constants : ranger->operands) + ref.index);
    return (Range){value, value};
}

ALWAYS_INLINE Range of_two(Op op, Range a, Range b) {
    return range_of_op(0, op, a, b, b, false);
}

ALWAYS_INLINE Range negative(Range a) {
    return (Range){-a.high, -a.low};
}

// a * b + c, rounded as it is at a point. So a single number stays one, and is the very same.
ALWAYS_INLINE Range fused(Range a, Range b, Range c) {
    Floats low = lesser(lesser(mul_add(a.low, b.low, c.low), mul_add(a.low, b.high, c.low)),
                        lesser(mul_add(a.high, b.low, c.low), mul_add(a.high, b.high, c.low)));
    Floats high = greater(greater(mul_add(a.low, b.low, c.high), mul_add(a.low, b.high, c.high)),
                          greater(mul_add(a.high, b.low, c.high), mul_add(a.high, b.high, c.high)));
    return range_tamed(0, (Range){low, high});
}

ALWAYS_INLINE Range of_fused(const Ranger *ranger, const Step *step, int code) {
    Ref first = step->args[0], second = step->args[1];
    Range a = range_of(ranger, first), b = range_of(ranger, second);
    Range c = range_of(ranger, step->args[2]);
    if (code == CODE_MUL_SUB) c = negative(c);
    if (first.kind != second.kind || first.index != second.index)
        return fused(code == CODE_NEG_MUL_ADD ? negative(a) : a, b, c);
    b = range_magnitude(0, a);
    if (code == CODE_NEG_MUL_ADD)
        return range_tamed(
            0, (Range){mul_add(-b.high, b.high, c.low), mul_add(-b.low, b.low, c.high)});
    return range_tamed(0, (Range){mul_add(b.low, b.low, c.low), mul_add(b.high, b.high, c.high)});
}

// Machine code has its own last bits of these, which a hash in floats would magnify. Only a
// quotient's are always relative.
ALWAYS_INLINE Range with_rounding(Op op, Range a) {
    bool is_series =
        op == OP_SIN || op == OP_COS || op == OP_ASIN || op == OP_ATAN2 || op == OP_LOG2;
    if (!is_series && op != OP_EXP2 && op != OP_DIV) return a;
    const float error = op == OP_DIV ? 0x1p-22F : 0x1p-20F, least = is_series ? error : 0;
    return range_tamed(0, (Range){a.low - mul_add(absolute(a.low), splat(error), splat(least)),
                                  a.high + mul_add(absolute(a.high), splat(error), splat(least))});
}

ALWAYS_INLINE void note_verdict(const Ranger *ranger, const Step *step, Mask first, Mask second) {
    Verdict *verdict = &ranger->verdicts[step->span];
    unsigned firsts = bits_of(first), seconds = bits_of(second) & ~firsts;
    if (ranger->first_lane > 0) {
        firsts = firsts << ranger->first_lane | verdict->first;
        seconds = seconds << ranger->first_lane | verdict->second;
    }
    *verdict = (Verdict){(uint16_t)firsts, (uint16_t)seconds};
}

#define A range_of(ranger, step->args[0])
#define B range_of(ranger, step->args[1])
#define C range_of(ranger, step->args[2])

ALWAYS_INLINE Range primitive(const Ranger *ranger, const Step *step, Op op, int arity) {
    Range a = A, b = arity > 1 ? B : a, c = arity > 2 ? C : a;
    Floats reach = op == OP_BLEND ? greater(c.high, splat(0)) : splat(0);
    if (op == OP_MIN) note_verdict(ranger, step, a.high <= b.low, b.high <= a.low);
    if (op == OP_MAX) note_verdict(ranger, step, a.low >= b.high, b.low >= a.high);
    if (op == OP_SELECT) note_verdict(ranger, step, (Mask)a.low, ~(Mask)a.high);
    if (op == OP_BLEND)
        note_verdict(ranger, step, a.high + reach <= b.low, b.high + reach <= a.low);
    return with_rounding(op, range_of_op(0, op, a, b, c, step->index));
}

ALWAYS_INLINE Range length(Range x, Range y, Range z) {
    x = range_magnitude(0, x);
    y = range_magnitude(0, y);
    z = range_magnitude(0, z);
    return (Range){length3(x.low, y.low, z.low), length3(x.high, y.high, z.high)};
}

// A distance changes no faster than the point does.
static Range texel_range(const Ranger *ranger, const Step *step) {
    const Instruction *in = ranger->tape->attachments[step->index].fetch;
    if (!in->texture->polyhedron) return (Range){splat(0), splat(texture_ceiling(in->texture))};
    if (in->index) return (Range){splat(0), splat(0)};
    Floats x = (A.high - A.low) / 2, y = (B.high - B.low) / 2, z = (C.high - C.low) / 2;
    Floats centre =
        polyhedron_distances(in->texture->polyhedron, A.low + x, B.low + y, C.low + z, LANES);
    return (Range){centre - length3(x, y, z), centre + length3(x, y, z)};
}

// A step that keeps the order of bits and of numbers.
static Range rising_bits(const Step *step, Range a) {
    return (Range){apply_to_bits(step->code, a.low, a.low, step->index),
                   apply_to_bits(step->code, a.high, a.high, step->index)};
}

// A word that is either known, or could be anything.
static Range mixed_bits(const Step *step, Range a, Range b) {
    Mask is_known = ((Mask)a.low == (Mask)a.high) & ((Mask)b.low == (Mask)b.high);
    Mask bits = (Mask)apply_to_bits(step->code, a.low, b.low, 0);
    return (Range){(Floats)(bits & is_known), (Floats)(bits | ~is_known)};
}

#define CASE(suffix, name, arity, ...)                                                             \
    case OP_##suffix: return primitive(ranger, step, OP_##suffix, arity);

ALWAYS_INLINE Range range_of_step(const Ranger *ranger, const Step *step) {
    const Floats zero = splat(0);
    switch (step->code) {
        PRIMITIVE_OPS(CASE)
    case CODE_MUL_ADD: return of_fused(ranger, step, CODE_MUL_ADD);
    case CODE_MUL_SUB: return of_fused(ranger, step, CODE_MUL_SUB);
    case CODE_NEG_MUL_ADD: return of_fused(ranger, step, CODE_NEG_MUL_ADD);
    case CODE_ABS_SUB: return of_two(OP_SUB, range_magnitude(0, A), B);
    case CODE_LENGTH2: return length(A, B, (Range){zero, zero});
    case CODE_LENGTH3: return length(A, B, C);
    case CODE_SHIFT_LEFT:
    case CODE_SHIFT_RIGHT:
    case CODE_FROM_INTEGER: return rising_bits(step, A);
    case CODE_TO_INTEGER: return mixed_bits(step, A, A);
    case CODE_XOR:
    case CODE_INTEGER_ADD:
    case CODE_INTEGER_MUL: return mixed_bits(step, A, B);
    case OP_TEXTURE: return texel_range(ranger, step);
    default: return A; // A copy.
    }
}

// Returns how many steps to jump. A loop's slot counts the trips that are left.
ALWAYS_INLINE int turn_loop(const Ranger *ranger, const Step *step) {
    bool may_run = bits_of((Mask)A.high) != 0;
    if (step->code == OP_LOOP) {
        ranger->ranges[step->out].low[ranger->first_lane] = (float)step->index;
        return may_run ? 0 : step->span;
    }
    float trips = --ranger->ranges[step->args[1].index].low[ranger->first_lane];
    return may_run && trips > 0 ? -step->span : 0;
}

static void run_lanes(Pruner *pruner, const float *operands, int lane) {
    const Tape *tape = pruner->tape;
    const Ranger ranger = {tape, pruner->ranges, pruner->verdicts, tape->constants, operands, lane};
    for (const Step *step = tape->steps, *end = step + tape->length; step < end; step++) {
        if (step->code == OP_LOOP || step->code == OP_END) {
            step += turn_loop(&ranger, step);
            continue;
        }
        Range range = range_of_step(&ranger, step);
        *(Floats *)(ranger.ranges[step->out].low + lane) = range.low;
        *(Floats *)(ranger.ranges[step->out].high + lane) = range.high;
    }
}

void find_ranges(Pruner *pruner, const float *operands) {
    for (int lane = 0; lane < pruner->box_count; lane += LANES) run_lanes(pruner, operands, lane);
}
