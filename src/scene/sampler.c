// Trying out a formula. Its program's uniforms are turned into inputs, so that time and params can
// be given ranges and random values just as the point can.
#include "scene/sampler.h"

#include <math.h>

// Stands for an unknown with no end, in a way that keeps products finite.
#define VAST 1e9

enum {
    USUAL_LENGTH = 400,         // Of a formula that gets every try.
    LEAST_EFFORT = 6,           // No formula gets less than this share of them.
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

static void add_unknown(Sampler *sampler, int slot, double present, Interval ever) {
    ever = (Interval){fmax(ever.low, -VAST), fmin(ever.high, VAST)};
    LIST_PUSH(sampler->arena, &sampler->unknowns, (Unknown){slot, present, ever, ever});
    sampler->key = hash_mix(sampler->key, hash_bytes(&ever, sizeof ever));
}

static void add_variable(Sampler *sampler, const Node *variable) {
    const Interval *cell = map_get(&sampler->modeller->cells, variable->id);
    Interval any = variable->is_boolean ? (Interval){0, 1} : (Interval){-VAST, VAST};
    for (int i = 0; i < variable->width; i++) add_unknown(sampler, -1, 0, cell ? cell[i] : any);
}

static int input_of_slot(Sampler *sampler, int slot) {
    for (int i = 0; i < sampler->unknowns.count; i++)
        if (sampler->unknowns.items[i].slot == slot) return sampler->width + i;
    add_unknown(sampler, slot, modeller_uniforms(sampler->modeller)[slot],
                ever_of_slot(sampler->modeller->scene, slot));
    return sampler->width + sampler->unknowns.count - 1;
}

static const Program *without_uniforms(Sampler *sampler, const Program *program) {
    Program *copy = arena_copy(sampler->arena, program, sizeof *program);
    Instruction *code =
        arena_copy(sampler->arena, program->code, (size_t)program->length * sizeof *code);
    for (int i = 0; i < program->length; i++) {
        if (code[i].op == OP_INPUT && code[i].index < sampler->width)
            sampler->uses_axis[code[i].index] = true;
        if (code[i].op != OP_UNIFORM) continue;
        code[i].op = OP_INPUT;
        code[i].index = input_of_slot(sampler, code[i].index);
    }
    copy->code = code;
    copy->input_count = sampler->width + sampler->unknowns.count;
    return copy;
}

Sampler *sampler_of_many(Modeller *modeller, const Node *point, const Node *const *formulas,
                         int count) {
    Arena *arena = arena_new();
    Sampler *sampler = ARENA_NEW(arena, Sampler);
    *sampler = (Sampler){.modeller = modeller, .arena = arena, .width = point->width};
    NodeList inputs = {0}, variables = nodes_variables(arena, formulas, count);
    LIST_PUSH(arena, &inputs, point);
    LIST_EACH (variable, &variables) {
        if (*variable == point) continue;
        LIST_PUSH(arena, &inputs, *variable);
        add_variable(sampler, *variable);
    }
    const Function *function = formula_close(modeller->graph, "sampled", CAPTURE_NOTHING,
                                             inputs.items, inputs.count, formulas, count)
                                   .function;
    sampler->key = hash_mix(sampler->key, (uintptr_t)function);
    sampler->program = without_uniforms(sampler, program_new(arena, function, PROGRAM_ALL_RESULTS));
    sampler->cost = fmax(sampler->program->length, function->size);
    sampler->inputs = ARENA_ARRAY(arena, double, sampler->program->input_count);
    sampler->input_ranges = ARENA_ARRAY(arena, Interval, sampler->program->input_count);
    sampler->values = ARENA_ARRAY(arena, double, sampler->program->length);
    sampler->results = ARENA_ARRAY(arena, double, count);
    sampler->ranges = ARENA_ARRAY(arena, Interval, sampler->program->length);
    sampler_choose(sampler, 0, false);
    return sampler;
}

Sampler *sampler_new(Modeller *modeller, const Node *point, const Node *formula) {
    return sampler_of_many(modeller, point, &formula, 1);
}

void sampler_free(Sampler *sampler) {
    arena_free(sampler->arena);
}

double sampler_value(Sampler *sampler, const double point[3]) {
    memcpy(sampler->inputs, point, (size_t)sampler->width * sizeof *point);
    program_run(sampler->program, NULL, sampler->inputs, sampler->values, sampler->results);
    sampler->modeller->sampled += (int64_t)sampler->cost;
    return sampler->results[0];
}

Interval sampler_range(Sampler *sampler, const Cuboid *cuboid) {
    Interval range;
    for (int i = 0; i < sampler->width; i++) sampler->input_ranges[i] = cuboid->axes[i];
    for (int i = 0; i < sampler->unknowns.count; i++)
        sampler->input_ranges[sampler->width + i] = sampler->unknowns.items[i].allowed;
    program_run_intervals(sampler->program, NULL, sampler->input_ranges, sampler->ranges, &range);
    sampler->modeller->sampled += 2 * (int64_t)sampler->cost;
    return range;
}

double sampler_gradient(Sampler *sampler, const double point[3], double value, double spacing,
                        double gradient[3]) {
    double square = 0;
    for (int i = 0; i < 3; i++) {
        double beside[] = {point[0], point[1], point[2]};
        beside[i] += spacing;
        gradient[i] =
            sampler->uses_axis[i] ? (sampler_value(sampler, beside) - value) / spacing : 0;
        square += gradient[i] * gradient[i];
    }
    return sqrt(square);
}

double sampler_random(Sampler *sampler, double low, double high) {
    sampler->seed++;
    uint64_t bits = hash_mix(hash_mix(hash_mix(0, sampler->seed), 1), 2);
    return low + (high - low) * ldexp((double)(bits >> 11), -53);
}

// What an unknown with no end is likely to be.
static Interval usual_range(const Unknown *unknown) {
    if (unknown->slot == UNIFORM_TIME) return (Interval){0, USUAL_SECONDS};
    if (unknown->slot < 0) return (Interval){-20, 20};
    double spread = unknown->present == 0 ? 0.5 : fabs(unknown->present) / 2;
    return (Interval){unknown->present - spread, unknown->present + spread};
}

static double chosen_value(Sampler *sampler, const Unknown *unknown, int setting, bool goes_far) {
    if (setting == 0) return unknown->present;
    Interval range = unknown->allowed;
    if (range.high >= VAST) {
        if (goes_far && setting % 2) return exp(sampler_random(sampler, 0, log(VAST)));
        range = usual_range(unknown);
    }
    double value = setting == 1   ? range.low
                   : setting == 2 ? range.high
                                  : sampler_random(sampler, range.low, range.high);
    return unknown->slot < 0 ? round(value) : value;
}

void sampler_choose(Sampler *sampler, int setting, bool goes_far) {
    for (int i = 0; i < sampler->unknowns.count; i++)
        sampler->inputs[sampler->width + i] =
            chosen_value(sampler, &sampler->unknowns.items[i], setting, goes_far);
}

int sampler_effort(const Sampler *sampler, int wanted) {
    double load =
        fmax(sampler->cost / USUAL_LENGTH, (double)sampler->modeller->sampled / EASY_BUDGET);
    return (int)ceil(wanted / fmin(fmax(load, 1), LEAST_EFFORT));
}

void sampler_random_point(Sampler *sampler, const Cuboid *cuboid, double point[3]) {
    for (int i = 0; i < 3; i++)
        point[i] = i < sampler->width
                       ? sampler_random(sampler, cuboid->axes[i].low, cuboid->axes[i].high)
                       : 0;
}
