// Closes a formula over the point and whatever other variables it reads, and runs it.
#include "scene/bounds/evaluator.h"

#include <math.h>
#include <stdlib.h>

static Interval ever_of_slot(const Scene *scene, int slot) {
    LIST_EACH (param, &scene->params) {
        if (slot < param->slot || slot >= param->slot + param->width) continue;
        double value = param->values[slot - param->slot];
        if (param->kind == PARAM_BOOLEAN) return (Interval){0, 1};
        if (param->has_range) return (Interval){fmin(param->low, value), fmax(param->high, value)};
    }
    return (Interval){-UNKNOWN_LIMIT, UNKNOWN_LIMIT};
}

static void add_unknown(Evaluator *evaluator, int slot, double present, Interval ever) {
    LIST_PUSH(evaluator->arena, &evaluator->unknowns, (Unknown){slot, present, ever});
    evaluator->key = hash_mix(evaluator->key, hash_bytes(&ever, sizeof ever));
}

static void add_variable(Evaluator *evaluator, const Node *variable) {
    const Interval *cell = map_get(&evaluator->builder->cells, variable->id);
    Interval any =
        variable->is_boolean ? (Interval){0, 1} : (Interval){-UNKNOWN_LIMIT, UNKNOWN_LIMIT};
    for (int i = 0; i < variable->width; i++) add_unknown(evaluator, -1, 0, cell ? cell[i] : any);
}

static void find_inputs(Evaluator *evaluator) {
    const float *present = scene_builder_uniforms(evaluator->builder);
    int count = evaluator->builder->uniforms.count;
    evaluator->uniforms = arena_copy(evaluator->arena, present, (size_t)count * sizeof(float));
    bool *is_known = ARENA_ARRAY(evaluator->arena, bool, count);
    for (int i = 0; i < evaluator->program->length; i++) {
        const Instruction *in = &evaluator->program->code[i];
        if (in->op == OP_INPUT && in->index < evaluator->width)
            evaluator->uses_axis[in->index] = true;
        if (in->op != OP_UNIFORM || is_known[in->index]) continue;
        is_known[in->index] = true;
        add_unknown(evaluator, in->index, present[in->index],
                    ever_of_slot(evaluator->builder->scene, in->index));
    }
}

Evaluator *evaluator_new(SceneBuilder *builder, const Node *point, const Node *formula) {
    Arena *arena = arena_new();
    Evaluator *evaluator = ARENA_NEW(arena, Evaluator);
    *evaluator = (Evaluator){.builder = builder, .arena = arena, .width = point->width};
    NodeList inputs = {0}, variables = nodes_variables(arena, &formula, 1);
    LIST_PUSH(arena, &inputs, point);
    LIST_EACH (variable, &variables) {
        if (*variable == point) continue;
        LIST_PUSH(arena, &inputs, *variable);
        add_variable(evaluator, *variable);
    }
    const Function *function = ir_close(builder->graph, "formula", CAPTURE_NOTHING, inputs.items,
                                        inputs.count, &formula, 1)
                                   .function;
    evaluator->key = hash_mix(evaluator->key, (uintptr_t)function);
    const Program *program = evaluator->program = program_new(arena, function, PROGRAM_ALL_RESULTS);
    evaluator->function = function;
    evaluator->cost = fmax(program->length, function->size);
    evaluator->inputs = ARENA_ARRAY(arena, double, program->input_count);
    evaluator->input_ranges = ARENA_ARRAY(arena, Interval, program->input_count);
    evaluator->values = ARENA_ARRAY(arena, double, program->length);
    find_inputs(evaluator);
    return evaluator;
}

void evaluator_free(Evaluator *evaluator) {
    arena_free(evaluator->arena);
}

double evaluator_value(Evaluator *evaluator, const double point[3]) {
    double value;
    memcpy(evaluator->inputs, point, (size_t)evaluator->width * sizeof *point);
    program_run(evaluator->program, evaluator->uniforms, evaluator->inputs, evaluator->values,
                &value);
    evaluator->builder->work += (int64_t)evaluator->cost;
    return value;
}

Enclosure *evaluator_enclosure(Evaluator *evaluator) {
    Arena *arena = evaluator->arena;
    if (!evaluator->enclosure)
        evaluator->enclosure = enclosure_new(
            arena, program_for_analysis(arena, evaluator->function, 0, evaluator->width, true));
    return evaluator->enclosure;
}

