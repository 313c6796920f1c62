// What kind of formula a leaf has, where the script has not said.
#include <math.h>

#include "ir/analysis/analysis.h"
#include "scene/bounds/evaluator.h"
#include "scene/shapes/tree.h"

// A fractal's formula is taken for a distance estimate if its typical slope lies in this range.
#define FLATTEST_ESTIMATE 0.02
#define STEEPEST_ESTIMATE 50

// A model is taken for a distance if nearly all of it is flatter than this.
#define STEEPEST_MODEL 3

// How far inside a ray may land, as a share of its length.
#define OVERSTEP 1e-3

static Evaluator *evaluator_of(SceneBuilder *builder, Closure formula) {
    const Node *point = ir_variable(builder->graph, formula.function->inputs[0]->width, false, "p");
    return evaluator_new(builder, point, closure_apply(builder, formula, &point));
}

// Whether a value that is never negative is only zero where signed ones were cut off at zero, as in
// `length(max(abs(p) - 1, 0))`. Then its zeros fill a solid. `known` has the answers so far.
static bool has_solid_zeros(const Instruction *in, const Interval *ranges, const bool *known) {
    bool all = true;
    for (int k = 0; k < 2 && in->args[k] >= 0; k++) {
        Interval range = ranges[in->args[k]];
        all &= known[in->args[k]] || range.low > 0 || range.high == 0 ||
               (in->op == OP_MAX && range.low < 0);
    }
    return all && (in->op == OP_MAX || in->op == OP_MIN || in->op == OP_ADD || in->op == OP_MUL ||
                   in->op == OP_DIV || in->op == OP_SQUARE || in->op == OP_SQRT);
}

unsigned formula_zero_flags(SceneBuilder *builder, Closure formula) {
    Evaluator *evaluator = evaluator_of(builder, formula);
    const Interval *ranges = evaluator_ranges_everywhere(evaluator);
    const Program *program = evaluator_enclosure(evaluator)->patterns.program;
    bool *is_solid = ARENA_ARRAY(evaluator->arena, bool, program->length);
    bool *is_term = ARENA_ARRAY(evaluator->arena, bool, program->length);
    for (int i = 0; i < program->length; i++)
        is_solid[i] = op_is_primitive(program->code[i].op) && ranges[i].low == 0 &&
                      has_solid_zeros(&program->code[i], ranges, is_solid);
    unsigned flags = 0;
    is_term[program->results[0]] = true;
    for (int i = program->length - 1; i >= 0; i--) {
        const Instruction *in = &program->code[i];
        if (is_term[i] && in->op == OP_MIN) is_term[in->args[0]] = is_term[in->args[1]] = true;
        if (is_term[i] && in->changes && ranges[i].low == 0)
            flags |= is_solid[i] ? HAS_UNSIGNED : HAS_UNSIGNED | HAS_SHEETS;
    }
    evaluator_free(evaluator);
    return flags;
}

bool formula_iterates(Closure formula) {
    Arena *arena = arena_new();
    bool iterates = function_iterates(arena, formula.function);
    arena_free(arena);
    return iterates;
}

double formula_trusted_slope(SceneBuilder *builder, Closure formula, const Bounds *bounds,
                             bool iterates) {
    Evaluator *evaluator = evaluator_of(builder, formula);
    double typical = evaluator_typical_slope(evaluator, bounds, 0.5);
    double steep = evaluator_typical_slope(evaluator, bounds, 0.85);
    evaluator_free(evaluator);
    if (!(typical > FLATTEST_ESTIMATE && typical < STEEPEST_ESTIMATE)) return 0;
    if (!iterates) return steep > STEEPEST_MODEL ? 0 : steep < 1.01 ? 1 : steep;
    // An estimate may overstate by a half near the surface, where it curves most.
    return typical > 0.7 ? 1.5 * typical : 1;
}

static bool ray_oversteps(Evaluator *evaluator, const Cuboid *box, double slope) {
    enum { STEPS = 16 };
    double from[3], to[3], point[3];
    evaluator_random_point(evaluator, box, from);
    evaluator_random_point(evaluator, box, to);
    double length = hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]), t = 0;
    for (int step = 0; step < STEPS && t < length; step++) {
        for (int i = 0; i < 3; i++) point[i] = from[i] + (to[i] - from[i]) * t / length;
        double value = evaluator_value(evaluator, point);
        if (value <= 0) return step > 0 && value < -OVERSTEP * length;
        t += value / slope;
    }
    return false;
}

bool formula_oversteps(SceneBuilder *builder, Closure formula, const Bounds *bounds, double slope) {
    enum { RAYS = 512 };
    Evaluator *evaluator = evaluator_of(builder, formula);
    Cuboid box = cuboid_near(bounds, bounds_size(bounds) ?: 4);
    bool oversteps = false;
    for (int i = 0; i < RAYS && !oversteps; i++) oversteps = ray_oversteps(evaluator, &box, slope);
    evaluator_free(evaluator);
    return oversteps;
}
