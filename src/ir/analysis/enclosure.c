// Interval arithmetic, narrowed by the patterns of patterns.h and by slope bounds.
#include "ir/analysis/enclosure.h"

#include <assert.h>
#include <math.h>

#include "base/map.h"

enum { MAX_SPLIT_POLES = 3 };

// A loop that may or may not have ended by this trip is not followed further.
enum { MAX_UNSURE_TRIPS = 64 };

// A function with a slope bound, ready to be run at a point and over a box.
typedef struct Callee {
    Enclosure *enclosure;
    const Program *program;
    Interval *inputs;
    double *middle, *values;
} Callee;

static Enclosure *make_enclosure(Arena *arena, const Program *program, Map *callees);

static bool has_calls(const Program *program) {
    for (int i = 0; i < program->length; i++)
        if (program->code[i].op == OP_CALL) return true;
    return false;
}

static Callee *callee_of(Arena *arena, const Function *function, Map *callees) {
    Callee *callee = map_get(callees, (uintptr_t)function);
    if (callee) return callee;
    const Program *body =
        program_for_analysis(arena, function, 0, function->inputs[0]->width, true);
    const Program *plain =
        has_calls(body) ? program_new(arena, function, PROGRAM_ALL_RESULTS) : body;
    callee = ARENA_NEW(arena, Callee);
    *callee = (Callee){make_enclosure(arena, body, callees), plain,
                       ARENA_ARRAY(arena, Interval, plain->input_count),
                       ARENA_ARRAY(arena, double, plain->input_count),
                       ARENA_ARRAY(arena, double, plain->length)};
    map_put(arena, callees, (uintptr_t)function, callee);
    return callee;
}

static Enclosure *make_enclosure(Arena *arena, const Program *program, Map *callees) {
    Enclosure *enclosure = ARENA_NEW(arena, Enclosure);
    *enclosure = (Enclosure){.patterns = patterns_find(arena, program)};
    enclosure->ranges = ARENA_ARRAY(arena, Interval, program->length);
    enclosure->mixes = arena_alloc(arena, (size_t)program->length * sizeof *enclosure->mixes);
    enclosure->callees = ARENA_ARRAY(arena, Callee *, program->length);
    enclosure->signs = ARENA_ARRAY(arena, int8_t, program->length);
    int slots = UNIFORM_PARAMS;
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        if (!pattern_mix(&enclosure->patterns, i, enclosure->mixes[i])) enclosure->mixes[i][0] = -1;
        if (in->op == OP_UNIFORM && in->index >= slots) slots = in->index + 1;
        if (in->op != OP_CALL) continue;
        enclosure->callees[i] = callee_of(arena, in->function, callees);
        if (enclosure->callees[i]->enclosure->uniform_count > slots)
            slots = enclosure->callees[i]->enclosure->uniform_count;
    }
    enclosure->uniforms = ARENA_ARRAY(arena, Interval, enclosure->uniform_count = slots);
    return enclosure;
}

Enclosure *enclosure_new(Arena *arena, const Program *program) {
    return make_enclosure(arena, program, &(Map){0});
}

// Rounding may leave two ranges of one value just apart, and then the first stands.
static Interval meet(Interval a, Interval b) {
    Interval both = {b.low > a.low ? b.low : a.low, b.high < a.high ? b.high : a.high};
    return both.low <= both.high ? both : a;
}

static Interval scaled(Interval a, double factor) {
    if (factor == 0) return (Interval){0, 0};
    return factor > 0 ? (Interval){a.low * factor, a.high * factor}
                      : (Interval){a.high * factor, a.low * factor};
}

static Interval sum(Interval a, Interval b) {
    return (Interval){a.low + b.low, a.high + b.high};
}

static Interval mixed(Interval a, Interval b, double share) {
    return sum(scaled(a, 1 - share), scaled(b, share));
}

static Interval narrowed(const Enclosure *enclosure, int position, Interval range) {
    const Interval *ranges = enclosure->ranges;
    const Linear *linear = &enclosure->patterns.linear[position];
    if (linear->count != 1 || linear->terms[0] != position) {
        Interval total = {linear->constant, linear->constant};
        for (int i = 0; i < linear->count; i++)
            total = sum(total, scaled(ranges[linear->terms[i]], linear->factors[i]));
        range = meet(range, total);
    }
    const Sawtooth *sawtooth = &enclosure->patterns.sawteeth[position];
    if (sawtooth->phase >= 0) range = meet(sawtooth->range, range);
    const int *mix = enclosure->mixes[position];
    if (mix[0] < 0 || !isfinite(ranges[mix[2]].low + ranges[mix[2]].high)) return range;
    Interval first = mixed(ranges[mix[0]], ranges[mix[1]], ranges[mix[2]].low);
    Interval last = mixed(ranges[mix[0]], ranges[mix[1]], ranges[mix[2]].high);
    if (isnan(first.low + first.high + last.low + last.high)) return range;
    return meet(range, (Interval){fmin(first.low, last.low), fmax(first.high, last.high)});
}

