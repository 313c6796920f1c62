// Finds the part of a program that is worth remembering, and cuts the program in three around it.
#include "cpu/tape/memo.h"

#include <stdatomic.h>

#include "base/map.h"

// Fetching a value from the table costs about this many instructions, and finding its entry so
// many. A value within a few instructions of the keys is quicker to work out again.
enum { FETCH_COST = 8, LOOKUP_COST = 100, DEEPEST_RECOMPUTED = 3, MAX_ROUNDINGS = 63 };

// A bit for each rounding through which a value depends on the lanes.
typedef uint64_t Roundings;

#define UNROUNDED ((Roundings)1 << MAX_ROUNDINGS)

typedef struct {
    Arena *arena, *scratch;
    const Program *program;
    TapeLayout layout;
    Assembly *assembly;
    Roundings *roundings; // For each instruction.
    int *depths;          // Likewise: the longest way from a rounding.
    int positions[MAX_ROUNDINGS], rounding_count;
} Cutter;

// The instructions that stand between the three programs: the keys, then the values.
typedef struct {
    int positions[MEMO_KEYS + MEMO_MAX_VALUES];
    int value_count, gain;
} Cut;

// False for a program that is not a straight list.
static bool find_roundings(Cutter *cutter) {
    for (int i = 0; i < cutter->program->length; i++) {
        const Instruction *in = &cutter->program->code[i];
        if (in->op == OP_LOOP || in->op == OP_QUERY) return false;
        Roundings *own = &cutter->roundings[i];
        if (in->op == OP_INPUT && in->index < cutter->layout.input_count) *own = UNROUNDED;
        for (int k = 0; k < 3 && in->args[k] >= 0; k++) {
            int depth = cutter->roundings[in->args[k]] ? cutter->depths[in->args[k]] + 1 : 0;
            if (depth > cutter->depths[i]) cutter->depths[i] = depth;
            *own |= cutter->roundings[in->args[k]];
        }
        bool rounds = (in->op == OP_FLOOR || in->op == OP_ROUND) && *own & UNROUNDED;
        if (!rounds || cutter->rounding_count == MAX_ROUNDINGS) continue;
        *own = (Roundings)1 << cutter->rounding_count;
        cutter->depths[i] = 0;
        cutter->positions[cutter->rounding_count++] = i;
    }
    return true;
}

static bool is_remembered(const Cutter *cutter, Roundings keys, int position) {
    Roundings own = cutter->roundings[position];
    return own && !(own & ~keys) && cutter->depths[position] > DEEPEST_RECOMPUTED;
}

// Notes a value that the rest of the program reads. False if there are too many.
static bool add_value(Cut *cut, const Cutter *cutter, Roundings keys, int position) {
    if (!is_remembered(cutter, keys, position)) return true;
    int *values = cut->positions + MEMO_KEYS;
    for (int i = 0; i < cut->value_count; i++)
        if (values[i] == position) return true;
    if (cut->value_count == MEMO_MAX_VALUES) return false;
    values[cut->value_count++] = position;
    return true;
}

static Cut cut_at(const Cutter *cutter, Roundings keys) {
    const Program *program = cutter->program;
    Cut cut = {.gain = -LOOKUP_COST};
    // With fewer keys than there is room for, the last is repeated.
    Roundings left = keys;
    for (int i = 0; i < MEMO_KEYS; i++, left = left & (left - 1) ?: left)
        cut.positions[i] = cutter->positions[__builtin_ctzll(left)];
    for (int i = 0; i < program->length; i++) {
        const int *args = program->code[i].args;
        bool is_saved = is_remembered(cutter, keys, i);
        cut.gain += is_saved;
        for (int k = 0; k < 3 && args[k] >= 0 && !is_saved; k++)
            if (!add_value(&cut, cutter, keys, args[k])) return (Cut){0};
    }
    for (int i = 0; i < program->result_count; i++)
        if (!add_value(&cut, cutter, keys, program->results[i])) return (Cut){0};
    cut.gain -= FETCH_COST * cut.value_count;
    return cut;
}

static Cut best_cut(const Cutter *cutter) {
    Cut best = {0};
    Map tried = {0};
    for (int i = 0; i < cutter->program->length; i++) {
        Roundings keys = cutter->roundings[i];
        if (!keys || keys & UNROUNDED || __builtin_popcountll(keys) > MEMO_KEYS) continue;
        if (map_get(&tried, keys)) continue;
        map_put(cutter->scratch, &tried, keys, cutter);
        Cut cut = cut_at(cutter, keys);
        if (cut.gain > best.gain) best = cut;
    }
    return best;
}