static void set_ranges(Evaluator *evaluator, const Cuboid *cuboid) {
    Enclosure *enclosure = evaluator_enclosure(evaluator);
    Interval *next = evaluator->input_ranges;
    for (int i = 0; i < evaluator->width; i++) *next++ = cuboid->axes[i];
    LIST_EACH (unknown, &evaluator->unknowns) {
        if (unknown->slot < 0)
            *next++ = unknown->allowed;
        else if (unknown->slot < enclosure->uniform_count)
            enclosure->uniforms[unknown->slot] = unknown->allowed;
    }
}

Interval evaluator_range(Evaluator *evaluator, const Cuboid *cuboid) {
    set_ranges(evaluator, cuboid);
    evaluator->enclosure->work = 0;
    Interval range = enclosure_run_by_cases(evaluator->enclosure, evaluator->input_ranges);
    evaluator->builder->work += 2 * evaluator->enclosure->work;
    return range;
}

const Interval *evaluator_ranges_everywhere(Evaluator *evaluator) {
    Interval all = {-INFINITY, INFINITY};
    set_ranges(evaluator, &(Cuboid){{all, all, all}});
    enclosure_run(evaluator->enclosure, evaluator->input_ranges);
    return evaluator->enclosure->ranges;
}

double evaluator_gradient(Evaluator *evaluator, const double point[3], double value, double spacing,
                          double gradient[3]) {
    double square = 0;
    for (int i = 0; i < 3; i++) {
        double beside[] = {point[0], point[1], point[2]};
        beside[i] += spacing;
        gradient[i] =
            evaluator->uses_axis[i] ? (evaluator_value(evaluator, beside) - value) / spacing : 0;
        square += gradient[i] * gradient[i];
    }
    return sqrt(square);
}

double evaluator_random(Evaluator *evaluator, Interval range) {
    uint64_t bits = hash_mix(hash_mix(hash_mix(0, ++evaluator->seed), 1), 2);
    return range.low + (range.high - range.low) * ldexp((double)(bits >> 11), -53);
}

void evaluator_random_point(Evaluator *evaluator, const Cuboid *cuboid, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = i < evaluator->width ? evaluator_random(evaluator, cuboid->axes[i]) : 0;
}

void evaluator_set(Evaluator *evaluator, const Unknown *unknown, double value) {
    if (unknown->slot >= 0)
        evaluator->uniforms[unknown->slot] = (float)value;
    else
        evaluator->inputs[evaluator->width + (unknown - evaluator->unknowns.items)] = round(value);
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double evaluator_typical_slope(Evaluator *evaluator, const Bounds *bounds, double quantile) {
    enum { SAMPLES = 15 };
    double size = bounds_size(bounds) ?: 4, slopes[SAMPLES], point[3], gradient[3];
    Cuboid box = cuboid_near(bounds, size);
    for (int i = 0; i < SAMPLES; i++) {
        evaluator_random_point(evaluator, &box, point);
        double value = evaluator_value(evaluator, point);
        slopes[i] = fmax(evaluator_gradient(evaluator, point, value, 1e-5 * size, gradient), 0);
    }
    qsort(slopes, SAMPLES, sizeof *slopes, ascending);
    return slopes[(int)(SAMPLES * quantile)];
}

// Newton's steps, none longer than a share of `size`. Gives 0 if they end far from the surface.
static double slope_at_surface(Evaluator *evaluator, double point[3], double size) {
    for (int step = 0; step < 4; step++) {
        double gradient[3], value = evaluator_value(evaluator, point);
        double slope = evaluator_gradient(evaluator, point, value, 1e-5 * size, gradient);
        if (!isnormal(slope)) return 0;
        if (fabs(value) < 0.01 * size * slope) return slope;
        double way = fmax(fmin(value / slope, size / 4), -size / 4);
        for (int i = 0; i < 3; i++) point[i] -= way * gradient[i] / slope;
    }
    return 0;
}

double evaluator_gentle_slope(Evaluator *evaluator, const Bounds *bounds) {
    enum { WANTED = 10, TRIES = 30 };
    double size = bounds_size(bounds) ?: 4, slopes[WANTED], point[3];
    Cuboid box = cuboid_near(bounds, size);
    int count = 0;
    for (int i = 0; i < TRIES && count < WANTED; i++) {
        evaluator_random_point(evaluator, &box, point);
        slopes[count] = slope_at_surface(evaluator, point, size);
        count += slopes[count] > 0;
    }
    qsort(slopes, (size_t)count, sizeof *slopes, ascending);
    return count ? slopes[count / 5] : 1;
}
