// Along any line, the slope of a polynomial in sines and cosines is such a polynomial again, so it
// cannot fall from its peak faster than a cosine of its highest frequency (M. Riesz, 1914). The
// steepest slope on a grid over one period therefore bounds the steepest anywhere.
#include <math.h>

#include "ir/analysis/analysis.h"

enum {
    MAX_PHASES = 3,
    MAX_DEGREE = 3,       // Past this the grid would take too long.
    STEPS_A_DEGREE = 12,  // Around a turn. The bound is then 3.5% above the steepest sample.
    MAX_INSTRUCTIONS = 64 // In one polynomial.
};

typedef struct {
    int degree; // -1 for a value that is no such polynomial.
    int phase_count, phases[MAX_PHASES];
} Polynomial;

// A value, and its derivative by each phase.
typedef struct {
    double value, by[MAX_PHASES];
} Dual;

static const Polynomial NO_POLYNOMIAL = {.degree = -1};

static int phase_index(const Polynomial *polynomial, int phase) {
    int index = 0;
    while (index < polynomial->phase_count && polynomial->phases[index] != phase) index++;
    return index;
}

static Polynomial joined(Polynomial a, const Polynomial *b, bool is_product) {
    if (a.degree < 0 || b->degree < 0) return NO_POLYNOMIAL;
    a.degree = is_product ? a.degree + b->degree : a.degree > b->degree ? a.degree : b->degree;
    for (int i = 0; i < b->phase_count; i++) {
        int index = phase_index(&a, b->phases[i]);
        if (index == MAX_PHASES) return NO_POLYNOMIAL;
        if (index == a.phase_count) a.phases[a.phase_count++] = b->phases[i];
    }
    return a.degree <= MAX_DEGREE ? a : NO_POLYNOMIAL;
}

static Polynomial classify(const Patterns *patterns, const Polynomial *known, int position) {
    const Instruction *in = &patterns->program->code[position];
    double gradient[3];
    switch (in->op) {
    case OP_CONSTANT: return (Polynomial){0};
    case OP_SIN:
    case OP_COS:
        if (!linear_gradient(patterns, in->args[0], gradient)) return NO_POLYNOMIAL;
        return (Polynomial){1, 1, {in->args[0]}};
    case OP_NEG: return known[in->args[0]];
    case OP_SQUARE: return joined(known[in->args[0]], &known[in->args[0]], true);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return joined(known[in->args[0]], &known[in->args[1]], in->op == OP_MUL);
    default: return NO_POLYNOMIAL;
    }
}

// The instructions of one polynomial, whose arguments are places in this list. A wave's is its
// phase.
typedef struct {
    Instruction code[MAX_INSTRUCTIONS];
    int length;
} Listing;

static int list_instructions(const Program *program, const Polynomial *whole, int position,
                             Listing *listing, int depth) {
    Instruction in = program->code[position];
    if (depth == MAX_INSTRUCTIONS) return -1;
    if (in.op == OP_SIN || in.op == OP_COS)
        in.index = phase_index(whole, in.args[0]), in.args[0] = -1;
    for (int k = 0; k < 2 && in.args[k] >= 0; k++)
        if ((in.args[k] = list_instructions(program, whole, in.args[k], listing, depth + 1)) < 0)
            return -1;
    if (listing->length == MAX_INSTRUCTIONS) return -1;
    listing->code[listing->length] = in;
    return listing->length++;
}

static Dual combined(double value, const Dual *a, double by_a, const Dual *b, double by_b) {
    Dual sum = {value};
    for (int j = 0; j < MAX_PHASES; j++) sum.by[j] = by_a * a->by[j] + by_b * b->by[j];
    return sum;
}

static Dual differentiate(const Listing *listing, const double *sines, const double *cosines) {
    Dual values[MAX_INSTRUCTIONS], last = {0};
    for (int i = 0; i < listing->length; values[i++] = last) {
        const Instruction *in = &listing->code[i];
        if (in->args[0] < 0) {
            last = (Dual){in->op == OP_CONSTANT ? in->value
                                                : (in->op == OP_SIN ? sines : cosines)[in->index]};
            if (in->op != OP_CONSTANT)
                last.by[in->index] = in->op == OP_SIN ? cosines[in->index] : -sines[in->index];
            continue;
        }
        const Dual *a = &values[in->args[0]], *b = in->args[1] >= 0 ? &values[in->args[1]] : a;
        double sign = in->op == OP_ADD ? 1 : -1, first = in->op != OP_NEG;
        last = in->op == OP_MUL || in->op == OP_SQUARE
                   ? combined(a->value * b->value, a, b->value, b, a->value)
                   : combined(first * a->value + sign * b->value, a, first, b, sign);
    }
    return last;
}

static double steepest_slope(const Patterns *patterns, const Polynomial *whole, int position) {
    Listing listing = {0};
    if (list_instructions(patterns->program, whole, position, &listing, 0) < 0) return INFINITY;
    int steps = STEPS_A_DEGREE * whole->degree, count = 1;
    double gradients[MAX_PHASES][3] = {0}, turn[STEPS_A_DEGREE * MAX_DEGREE] = {0}, steepest = 0;
    for (int j = 0; j < whole->phase_count; j++, count *= steps)
        linear_gradient(patterns, whole->phases[j], gradients[j]);
    for (int i = 0; i < steps; i++) turn[i] = sin(2 * M_PI * i / steps);
    for (int i = 0; i < count; i++) {
        double sines[MAX_PHASES], cosines[MAX_PHASES], square = 0;
        for (int j = 0, rest = i; j < MAX_PHASES; j++, rest /= steps)
            sines[j] = turn[rest % steps], cosines[j] = turn[(rest + steps / 4) % steps];
        Dual dual = differentiate(&listing, sines, cosines);
        for (int axis = 0; axis < 3; axis++) {
            double slope = 0;
            for (int j = 0; j < MAX_PHASES; j++) slope += dual.by[j] * gradients[j][axis];
            square += slope * slope;
        }
        steepest = square > steepest ? square : steepest;
    }
    return sqrt(steepest) / cos(M_PI / STEPS_A_DEGREE);
}

const double *lipschitz_of_waves(Arena *arena, const Patterns *patterns) {
    const Program *program = patterns->program;
    Polynomial *known = ARENA_ARRAY(arena, Polynomial, program->length);
    bool *is_whole = ARENA_ARRAY(arena, bool, program->length);
    double *slopes = ARENA_ARRAY(arena, double, program->length);
    is_whole[program->results[0]] = true;
    for (int i = 0; i < program->length; i++) {
        known[i] = classify(patterns, known, i);
        for (int k = 0; k < 3 && known[i].degree < 0 && program->code[i].args[k] >= 0; k++)
            is_whole[program->code[i].args[k]] = true;
    }
    for (int i = 0; i < program->length; i++)
        slopes[i] = is_whole[i] && known[i].degree > 0 && known[i].phase_count > 1
                        ? steepest_slope(patterns, &known[i], i)
                        : INFINITY;
    return slopes;
}