// A part of the program: the `given` instructions become the last of the layout's inputs.
typedef struct {
    const int *given, *results;
    int given_count, result_count;
    TapeLayout layout;
} Part;

// For each instruction: 0 if the part does without it, else 1, or 2 and up for one that is given.
static int *find_needed(const Cutter *cutter, const Part *part) {
    const Program *program = cutter->program;
    int *needs = ARENA_ARRAY(cutter->scratch, int, program->length);
    for (int i = 0; i < part->result_count; i++) needs[part->results[i]] = 1;
    for (int i = 0; i < part->given_count; i++) needs[part->given[i]] = 2 + i;
    for (int i = program->length - 1; i >= 0; i--) {
        const int *args = program->code[i].args;
        for (int k = 0; k < 3 && args[k] >= 0 && needs[i] == 1; k++)
            needs[args[k]] += !needs[args[k]];
    }
    return needs;
}

static Tape *tape_of_part(const Cutter *cutter, Part part, int *slot_count) {
    const Program *whole = cutter->program;
    int *places = find_needed(cutter, &part), length = 0;
    int added = part.layout.input_count - cutter->layout.input_count;
    Instruction *code = ARENA_ARRAY(cutter->arena, Instruction, whole->length);
    for (int i = 0; i < whole->length; i++) {
        if (!places[i]) continue;
        Instruction in = whole->code[i];
        if (in.op == OP_INPUT && in.index >= cutter->layout.input_count) in.index += added;
        if (places[i] > 1)
            in = (Instruction){OP_INPUT,
                               {-1, -1, -1},
                               part.layout.input_count - part.given_count + places[i] - 2,
                               in.is_boolean};
        for (int k = 0; k < 3 && in.args[k] >= 0; k++) in.args[k] = places[in.args[k]];
        places[i] = length;
        code[length++] = in;
    }
    int *results = ARENA_ARRAY(cutter->arena, int, part.result_count);
    for (int i = 0; i < part.result_count; i++) results[i] = places[part.results[i]];
    Program *program = ARENA_NEW(cutter->arena, Program);
    *program = (Program){code, results, length, whole->input_count + added, part.result_count};
    Tape *tape = tape_new_whole(cutter->arena, program, part.layout, cutter->assembly);
    if (tape->slot_count > *slot_count) *slot_count = tape->slot_count;
    return tape;
}

static Memo *memo_of_cut(const Cutter *cutter, const Cut *cut, int *slot_count) {
    const Program *program = cutter->program;
    TapeLayout layout = cutter->layout;
    int count = MEMO_KEYS + cut->value_count, keys = layout.first_spare, misses = keys + count;
    Memo *memo = ARENA_NEW(cutter->arena, Memo);
    *memo = (Memo){.key_slot = keys, .miss_slot = misses, .value_count = cut->value_count};
    if (program->input_count > layout.input_count)
        memo->operand_count = program->input_count - layout.input_count;
    Part to_keys = {
        NULL, cut->positions, 0, MEMO_KEYS, {layout.first_input, layout.input_count, keys, misses}};
    Part cell = {cut->positions,
                 cut->positions + MEMO_KEYS,
                 MEMO_KEYS,
                 cut->value_count,
                 {misses, MEMO_KEYS, misses + MEMO_KEYS, misses + count}};
    Part rest = {cut->positions,
                 program->results,
                 count,
                 program->result_count,
                 {layout.first_input, misses - layout.first_input, layout.first_result, misses}};
    memo->keys = tape_of_part(cutter, to_keys, slot_count);
    memo->cell = tape_of_part(cutter, cell, slot_count);
    memo->rest = tape_of_part(cutter, rest, slot_count);
    return memo;
}

Memo *memo_new(Arena *arena, const Program *program, TapeLayout layout, Assembly *assembly,
               int *slot_count) {
    if (program->length < 2 * LOOKUP_COST) return NULL;
    Cutter cutter = {arena, arena_new(), program, layout, assembly};
    cutter.roundings = ARENA_ARRAY(cutter.scratch, Roundings, program->length);
    cutter.depths = ARENA_ARRAY(cutter.scratch, int, program->length);
    Cut cut = find_roundings(&cutter) ? best_cut(&cutter) : (Cut){0};
    Memo *memo = 2 * cut.gain > program->length ? memo_of_cut(&cutter, &cut, slot_count) : NULL;
    arena_free(cutter.scratch);
    return memo;
}

void memo_set_uniforms(Memo *memo, const float *uniforms) {
    static atomic_uint_fast64_t epochs;
    memo->epoch = ++epochs;
    tape_set_uniforms(memo->keys, uniforms);
    tape_set_uniforms(memo->cell, uniforms);
    tape_set_uniforms(memo->rest, uniforms);
}
