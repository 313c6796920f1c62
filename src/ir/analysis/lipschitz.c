// Proves a Lipschitz constant with one rule for each operation. Each value carries an ellipsoid
// that holds its gradient everywhere, as a matrix M with (gradient . u)^2 <= u' M u for every u.
// Unlike a single number, that keeps directions apart: the length of three turned coordinates has a
// slope of 1, and not of the root of 3.
#include <math.h>

#include "ir/analysis/analysis.h"

// The elements xx, yy, zz, xy, xz and yz, and the greatest eigenvalue.
typedef struct {
    double at[6], greatest;
} Ellipsoid;

static const Ellipsoid UNBOUNDED = {.greatest = INFINITY};

typedef struct {
    const Patterns *patterns;
    const Interval *ranges;
    Ellipsoid *slopes;
    Ellipsoid *relative; // Of the value's logarithm, which keeps an exponential blend's slope at 1.
} Prover;

// The closed form of Smith, "Eigenvalues of a Symmetric 3 x 3 Matrix" (1961).
static double greatest_eigenvalue(const double m[6]) {
    double mean = (m[0] + m[1] + m[2]) / 3, x = m[0] - mean, y = m[1] - mean, z = m[2] - mean;
    double spread =
        sqrt((x * x + y * y + z * z) / 6 + (m[3] * m[3] + m[4] * m[4] + m[5] * m[5]) / 3);
    if (!(spread > 1e-12 * mean)) return mean;
    double determinant =
        x * y * z + 2 * m[3] * m[4] * m[5] - x * m[5] * m[5] - y * m[4] * m[4] - z * m[3] * m[3];
    double cosine = fmin(fmax(determinant / (2 * spread * spread * spread), -1), 1);
    return mean + 2 * spread * cos(acos(cosine) / 3);
}

static Ellipsoid ball(double square) {
    return (Ellipsoid){{square, square, square}, square};
}

static Ellipsoid scaled(Ellipsoid a, double factor) {
    if (factor == 0 || a.greatest == 0) return (Ellipsoid){0};
    for (int i = 0; i < 6; i++) a.at[i] *= factor * factor;
    a.greatest *= factor * factor;
    return isfinite(a.greatest) ? a : UNBOUNDED;
}

// For the length of two values. It holds either gradient too.
static Ellipsoid stacked(Ellipsoid a, Ellipsoid b) {
    if (isinf(a.greatest + b.greatest)) return UNBOUNDED;
    for (int i = 0; i < 6; i++) a.at[i] += b.at[i];
    a.greatest = greatest_eigenvalue(a.at);
    return a;
}

// Holds any sum of a gradient from each (Kurzhanski and Valyi, "Ellipsoidal Calculus", 1997).
static Ellipsoid added(Ellipsoid a, Ellipsoid b) {
    if (a.greatest == 0 || b.greatest == 0) return a.greatest == 0 ? b : a;
    if (isinf(a.greatest + b.greatest)) return UNBOUNDED;
    double ratio = sqrt(b.greatest / a.greatest);
    return stacked(scaled(a, sqrt(1 + ratio)), scaled(b, sqrt(1 + 1 / ratio)));
}

// Holds a gradient of either, and any between the two.
static Ellipsoid either(Ellipsoid a, Ellipsoid b) {
    double greatest = fmax(a.greatest, b.greatest);
    bool is_same = true;
    for (int i = 0; i < 6; i++) is_same &= a.at[i] == b.at[i];
    if (is_same && a.greatest == b.greatest) return a;
    Ellipsoid both = stacked(a, b);
    return both.greatest <= greatest * (1 + 1e-6) ? both : ball(greatest);
}

bool linear_gradient(const Patterns *patterns, int position, double gradient[3]) {
    const Linear *linear = &patterns->linear[position];
    gradient[0] = gradient[1] = gradient[2] = 0;
    for (int i = 0; i < linear->count; i++) {
        const Instruction *term = &patterns->program->code[linear->terms[i]];
        if (term->changes == CHANGES_NEVER) continue;
        if (term->op != OP_INPUT) return false;
        gradient[term->index] = linear->factors[i];
    }
    return true;
}

// The magnitude of a symmetric sawtooth is a triangle wave, which has no jump.
static Ellipsoid slope_of_magnitude(const Prover *prover, int position) {
    const Sawtooth *sawtooth = &prover->patterns->sawteeth[position];
    if (!sawtooth_is_symmetric(sawtooth)) return prover->slopes[position];
    return scaled(prover->slopes[sawtooth->phase], sawtooth->factor);
}

static double largest(const Prover *prover, int position) {
    return fmax(-prover->ranges[position].low, prover->ranges[position].high);
}

static double smallest(const Prover *prover, int position) {
    return fmax(fmax(prover->ranges[position].low, -prover->ranges[position].high), 0);
}

static Ellipsoid slope_of_call(const Prover *prover, const Instruction *in) {
    Ellipsoid point = {0};
    for (int i = 0; i < in->index; i++) {
        int arg = in[i - in->index].args[0];
        if (i < in->function->inputs[0]->width)
            point = stacked(point, prover->slopes[arg]);
        else if (prover->patterns->program->code[arg].changes)
            return UNBOUNDED;
    }
    return scaled(point, in->function->bound->slope);
}

