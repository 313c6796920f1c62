// Folds and shares instructions as they are written, and drops the unused ones at the end. A value
// from inside a loop is only shared while that loop is open.
#include "ir/program/builder.h"

#include <math.h>
#include <stdlib.h>

#include "base/map.h"

enum { FIRST_CAPACITY = 64 };

static const Instruction *instruction_at(const ProgramBuilder *builder, int position) {
    return &builder->entries.items[position].instruction;
}

static Changes changes_of(const ProgramBuilder *builder, const Instruction *in) {
    Changes changes = in->changes;
    for (int k = 0; k < 3 && in->args[k] >= 0; k++)
        if (instruction_at(builder, in->args[k])->changes > changes)
            changes = instruction_at(builder, in->args[k])->changes;
    bool is_stepped =
        in->is_boolean || in->op == OP_FLOOR || in->op == OP_ROUND || in->op == OP_HASH;
    return is_stepped && changes ? CHANGES_IN_STEPS : changes;
}

static int *slot_for(const ProgramBuilder *builder, uint32_t hash) {
    return &builder->shared[hash & (2 * (uint32_t)builder->entries.capacity - 1)];
}

static void offer_to_share(ProgramBuilder *builder, int position) {
    uint32_t hash = builder->entries.items[position].hash;
    while (*slot_for(builder, hash)) hash++;
    *slot_for(builder, hash) = position + 1;
}

static void make_room(ProgramBuilder *builder, int capacity) {
    size_t table_size = 2 * (size_t)capacity * sizeof(int);
    builder->entries.items = memory_resize(builder->entries.items, capacity * sizeof(Entry));
    builder->entries.capacity = capacity;
    builder->shared = memset(memory_resize(builder->shared, table_size), 0, table_size);
    for (int i = 0; i < builder->entries.count; i++)
        if (builder->entries.items[i].hash) offer_to_share(builder, i);
}

ProgramBuilder builder_new(void) {
    ProgramBuilder builder = {.arena = arena_new(), .loop = -1};
    make_room(&builder, FIRST_CAPACITY);
    return builder;
}

void builder_free(ProgramBuilder *builder) {
    free(builder->entries.items);
    free(builder->shared);
    arena_free(builder->arena);
}

int builder_append(ProgramBuilder *builder, Instruction instruction) {
    instruction.changes = changes_of(builder, &instruction);
    if (builder->entries.count == builder->entries.capacity)
        make_room(builder, 2 * builder->entries.capacity);
    builder->entries.items[builder->entries.count] = (Entry){instruction, builder->loop, -1};
    return builder->entries.count++;
}

static void key_of(const Instruction *in, uint64_t key[3]) {
    key[0] = (uint64_t)(uint32_t)in->args[0] << 32 | (uint32_t)in->args[1];
    key[1] = (uint64_t)(uint32_t)in->args[2] << 32 ^ (uint64_t)in->index << 8 ^ in->op << 1 ^
             in->is_boolean;
    memcpy(&key[2], &in->value, sizeof key[2]);
}

static bool is_wanted(const ProgramBuilder *builder, const Entry *entry, const uint64_t key[3]) {
    uint64_t own[3];
    key_of(&entry->instruction, own);
    // A LOOP learns the position of its END when it closes.
    bool in_scope = entry->loop < 0 || instruction_at(builder, entry->loop)->args[1] < 0;
    return in_scope && memcmp(own, key, sizeof own) == 0;
}

int builder_share(ProgramBuilder *builder, Instruction instruction) {
    uint64_t key[3];
    key_of(&instruction, key);
    uint32_t hash = (uint32_t)hash_mix(hash_mix(hash_mix(0, key[0]), key[1]), key[2]) ?: 1;
    for (uint32_t probe = hash; *slot_for(builder, probe); probe++) {
        int position = *slot_for(builder, probe) - 1;
        const Entry *entry = &builder->entries.items[position];
        if (entry->hash == hash && is_wanted(builder, entry, key)) return position;
    }
    int position = builder_append(builder, instruction);
    builder->entries.items[position].hash = hash;
    offer_to_share(builder, position);
    return position;
}

static int constant(ProgramBuilder *builder, double value, bool is_boolean) {
    Instruction instruction = {.op = OP_CONSTANT, .args = {-1, -1, -1}, .value = value + 0.0};
    instruction.is_boolean = is_boolean;
    return builder_share(builder, instruction);
}

int builder_number(ProgramBuilder *builder, double value) {
    return constant(builder, value, false);
}

int builder_boolean(ProgramBuilder *builder, bool value) {
    return constant(builder, value, true);
}

double builder_known(const ProgramBuilder *builder, int position) {
    if (position < 0 || instruction_at(builder, position)->op != OP_CONSTANT) return NAN;
    return instruction_at(builder, position)->value;
}

static bool is_symmetric(Op op) {
    return op == OP_ADD || op == OP_MUL || op == OP_EQUAL || op == OP_AND || op == OP_OR;
}

bool builder_is_power_of_two(const ProgramBuilder *builder, int position) {
    return fabs(frexp(builder_known(builder, position), &(int){0})) == 0.5;
}

