// Plain interval arithmetic takes each use of a value as independent, and so says little of
// `x - floor(x)` or `a + (b - a) * t`. These patterns give back what it loses in the usual cases.
#include "ir/analysis/patterns.h"

#include <math.h>

// A sum this small, as a share of what was added, is rounding.
#define CANCELLED 1e-12

static bool add_term(Linear *sum, int term, double factor) {
    for (int i = 0; i < sum->count; i++) {
        if (sum->terms[i] != term) continue;
        sum->factors[i] += factor;
        if (fabs(sum->factors[i]) > CANCELLED * fabs(factor)) return true;
        sum->terms[i] = sum->terms[--sum->count];
        sum->factors[i] = sum->factors[sum->count];
        return true;
    }
    if (sum->count == LINEAR_MAX_TERMS) return false;
    sum->terms[sum->count] = term;
    sum->factors[sum->count++] = factor;
    return true;
}

// False if the sum would have too many terms.
static bool add_multiple(Linear *sum, const Linear *other, double factor) {
    if (!isfinite(factor)) return false;
    sum->constant += factor * other->constant;
    for (int i = 0; i < other->count; i++)
        if (!add_term(sum, other->terms[i], factor * other->factors[i])) return false;
    return true;
}

static bool find_sum(const Instruction *in, const Linear *linear, Linear *sum) {
    if (in->op == OP_CONSTANT) sum->constant = in->value;
    if (in->args[0] < 0) return in->op == OP_CONSTANT;
    const Linear *a = &linear[in->args[0]], *b = in->args[1] >= 0 ? &linear[in->args[1]] : a;
    switch (in->op) {
    case OP_NEG: return add_multiple(sum, a, -1);
    case OP_ADD: return add_multiple(sum, a, 1) && add_multiple(sum, b, 1);
    case OP_SUB: return add_multiple(sum, a, 1) && add_multiple(sum, b, -1);
    case OP_MUL:
        if (a->count == 0) return add_multiple(sum, b, a->constant);
        return b->count == 0 && add_multiple(sum, a, b->constant);
    case OP_DIV: return b->count == 0 && add_multiple(sum, a, 1 / b->constant);
    default: return false;
    }
}

// Putting each rounded value in place of its rounding leaves a constant.
static Sawtooth find_sawtooth(const Program *program, const Linear *linear, int position) {
    const Linear *sum = &linear[position];
    for (int i = 0; i < sum->count; i++) {
        const Instruction *rounding = &program->code[sum->terms[i]];
        if (rounding->op != OP_FLOOR && rounding->op != OP_ROUND) continue;
        Linear rest = *sum;
        double factor = -sum->factors[i];
        add_term(&rest, sum->terms[i], factor);
        if (!add_multiple(&rest, &linear[rounding->args[0]], -factor) || rest.count > 0) continue;
        double start = rest.constant - (rounding->op == OP_ROUND ? factor / 2 : 0);
        Interval range = {fmin(start, start + factor), fmax(start, start + factor)};
        return (Sawtooth){rounding->args[0], factor, range};
    }
    return (Sawtooth){.phase = -1};
}

static void mark_summands(const Program *program, const Linear *linear, int position, bool *marks) {
    const Instruction *in = &program->code[position];
    if (in->op != OP_ADD && in->op != OP_SUB) return;
    if (!program->code[in->args[0]].changes || !program->code[in->args[1]].changes) return;
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < linear[in->args[k]].count; i++)
            marks[linear[in->args[k]].terms[i]] = true;
}

// A value's degree counts the lengths that are multiplied in it. Floats hold twice SAFE_DEGREE of
// them. A pole counts as that many, and so does whatever a loop carries or a call gives.
enum { SAFE_DEGREE = 4 };

static int degree_of(const Program *program, const Instruction *in, const int *degrees) {
    if (!in->changes) return 0;
    int a = in->args[0] < 0 ? 1 : degrees[in->args[0]],
        b = in->args[1] < 0 ? 0 : degrees[in->args[1]];
    switch (in->op) {
    case OP_MUL: return a + b;
    case OP_SQUARE: return 2 * a;
    case OP_DIV: return program->code[in->args[1]].changes ? a + SAFE_DEGREE : a;
    case OP_SQRT: return (a + 1) / 2;
    case OP_CARRY: return SAFE_DEGREE;
    case OP_CALL: return isfinite(in->function->bound->range.high) ? 0 : SAFE_DEGREE;
    case OP_SIN:
    case OP_COS:
    case OP_ASIN:
    case OP_ATAN2:
    case OP_LOG2: return 0;
    default: {
        int c = in->args[2] < 0 ? 0 : degrees[in->args[2]];
        return a > b && a > c ? a : b > c ? b : c;
    }
    }
}

static const bool *find_vast(Arena *arena, const Program *program) {
    bool *is_vast = ARENA_ARRAY(arena, bool, program->length);
    int *degrees = ARENA_ARRAY(arena, int, program->length);
    for (int i = 0; i < program->length; i++) {
        int degree = degree_of(program, &program->code[i], degrees);
        is_vast[i] = degree > SAFE_DEGREE;
        degrees[i] = is_vast[i] ? SAFE_DEGREE : degree;
    }
    return is_vast;
}