static Ellipsoid slope_of_op(const Prover *prover, const Instruction *in) {
    const Instruction *code = prover->patterns->program->code;
    int first = in->args[0], second = in->args[1] >= 0 ? in->args[1] : first;
    Ellipsoid a = prover->slopes[first], b = prover->slopes[second];
    double least = smallest(prover, second), most = largest(prover, first);
    switch (in->op) {
    case OP_NEG:
    case OP_SIN:
    case OP_COS: return a;
    case OP_ABS: return slope_of_magnitude(prover, first);
    case OP_SQUARE: return scaled(slope_of_magnitude(prover, first), 2 * most);
    case OP_SQRT: return scaled(a, 0.5 / sqrt(least));
    case OP_EXP2: return scaled(a, M_LN2 * exp2(prover->ranges[first].high));
    case OP_LOG2: {
        Ellipsoid plain = scaled(a, 1 / least), relative = prover->relative[first];
        return scaled(relative.greatest < plain.greatest ? relative : plain, M_LOG2E);
    }
    case OP_ASIN: return scaled(a, most < 1 ? 1 / sqrt(1 - most * most) : INFINITY);
    case OP_ADD:
    case OP_SUB: return added(a, b);
    case OP_MUL: return added(scaled(a, largest(prover, second)), scaled(b, most));
    case OP_DIV:
        return added(scaled(a, 1 / least), scaled(b, least > 0 ? most / least / least : INFINITY));
    case OP_ATAN2:
        return prover->ranges[second].low > 0 ? scaled(stacked(a, b), 1 / least) : UNBOUNDED;
    case OP_MIN:
    case OP_MAX: return either(a, b);
    case OP_BLEND: return added(either(a, b), scaled(prover->slopes[in->args[2]], 0.25));
    case OP_SELECT: return code[first].changes ? UNBOUNDED : either(b, prover->slopes[in->args[2]]);
    default: return UNBOUNDED;
    }
}

static Ellipsoid slope_of(const Prover *prover, int position) {
    const Program *program = prover->patterns->program;
    const Instruction *in = &program->code[position];
    double g[3];
    if (linear_gradient(prover->patterns, position, g))
        return (Ellipsoid){
            {g[0] * g[0], g[1] * g[1], g[2] * g[2], g[0] * g[1], g[0] * g[2], g[1] * g[2]},
            g[0] * g[0] + g[1] * g[1] + g[2] * g[2]};
    if (in->op == OP_CALL) return slope_of_call(prover, in);
    if (!op_is_primitive(in->op)) return UNBOUNDED;
    int elements[NORM_MAX_TERMS], count = pattern_norm(program, position, elements);
    bool is_length = count > 0;
    if (!is_length) count = pattern_box(program, position, elements);
    if (count == 0) return slope_of_op(prover, in);
    Ellipsoid length = {0};
    for (int i = 0; i < count; i++)
        length = stacked(length, is_length ? slope_of_magnitude(prover, elements[i])
                                           : prover->slopes[elements[i]]);
    return length;
}

static Ellipsoid relative_slope(const Prover *prover, int position) {
    const Instruction *in = &prover->patterns->program->code[position];
    if (prover->ranges[position].low < 0) return UNBOUNDED;
    if (in->changes == CHANGES_NEVER) return (Ellipsoid){0};
    if (in->op == OP_EXP2) return scaled(prover->slopes[in->args[0]], M_LN2);
    if (in->op != OP_ADD && in->op != OP_MUL) return UNBOUNDED;
    return (in->op == OP_ADD ? either : added)(prover->relative[in->args[0]],
                                               prover->relative[in->args[1]]);
}

// The slope of the flattest term that a value picks among, as a share of its own.
static double evenness_of(const Prover *prover, const double *evenness, int position) {
    const Instruction *code = prover->patterns->program->code, *in = &code[position];
    double own = prover->slopes[position].greatest, least = 1;
    if (!op_is_primitive(in->op) || !(own > 0 && isfinite(own))) return 1;
    bool picks = in->op == OP_MIN || in->op == OP_MAX || in->op == OP_BLEND;
    for (int k = 0, terms = 0; k < op_table[in->op].arity; k++) {
        int arg = in->args[k];
        if (code[arg].changes == CHANGES_NEVER) continue;
        if (!picks && ++terms > 1) return 1;
        least = fmin(least, evenness[arg] * (picks ? sqrt(prover->slopes[arg].greatest / own) : 1));
    }
    return least;
}

Interval lipschitz_constants(Arena *arena, const Patterns *patterns, const Interval *ranges) {
    const Program *program = patterns->program;
    Prover prover = {patterns, ranges, ARENA_ARRAY(arena, Ellipsoid, program->length),
                     ARENA_ARRAY(arena, Ellipsoid, program->length)};
    double *evenness = ARENA_ARRAY(arena, double, program->length);
    const double *waves = lipschitz_of_waves(arena, patterns);
    for (int i = 0; i < program->length; i++) {
        if (program->code[i].op == OP_LOOP) return (Interval){INFINITY, INFINITY};
        prover.slopes[i] = slope_of(&prover, i);
        if (waves[i] * waves[i] < prover.slopes[i].greatest)
            prover.slopes[i] = ball(waves[i] * waves[i]);
        prover.relative[i] = relative_slope(&prover, i);
        evenness[i] = evenness_of(&prover, evenness, i);
    }
    double steepest = sqrt(prover.slopes[program->results[0]].greatest);
    return (Interval){steepest * evenness[program->results[0]], steepest};
}