// A power of two joins the constant of a product without changing a bit of the result.
static int rescaled(ProgramBuilder *builder, int product, int power) {
    Instruction in = *instruction_at(builder, product);
    if (in.op != OP_MUL || !builder_is_power_of_two(builder, power)) return -1;
    for (int k = 0; k < 2; k++) {
        double factor = builder_known(builder, in.args[k]) * builder_known(builder, power);
        if (isnormal((float)factor))
            return builder_op(builder, OP_MUL, in.args[!k], builder_number(builder, factor), -1);
    }
    return -1;
}

// Whether a value is plainly a whole number, from its last `depth` operations.
static bool is_whole(const ProgramBuilder *builder, int position, int depth) {
    const Instruction *in = instruction_at(builder, position);
    switch (in->op) {
    case OP_FLOOR:
    case OP_ROUND: return true;
    case OP_CONSTANT: return in->value == floor(in->value);
    case OP_NEG: return depth > 0 && is_whole(builder, in->args[0], depth - 1);
    case OP_ADD:
    case OP_SUB:
        return depth > 0 && is_whole(builder, in->args[0], depth - 1) &&
               is_whole(builder, in->args[1], depth - 1);
    default: return false;
    }
}

// A position with the same value that costs less, or -1. Dividing by a power of two is the one
// division that a product matches exactly.
static int cheapen(ProgramBuilder *builder, Op op, int a, int b, int c) {
    const Instruction *first = instruction_at(builder, a);
    double known = builder_known(builder, b);
    switch (op) {
    case OP_NEG:
        if (first->op == OP_SUB)
            return builder_op(builder, OP_SUB, first->args[1], first->args[0], -1);
        return first->op == OP_NEG ? first->args[0] : -1;
    case OP_ADD:
    case OP_SUB:
        if (instruction_at(builder, b)->op != OP_NEG) return -1;
        return builder_op(builder, op == OP_ADD ? OP_SUB : OP_ADD, a,
                          instruction_at(builder, b)->args[0], -1);
    case OP_MUL:
        return a == b ? builder_op(builder, OP_SQUARE, a, -1, -1) : rescaled(builder, a, b);
    case OP_DIV:
        if (!builder_is_power_of_two(builder, b)) return -1;
        return builder_op(builder, OP_MUL, a, builder_number(builder, 1 / known), -1);
    case OP_FLOOR:
        if (first->op == OP_HASH) return builder_number(builder, 0);
        return is_whole(builder, a, 3) ? a : -1;
    case OP_MIN:
    case OP_MAX: return a == b ? a : -1;
    case OP_SELECT: return b == c ? b : -1;
    default: return -1;
    }
}

int builder_primitive(ProgramBuilder *builder, Op op, int a, int b, int c) {
    Instruction instruction = {.op = op, .args = {a, b, c}};
    instruction.is_boolean =
        op_gives_boolean(op) || (op == OP_SELECT && instruction_at(builder, b)->is_boolean);
    double known[3] = {0};
    bool is_constant = true;
    for (int i = 0; i < op_table[op].arity; i++) {
        known[i] = builder_known(builder, instruction.args[i]);
        is_constant &= !isnan(known[i]);
    }
    if (is_constant)
        return constant(builder, op_table[op].value(known[0], known[1], known[2]),
                        instruction.is_boolean);
    int kept = op_shortcut(op, known);
    int cheaper = kept >= 0 ? instruction.args[kept] : cheapen(builder, op, a, b, c);
    if (cheaper >= 0) return cheaper;
    if (is_symmetric(op) && a > b) {
        instruction.args[0] = b;
        instruction.args[1] = a;
    }
    return builder_share(builder, instruction);
}

static bool *find_needed(const ProgramBuilder *builder, const int *results, int result_count) {
    bool *needed = ARENA_ARRAY(builder->arena, bool, builder->entries.count);
    LIST(int) waiting = {0};
    for (int i = 0; i < result_count; i++) LIST_PUSH(builder->arena, &waiting, results[i]);
    while (waiting.count > 0) {
        int position = waiting.items[--waiting.count];
        if (position < 0 || needed[position]) continue;
        needed[position] = true;
        const Entry *entry = &builder->entries.items[position];
        for (int i = 0; i < 3; i++) LIST_PUSH(builder->arena, &waiting, entry->instruction.args[i]);
        LIST_PUSH(builder->arena, &waiting, entry->partner);
    }
    return needed;
}

const Program *builder_finish(const ProgramBuilder *builder, Arena *arena, int input_count,
                              const int *results, int result_count) {
    const bool *needed = find_needed(builder, results, result_count);
    int *moved = ARENA_ARRAY(builder->arena, int, builder->entries.count);
    int length = 0;
    for (int i = 0; i < builder->entries.count; i++) moved[i] = needed[i] ? length++ : -1;

    Instruction *code = ARENA_ARRAY(arena, Instruction, length);
    for (int i = 0; i < builder->entries.count; i++) {
        if (!needed[i]) continue;
        Instruction *in = &code[moved[i]];
        *in = *instruction_at(builder, i);
        for (int k = 0; k < 3; k++)
            if (in->args[k] >= 0) in->args[k] = moved[in->args[k]];
        if (in->op == OP_END) in->index = moved[in->index];
    }
    int *places = ARENA_ARRAY(arena, int, result_count);
    for (int i = 0; i < result_count; i++) places[i] = moved[results[i]];
    Program program = {code, places, length, input_count, result_count};
    return arena_copy(arena, &program, sizeof program);
}