Patterns patterns_find(Arena *arena, const Program *program) {
    Linear *linear = ARENA_ARRAY(arena, Linear, program->length);
    Sawtooth *sawteeth = ARENA_ARRAY(arena, Sawtooth, program->length);
    bool *is_summand = ARENA_ARRAY(arena, bool, program->length);
    for (int i = 0; i < program->length; i++) {
        if (!find_sum(&program->code[i], linear, &linear[i])) linear[i] = (Linear){1, {i}, {1}, 0};
        sawteeth[i] = find_sawtooth(program, linear, i);
        mark_summands(program, linear, i, is_summand);
    }
    return (Patterns){program, linear, sawteeth, is_summand, find_vast(arena, program)};
}

bool sawtooth_is_symmetric(const Sawtooth *sawtooth) {
    Interval range = sawtooth->range;
    return sawtooth->phase >= 0 && fabs(range.low + range.high) <= 1e-9 * range.high;
}

// Lists what a tree of one operation joins. False if that is too many.
static bool list_leaves(const Program *program, int position, Op op, int *leaves, int *count,
                        int depth) {
    const Instruction *in = &program->code[position];
    if (in->op == op && depth < NORM_MAX_TERMS)
        return list_leaves(program, in->args[0], op, leaves, count, depth + 1) &&
               list_leaves(program, in->args[1], op, leaves, count, depth + 1);
    if (*count == NORM_MAX_TERMS) return false;
    leaves[(*count)++] = position;
    return true;
}

int pattern_norm(const Program *program, int position, int elements[NORM_MAX_TERMS]) {
    const Instruction *in = &program->code[position];
    int count = 0;
    if (in->op != OP_SQRT || !list_leaves(program, in->args[0], OP_ADD, elements, &count, 0))
        return 0;
    for (int i = 0; i < count; i++) {
        if (program->code[elements[i]].op != OP_SQUARE) return 0;
        elements[i] = program->code[elements[i]].args[0];
    }
    return count;
}

// The other argument of an operation with one that is zero, or -1.
static int beside_zero(const Program *program, int position, Op op) {
    const Instruction *in = &program->code[position];
    for (int k = 0; k < 2 && in->op == op; k++) {
        const Instruction *arg = &program->code[in->args[k]];
        if (arg->op == OP_CONSTANT && arg->value == 0) return in->args[!k];
    }
    return -1;
}

static int find_box(const Program *program, int outside, int inside, int *elements) {
    int count = pattern_norm(program, outside, elements), others[NORM_MAX_TERMS], other_count = 0;
    int greatest = beside_zero(program, inside, OP_MIN);
    if (greatest < 0 || !list_leaves(program, greatest, OP_MAX, others, &other_count, 0) ||
        other_count != count)
        return 0;
    unsigned matched = 0;
    for (int i = 0; i < count; i++) {
        elements[i] = beside_zero(program, elements[i], OP_MAX);
        for (int k = 0; k < count; k++) matched |= (unsigned)(others[k] == elements[i]) << k;
    }
    return matched + 1 == 1U << count ? count : 0;
}

int pattern_box(const Program *program, int position, int elements[NORM_MAX_TERMS]) {
    const Instruction *in = &program->code[position];
    if (in->op != OP_ADD) return 0;
    return find_box(program, in->args[0], in->args[1], elements)
               ?: find_box(program, in->args[1], in->args[0], elements);
}

static bool add_up_to_one(const Patterns *patterns, int a, int b) {
    Linear sum = patterns->linear[a];
    return add_multiple(&sum, &patterns->linear[b], 1) && sum.count == 0 && sum.constant == 1;
}

// Whether `start` plus the product is a + (b - a) * t, or a * (1 - t) + b * t.
static bool find_mix(const Patterns *patterns, int start, int factor, int share, int parts[3]) {
    const Instruction *code = patterns->program->code;
    parts[2] = share;
    if (code[factor].op == OP_SUB && code[factor].args[1] == start) {
        parts[0] = start, parts[1] = code[factor].args[0];
        return true;
    }
    for (int k = 0; k < 2 && code[start].op == OP_MUL; k++) {
        parts[0] = code[start].args[!k], parts[1] = factor;
        if (add_up_to_one(patterns, code[start].args[k], share)) return true;
    }
    return false;
}

bool pattern_mix(const Patterns *patterns, int position, int parts[3]) {
    const Instruction *in = &patterns->program->code[position];
    for (int way = 0; way < 4 && in->op == OP_ADD; way++) {
        const Instruction *product = &patterns->program->code[in->args[way / 2]];
        if (product->op == OP_MUL &&
            find_mix(patterns, in->args[!(way / 2)], product->args[way % 2],
                     product->args[!(way % 2)], parts))
            return true;
    }
    return false;
}
