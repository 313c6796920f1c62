// Trying out a formula. Its program's uniforms are turned into inputs, so that time and params can
// be given ranges and random values just as the point can.
#include "scene/bounds/evaluator.h"

#include <math.h>

// Stands for an unknown with no end, in a way that keeps products finite.
#define VAST 1e9

enum {
    USUAL_LENGTH = 400,         // Of a formula that gets every try.
    MIN_EFFORT = 6,             // No formula gets less than this share of them.
    EASY_BUDGET = 50 * 1000000, // Instructions for a whole script, before each formula gets fewer.
    USUAL_SECONDS = 60,
};

static Interval ever_of_slot(const Scene *scene, int slot) {
    LIST_EACH (param, &scene->params) {
        if (slot < param->slot || slot >= param->slot + param->width) continue;
        double value = param->values[slot - param->slot];
        if (param->kind == PARAM_BOOLEAN) return (Interval){0, 1};
        if (param->has_range) return (Interval){fmin(param->low, value), fmax(param->high, value)};
    }
    return (Interval){-VAST, VAST};
}

static void add_unknown(Evaluator *evaluator, int slot, double present, Interval ever) {
    ever = (Interval){fmax(ever.low, -VAST), fmin(ever.high, VAST)};
    LIST_PUSH(evaluator->arena, &evaluator->unknowns, (Unknown){slot, present, ever, ever});
    evaluator->key = hash_mix(evaluator->key, hash_bytes(&ever, sizeof ever));
}

static void add_variable(Evaluator *evaluator, const Node *variable) {
    const Interval *cell = map_get(&evaluator->builder->cells, variable->id);
    Interval any = variable->is_boolean ? (Interval){0, 1} : (Interval){-VAST, VAST};
    for (int i = 0; i < variable->width; i++) add_unknown(evaluator, -1, 0, cell ? cell[i] : any);
}

static int input_of_slot(Evaluator *evaluator, int slot) {
    for (int i = 0; i < evaluator->unknowns.count; i++)
        if (evaluator->unknowns.items[i].slot == slot) return evaluator->width + i;
    add_unknown(evaluator, slot, scene_builder_uniforms(evaluator->builder)[slot],
                ever_of_slot(evaluator->builder->scene, slot));
    return evaluator->width + evaluator->unknowns.count - 1;
}

static const Program *without_uniforms(Evaluator *evaluator, const Program *program) {
    Program *copy = arena_copy(evaluator->arena, program, sizeof *program);
    Instruction *code =
        arena_copy(evaluator->arena, program->code, (size_t)program->length * sizeof *code);
    for (int i = 0; i < program->length; i++) {
        if (code[i].op == OP_INPUT && code[i].index < evaluator->width)
            evaluator->uses_axis[code[i].index] = true;
        if (code[i].op != OP_UNIFORM) continue;
        code[i].op = OP_INPUT;
        code[i].index = input_of_slot(evaluator, code[i].index);
    }
    copy->code = code;
    copy->input_count = evaluator->width + evaluator->unknowns.count;
    return copy;
}

Evaluator *evaluator_of_many(SceneBuilder *builder, const Node *point, const Node *const *formulas,
                             int count) {
    Arena *arena = arena_new();
    Evaluator *evaluator = ARENA_NEW(arena, Evaluator);
    *evaluator = (Evaluator){.builder = builder, .arena = arena, .width = point->width};
    NodeList inputs = {0}, variables = nodes_variables(arena, formulas, count);
    LIST_PUSH(arena, &inputs, point);
    LIST_EACH (variable, &variables) {
        if (*variable == point) continue;
        LIST_PUSH(arena, &inputs, *variable);
        add_variable(evaluator, *variable);
    }
    const Function *function = ir_close(builder->graph, "sampled", CAPTURE_NOTHING, inputs.items,
                                        inputs.count, formulas, count)
                                   .function;
    evaluator->key = hash_mix(evaluator->key, (uintptr_t)function);
    evaluator->program =
        without_uniforms(evaluator, program_new(arena, function, PROGRAM_ALL_RESULTS));
    evaluator->cost = fmax(evaluator->program->length, function->size);
    evaluator->inputs = ARENA_ARRAY(arena, double, evaluator->program->input_count);
    evaluator->input_ranges = ARENA_ARRAY(arena, Interval, evaluator->program->input_count);
    evaluator->values = ARENA_ARRAY(arena, double, evaluator->program->length);
    evaluator->results = ARENA_ARRAY(arena, double, count);
    evaluator->ranges = ARENA_ARRAY(arena, Interval, evaluator->program->length);
    evaluator_choose(evaluator, 0, false);
    return evaluator;
}