// The body's own range, within the value at the box's middle plus or minus the slope's reach.
static Interval range_of_call(Enclosure *enclosure, int position) {
    const Instruction *in = &enclosure->patterns.program->code[position];
    Callee *callee = enclosure->callees[position];
    Enclosure *body = callee->enclosure;
    double square = in->function->varies ? INFINITY : 0, value;
    for (int i = 0; i < in->index; i++) {
        Interval arg = callee->inputs[i] = enclosure->ranges[in[i - in->index].args[0]];
        double half = (arg.high - arg.low) / 2;
        callee->middle[i] = arg.low + half;
        square += i < in->function->inputs[0]->width ? half * half : half == 0 ? 0 : INFINITY;
    }
    memcpy(body->uniforms, enclosure->uniforms, (size_t)body->uniform_count * sizeof(Interval));
    body->work = 0;
    Interval range = meet(enclosure_run(body, callee->inputs), in->function->bound->range);
    enclosure->work += body->work;
    if (!isfinite(square)) return range;
    program_run(callee->program, NULL, callee->middle, callee->values, &value);
    enclosure->work += callee->program->length / 2;
    double reach = in->function->bound->slope * sqrt(square);
    return meet(range, (Interval){value - reach, value + reach});
}

static Interval held_divisor(Enclosure *enclosure, int position, Interval range) {
    if (!(range.low < 0 && range.high > 0)) return range;
    if (enclosure->signs[position] > 0) return (Interval){0, range.high};
    if (enclosure->signs[position] < 0) return (Interval){range.low, 0};
    if (enclosure->pole < 0) enclosure->pole = position;
    return range;
}

// Lets all that a loop carries be anything.
static void forget_state(Enclosure *enclosure, int end) {
    const Instruction *code = enclosure->patterns.program->code;
    for (const Instruction *in = &code[end - 1]; in->op == OP_ASSIGN; in--)
        enclosure->ranges[in->args[0]] =
            code[in->args[0]].is_boolean ? (Interval){0, 1} : (Interval){-INFINITY, INFINITY};
}

Interval enclosure_run(Enclosure *enclosure, const Interval *inputs) {
    const Program *program = enclosure->patterns.program;
    Interval *ranges = enclosure->ranges;
    int depth = 0; // A divisor in a loop may have another sign on each trip.
    enclosure->pole = -1;
    for (int i = 0; i < program->length; i++, enclosure->work++) {
        const Instruction *in = &program->code[i];
        Interval args[3];
        for (int k = 0; k < 3; k++)
            args[k] = in->args[k] >= 0 ? ranges[in->args[k]] : (Interval){0};
        switch (in->op) {
        case OP_CONSTANT: ranges[i] = (Interval){in->value, in->value}; break;
        case OP_INPUT: ranges[i] = inputs[in->index]; break;
        case OP_UNIFORM: ranges[i] = enclosure->uniforms[in->index]; break;
        case OP_TEXTURE: ranges[i] = program_texel_range(in, args); break;
        case OP_PASS:
        case OP_CARRY: ranges[i] = args[0]; break;
        case OP_CALL: ranges[i] = range_of_call(enclosure, i); break;
        case OP_ASSIGN: ranges[in->args[0]] = args[1]; break;
        case OP_LOOP:
        case OP_END: {
            int loop = program_loop_at(program, i);
            depth += in->op == OP_LOOP;
            Interval running = ranges[program->code[loop].args[0]];
            bool gives_up = in->op == OP_END && running.low != running.high &&
                            ranges[loop].low >= MAX_UNSURE_TRIPS;
            if (gives_up) forget_state(enclosure, i);
            i = program_jump(program, i, running.high != 0 && !gives_up, &ranges[loop].low);
            depth -= i != loop;
            break;
        }
        default:
            assert(op_is_primitive(in->op));
            if (in->op == OP_DIV && depth == 0)
                args[1] = held_divisor(enclosure, in->args[1], args[1]);
            ranges[i] = narrowed(enclosure, i, op_range(in->op, args[0], args[1], args[2]));
        }
    }
    return ranges[program->results[0]];
}

static Interval run_cases(Enclosure *enclosure, const Interval *inputs, int splits) {
    Interval whole = enclosure_run(enclosure, inputs);
    int pole = enclosure->pole;
    if (pole < 0 || splits == 0 || whole.low > 0) return whole;
    enclosure->signs[pole] = 1;
    Interval above = run_cases(enclosure, inputs, splits - 1);
    enclosure->signs[pole] = -1;
    Interval below = run_cases(enclosure, inputs, splits - 1);
    enclosure->signs[pole] = 0;
    return (Interval){fmin(above.low, below.low), fmax(above.high, below.high)};
}

Interval enclosure_run_by_cases(Enclosure *enclosure, const Interval *inputs) {
    return run_cases(enclosure, inputs, MAX_SPLIT_POLES);
}
