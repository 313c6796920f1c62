// Runs a tape on intervals, with one box in each lane, and notes which way each choice goes. The
// operations that shapes are mostly made of have vector rules here, and the rest ask the table of
// operations lane by lane. A boolean's range is two masks: surely, and maybe.
#include "cpu/simd/polyhedron.h"
#include "cpu/trace/tracer.h"

// Ends are kept within this, so that no sum or product of two of them is NaN.
#define WIDEST 1e18F

typedef struct {
    Floats low, high;
} Range;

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
    float value = (ref.kind == REF_CONSTANT ? ranger->constants : ranger->operands)[ref.index];
    return (Range){splat(value), splat(value)};
}

ALWAYS_INLINE Range negated(Range a) {
    return (Range){-a.high, -a.low};
}

ALWAYS_INLINE Range sum(Range a, Range b) {
    return (Range){a.low + b.low, a.high + b.high};
}

ALWAYS_INLINE Range magnitude(Range a) {
    return (Range){greater(greater(a.low, -a.high), splat(0)), greater(-a.low, a.high)};
}

// An end beyond WIDEST stands for any number beyond it. NaN becomes such an end.
ALWAYS_INLINE Range tamed(Range a) {
    return (Range){lesser(greater(a.low, splat(-WIDEST)), splat(WIDEST)),
                   greater(lesser(a.high, splat(WIDEST)), splat(-WIDEST))};
}

ALWAYS_INLINE Range squared(Range a) {
    a = magnitude(a);
    return tamed((Range){a.low * a.low, a.high * a.high});
}

ALWAYS_INLINE Range product(Range a, Range b) {
    Floats w = a.low * b.low, x = a.low * b.high, y = a.high * b.low, z = a.high * b.high;
    return tamed(
        (Range){lesser(lesser(w, x), lesser(y, z)), greater(greater(w, x), greater(y, z))});
}

ALWAYS_INLINE Range quotient(Range a, Range b) {
    Mask holds_zero = (b.low <= 0) & (b.high >= 0);
    Range inverse = {choose(holds_zero & (b.low < 0), splat(-WIDEST), 1 / b.high),
                     choose(holds_zero & (b.high > 0), splat(WIDEST), 1 / b.low)};
    Mask is_zero = (b.low == 0) & (b.high == 0);
    return product(a, tamed((Range){choose(is_zero, splat(NAN), inverse.low),
                                    choose(is_zero, splat(NAN), inverse.high)}));
}

ALWAYS_INLINE Range fused_product(const Ranger *ranger, const Step *step) {
    Ref a = step->args[0], b = step->args[1];
    if (a.kind == b.kind && a.index == b.index) return squared(range_of(ranger, a));
    return product(range_of(ranger, a), range_of(ranger, b));
}

ALWAYS_INLINE Range truth(Mask surely, Mask maybe) {
    return (Range){(Floats)surely, (Floats)maybe};
}

static Range from_table(Op op, Range a, Range b) {
    EACH_LANE (i) {
        Interval x = {a.low[i], a.high[i]},
                 range = op_table[op].interval(x, (Interval){b.low[i], b.high[i]}, x);
        a.low[i] = (float)range.low;
        a.high[i] = (float)range.high;
    }
    return tamed(a);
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

ALWAYS_INLINE Range choice(const Ranger *ranger, const Step *step) {
    Range a = A, b = B;
    if (step->code == OP_MIN) {
        note_verdict(ranger, step, a.high <= b.low, b.high <= a.low);
        return (Range){lesser(a.low, b.low), lesser(a.high, b.high)};
    }
    if (step->code == OP_MAX) {
        note_verdict(ranger, step, a.low >= b.high, b.low >= a.high);
        return (Range){greater(a.low, b.low), greater(a.high, b.high)};
    }
    Range c = C;
    if (step->code == OP_SELECT) {
        Mask yes = (Mask)a.low, no = ~(Mask)a.high;
        note_verdict(ranger, step, yes, no);
        Range either = step->index ? truth((Mask)b.low & (Mask)c.low, (Mask)b.high | (Mask)c.high)
                                   : (Range){lesser(b.low, c.low), greater(b.high, c.high)};
        return (Range){choose(yes, b.low, choose(no, c.low, either.low)),
                       choose(yes, b.high, choose(no, c.high, either.high))};
    }
    Floats reach = greater(c.high, splat(0));
    note_verdict(ranger, step, a.high + reach <= b.low, b.high + reach <= a.low);
    Floats rate = blend_rate(c.high);
    return (Range){
        blend(a.low, b.low, c.high, rate),
        blend(a.high, b.high, c.low, step->args[2].kind == REF_SLOT ? blend_rate(c.low) : rate)};
}

ALWAYS_INLINE Range length(Range x, Range y, Range z) {
    x = magnitude(x);
    y = magnitude(y);
    z = magnitude(z);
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

ALWAYS_INLINE Range range_of_step(const Ranger *ranger, const Step *step) {
    const Floats zero = splat(0);
    switch (step->code) {
    case CODE_COPY: return A;
    case OP_NEG: return negated(A);
    case OP_ABS: return magnitude(A);
    case OP_FLOOR: return (Range){whole_below(A.low), whole_below(A.high)};
    case OP_ROUND: return (Range){nearest_whole(A.low), nearest_whole(A.high)};
    case OP_SQUARE: return squared(A);
    case OP_SQRT: return (Range){root(greater(A.low, zero)), root(greater(A.high, zero))};
    case OP_ADD: return sum(A, B);
    case OP_SUB: return sum(A, negated(B));
    case OP_MUL: return product(A, B);
    case OP_DIV: return quotient(A, B);
    case OP_LESS: return truth(A.high < B.low, A.low < B.high);
    case OP_LESS_EQUAL: return truth(A.high <= B.low, A.low <= B.high);
    case OP_EQUAL:
        return truth((A.low == B.high) & (A.high == B.low), (A.low <= B.high) & (B.low <= A.high));
    case OP_NOT: return truth(~(Mask)A.high, ~(Mask)A.low);
    case OP_AND: return truth((Mask)A.low & (Mask)B.low, (Mask)A.high & (Mask)B.high);
    case OP_OR: return truth((Mask)A.low | (Mask)B.low, (Mask)A.high | (Mask)B.high);
    case CODE_MUL_ADD: return sum(fused_product(ranger, step), C);
    case CODE_MUL_SUB: return sum(fused_product(ranger, step), negated(C));
    case CODE_NEG_MUL_ADD: return sum(negated(fused_product(ranger, step)), C);
    case CODE_ABS_SUB: return sum(magnitude(A), negated(B));
    case CODE_LENGTH2: return length(A, B, (Range){zero, zero});
    case CODE_LENGTH3: return length(A, B, C);
    case OP_MIN:
    case OP_MAX:
    case OP_BLEND:
    case OP_SELECT: return choice(ranger, step);
    case OP_TEXTURE: return texel_range(ranger, step);
    default: return from_table((Op)step->code, A, step->args[1].kind == REF_NONE ? A : B);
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