Evaluator *evaluator_new(SceneBuilder *builder, const Node *point, const Node *formula) {
    return evaluator_of_many(builder, point, &formula, 1);
}

void evaluator_free(Evaluator *evaluator) {
    arena_free(evaluator->arena);
}

double evaluator_value(Evaluator *evaluator, const double point[3]) {
    memcpy(evaluator->inputs, point, (size_t)evaluator->width * sizeof *point);
    program_run(evaluator->program, NULL, evaluator->inputs, evaluator->values, evaluator->results);
    evaluator->builder->sampled += (int64_t)evaluator->cost;
    return evaluator->results[0];
}

Interval evaluator_range(Evaluator *evaluator, const Cuboid *cuboid) {
    Interval range;
    for (int i = 0; i < evaluator->width; i++) evaluator->input_ranges[i] = cuboid->axes[i];
    for (int i = 0; i < evaluator->unknowns.count; i++)
        evaluator->input_ranges[evaluator->width + i] = evaluator->unknowns.items[i].allowed;
    program_run_intervals(evaluator->program, NULL, evaluator->input_ranges, evaluator->ranges,
                          &range);
    evaluator->builder->sampled += 2 * (int64_t)evaluator->cost;
    return range;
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

double evaluator_random(Evaluator *evaluator, double low, double high) {
    evaluator->seed++;
    uint64_t bits = hash_mix(hash_mix(hash_mix(0, evaluator->seed), 1), 2);
    return low + (high - low) * ldexp((double)(bits >> 11), -53);
}

// What an unknown with no end is likely to be.
static Interval usual_range(const Unknown *unknown) {
    if (unknown->slot == UNIFORM_TIME) return (Interval){0, USUAL_SECONDS};
    if (unknown->slot < 0) return (Interval){-20, 20};
    double spread = unknown->present == 0 ? 0.5 : fabs(unknown->present) / 2;
    return (Interval){unknown->present - spread, unknown->present + spread};
}

static double chosen_value(Evaluator *evaluator, const Unknown *unknown, int setting,
                           bool goes_far) {
    if (setting == 0) return unknown->present;
    Interval range = unknown->allowed;
    if (range.high >= VAST) {
        if (goes_far && setting % 2) return exp(evaluator_random(evaluator, 0, log(VAST)));
        range = usual_range(unknown);
    }
    double value = setting == 1   ? range.low
                   : setting == 2 ? range.high
                                  : evaluator_random(evaluator, range.low, range.high);
    return unknown->slot < 0 ? round(value) : value;
}

void evaluator_choose(Evaluator *evaluator, int setting, bool goes_far) {
    for (int i = 0; i < evaluator->unknowns.count; i++)
        evaluator->inputs[evaluator->width + i] =
            chosen_value(evaluator, &evaluator->unknowns.items[i], setting, goes_far);
}

int evaluator_effort(const Evaluator *evaluator, int wanted) {
    double load =
        fmax(evaluator->cost / USUAL_LENGTH, (double)evaluator->builder->sampled / EASY_BUDGET);
    return (int)ceil(wanted / fmin(fmax(load, 1), MIN_EFFORT));
}

void evaluator_random_point(Evaluator *evaluator, const Cuboid *cuboid, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = i < evaluator->width
                       ? evaluator_random(evaluator, cuboid->axes[i].low, cuboid->axes[i].high)
                       : 0;
}
