// An iterated map is a loop in which at least two numbers are each multiplied or divided by
// something that depends on themselves. Its degree grows exponentially with the trips, so ranges
// say nothing about it at the size of a pixel. A sum of octaves or a chain of blends is none.
#include "base/map.h"
#include "ir/analysis/analysis.h"

enum { MIN_TRIPS = 3, MAX_STATES = 64 };

// Sets of the numbers in a loop's state, one bit each.
typedef struct {
    uint64_t read, multiplied;
} Dependence;

static bool body_iterates(Arena *arena, const Function *body) {
    const Program *program = program_new(arena, body, PROGRAM_ALL_RESULTS);
    Dependence *of = ARENA_ARRAY(arena, Dependence, program->length);
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        if (in->op == OP_INPUT && in->index < MAX_STATES) of[i].read = 1ULL << in->index;
        for (int k = 0; k < 3 && in->args[k] >= 0 && !in->is_boolean; k++) {
            of[i].read |= of[in->args[k]].read;
            of[i].multiplied |= of[in->args[k]].multiplied;
        }
        if (in->op == OP_SQUARE) of[i].multiplied |= of[i].read;
        if (in->op == OP_MUL || in->op == OP_DIV)
            of[i].multiplied |= of[in->args[0]].read & of[in->args[1]].read;
    }
    // Input i and result i are the same number of the state, from 1 on.
    int count = 0;
    for (int i = 1; i < program->result_count && i < MAX_STATES; i++)
        count += (int)(of[program->results[i]].multiplied >> i & 1);
    return count >= 2;
}

static bool holds_iteration(Arena *arena, const Function *function, Map *seen) {
    if (function->bound || map_get(seen, (uintptr_t)function)) return false;
    map_put(arena, seen, (uintptr_t)function, function);
    NodeList nodes = ir_order(arena, function->results, function->result_count);
    LIST_EACH (item, &nodes) {
        const Node *node = *item;
        if (node->op != OP_CALL && node->op != OP_LOOP) continue;
        if (node->op == OP_LOOP && node->index >= MIN_TRIPS && body_iterates(arena, node->function))
            return true;
        if (holds_iteration(arena, node->function, seen)) return true;
    }
    return false;
}

bool function_iterates(Arena *arena, const Function *function) {
    return holds_iteration(arena, function, &(Map){0});
}
