// Gives values their registers while it writes the loop. When registers run out, the value that is
// needed last is put aside, in the spare lanes at the end of some slot. Those that the loop leaves
// free hold constants for its whole length.
#include <limits.h>

#include "cpu/jit/dataflow.h"

enum { NEVER = INT_MAX, NO_REGISTER = -1, SPARE_BYTES = (SLOT_SIZE - BATCH_SIZE) * sizeof(float) };

typedef struct {
    int reg;
    int next_use; // A position in the order, or NEVER.
    Place home;   // Where it is in memory, if anywhere.
} State;

// When the arguments of a value are needed again.
typedef struct {
    int args[3];
} NextUses;

typedef struct {
    const Dataflow *flow;
    const Target *target;
    Code *code;
    State *states;              // By value.
    int holders[MAX_REGISTERS]; // The value in each register.
    uint32_t pinned;            // Registers that the present instruction reads.
    uint32_t reserved;          // Those that keep their value from trip to trip.
    LIST(Place) free_spills;
    int spill_count;
} Allocator;

static int spills_per_slot(const Allocator *allocator) {
    return SPARE_BYTES / target_vector_size(allocator->target);
}

static Place take_spill(Allocator *allocator) {
    if (allocator->free_spills.count > 0)
        return allocator->free_spills.items[--allocator->free_spills.count];
    int index = allocator->spill_count++, per_slot = spills_per_slot(allocator);
    return (Place){PLACE_SPILL, (index / per_slot + 1) * (int)sizeof(Slot) - SPARE_BYTES +
                                    index % per_slot * target_vector_size(allocator->target)};
}

static Place place_of(const Allocator *allocator, int value) {
    const State *state = &allocator->states[value];
    return state->reg == NO_REGISTER ? state->home : register_place(state->reg);
}

static bool is_in_register(const Allocator *allocator, int value) {
    return allocator->states[value].reg != NO_REGISTER;
}

static int next_use_of(const Allocator *allocator, int reg) {
    int value = allocator->holders[reg];
    return value == NO_VALUE ? NEVER : allocator->states[value].next_use;
}

// Whether a value is in a register that the present instruction may overwrite.
static bool is_spent(const Allocator *allocator, int value) {
    const State *state = &allocator->states[value];
    return state->reg != NO_REGISTER && state->next_use == NEVER &&
           !(allocator->reserved >> state->reg & 1);
}

static void vacate(Allocator *allocator, int reg) {
    if (allocator->holders[reg] == NO_VALUE) return;
    State *state = &allocator->states[allocator->holders[reg]];
    if (state->home.kind == PLACE_NONE && state->next_use != NEVER) {
        state->home = take_spill(allocator);
        allocator->target->store(allocator->code, state->home, reg);
    }
    state->reg = NO_REGISTER;
    allocator->holders[reg] = NO_VALUE;
}

static void occupy(Allocator *allocator, int reg, int value) {
    vacate(allocator, reg);
    allocator->holders[reg] = value;
    allocator->states[value].reg = reg;
}

static int take_register(Allocator *allocator) {
    int best = 0, latest = -1;
    for (int reg = 0; reg < allocator->target->registers && latest != NEVER; reg++) {
        if ((allocator->pinned | allocator->reserved) >> reg & 1) continue;
        int use = next_use_of(allocator, reg);
        if (use > latest) best = reg, latest = use;
    }
    vacate(allocator, best);
    allocator->pinned |= 1U << best;
    return best;
}

static int in_register(Allocator *allocator, int value) {
    if (!is_in_register(allocator, value)) {
        int reg = take_register(allocator);
        allocator->target->load(allocator->code, reg, allocator->states[value].home);
        occupy(allocator, reg, value);
    }
    return allocator->states[value].reg;
}

static Place readable(Allocator *allocator, int value) {
    Place place = place_of(allocator, value);
    if (allocator->target->readable >> place.kind & 1) return place;
    return register_place(in_register(allocator, value));
}

static int compile_fused(Allocator *allocator, const Value *value) {
    const Target *target = allocator->target;
    int a = value->args[0], b = value->args[1], c = value->args[2];
    if (!is_in_register(allocator, a) || is_spent(allocator, b)) a = b, b = value->args[0];
    int factor = in_register(allocator, a), out = factor;
    Place other = readable(allocator, b), added;
    if (is_spent(allocator, c) && c != a && c != b) {
        added = register_place(out = allocator->states[c].reg);
    } else if (target->overwrites_factor && is_spent(allocator, a)) {
        added = other.kind == PLACE_REGISTER ? readable(allocator, c)
                                             : register_place(in_register(allocator, c));
    } else {
        added = register_place(out = take_register(allocator));
        target->load(allocator->code, out, place_of(allocator, c));
    }
    target->fused(allocator->code, value->code, out, factor, other, added);
    return out;
}

static int compile_select(Allocator *allocator, const Value *value) {
    int mask = in_register(allocator, value->args[0]), no = in_register(allocator, value->args[2]);
    Place yes = readable(allocator, value->args[1]);
    int spent = 0;
    while (spent < 3 && !is_spent(allocator, value->args[spent])) spent++;
    int out = spent < 3 ? allocator->states[value->args[spent]].reg : take_register(allocator);
    allocator->target->select(allocator->code, out, mask, yes, no);
    return out;
}

static bool commutes(int code) {
    return code == OP_ADD || code == OP_MUL || code == OP_AND || code == OP_OR ||
           code == OP_EQUAL || code == CODE_XOR || code == CODE_INTEGER_ADD ||
           code == CODE_INTEGER_MUL;
}

static int compile_arithmetic(Allocator *allocator, const Value *value) {
    int a = 0;
    Place b;
    if (code_is_shift(value->code)) {
        a = value->shift;
        b = register_place(in_register(allocator, value->args[0]));
    } else if (value->args[1] == NO_VALUE) {
        b = readable(allocator, value->args[0]);
    } else {
        bool swaps = commutes(value->code) && !is_in_register(allocator, value->args[0]);
        a = in_register(allocator, value->args[swaps]);
        b = readable(allocator, value->args[!swaps]);
    }
    // The arguments are read before the result is written, so any of their registers will do.
    allocator->pinned = 0;
    int out = take_register(allocator);
    allocator->target->arithmetic(allocator->code, value->code, out, a, b);
    return out;
}

static void compile_store(Allocator *allocator, const Value *value) {
    int from = in_register(allocator, value->args[0]);
    if (value->replaces != NO_VALUE && allocator->states[value->replaces].next_use != NEVER) {
        in_register(allocator, value->replaces);
        allocator->states[value->replaces].home = (Place){PLACE_NONE};
    }
    allocator->target->store(allocator->code, value->place, from);
    State *stored = &allocator->states[value->args[0]];
    if (stored->home.kind == PLACE_NONE && allocator->flow->values.items[value->args[0]].varies)
        stored->home = value->place;
}

static void release_spills(Allocator *allocator, const Value *value) {
    for (int k = 0; k < 3 && value->args[k] != NO_VALUE; k++) {
        State *state = &allocator->states[value->args[k]];
        if (state->next_use != NEVER || state->home.kind != PLACE_SPILL ||
            !allocator->flow->values.items[value->args[k]].varies)
            continue;
        LIST_PUSH(allocator->flow->arena, &allocator->free_spills, state->home);
        state->home = (Place){PLACE_NONE};
    }
}

static void compile_value(Allocator *allocator, int index, const NextUses *next) {
    const Value *value = &allocator->flow->values.items[index];
    allocator->pinned = 0;
    for (int k = 0; k < 3 && value->args[k] != NO_VALUE; k++) {
        State *state = &allocator->states[value->args[k]];
        state->next_use = next->args[k];
        if (state->reg != NO_REGISTER) allocator->pinned |= 1U << state->reg;
    }
    if (value->code == CODE_COPY)
        compile_store(allocator, value);
    else if (value->code == OP_SELECT)
        occupy(allocator, compile_select(allocator, value), index);
    else if (code_is_fused(value->code))
        occupy(allocator, compile_fused(allocator, value), index);
    else
        occupy(allocator, compile_arithmetic(allocator, value), index);
    release_spills(allocator, value);
}

// This leaves each value's first use in its state.
static NextUses *find_next_uses(const Dataflow *flow, State *states) {
    NextUses *next = ARENA_ARRAY(flow->arena, NextUses, flow->order.count);
    for (int i = flow->order.count - 1; i >= 0; i--) {
        const int *args = flow->values.items[flow->order.items[i]].args;
        for (int k = 0; k < 3 && args[k] != NO_VALUE; k++)
            next[i].args[k] = states[args[k]].next_use;
        for (int k = 0; k < 3 && args[k] != NO_VALUE; k++) states[args[k]].next_use = i;
    }
    return next;
}

// The most registers that the loop needs at once, if it loads each constant just for one use.
static int peak_demand(const Allocator *allocator, const NextUses *next) {
    const Dataflow *flow = allocator->flow;
    bool *is_live = ARENA_ARRAY(flow->arena, bool, flow->values.count);
    int live = 0, peak = 0;
    for (int i = flow->loop_start; i < flow->order.count; i++) {
        const int *args = flow->values.items[flow->order.items[i]].args;
        for (int k = 0; k < 3 && args[k] != NO_VALUE; k++) {
            live += !is_live[args[k]];
            is_live[args[k]] = true;
        }
        if (live + 1 > peak) peak = live + 1;
        for (int k = 0; k < 3 && args[k] != NO_VALUE; k++) {
            bool ends = next[i].args[k] == NEVER || !flow->values.items[args[k]].varies;
            live -= ends && is_live[args[k]];
            is_live[args[k]] &= !ends;
        }
        live += is_live[flow->order.items[i]] = flow->values.items[flow->order.items[i]].uses > 0;
    }
    return peak;
}

static int most_used_constant(const Allocator *allocator) {
    const Value *values = allocator->flow->values.items;
    int best = NO_VALUE;
    for (int i = 0; i < allocator->flow->values.count; i++)
        if (!values[i].varies && allocator->states[i].next_use != NEVER &&
            !is_in_register(allocator, i) &&
            (best == NO_VALUE || values[i].uses > values[best].uses))
            best = i;
    return best;
}

static void enter_loop(Allocator *allocator, const NextUses *next) {
    int registers = allocator->target->registers;
    for (int reg = 0; reg < registers; reg++) vacate(allocator, reg);
    allocator->pinned = 0;
    for (int spare = registers - peak_demand(allocator, next); spare > 0; spare--) {
        int value = most_used_constant(allocator);
        if (value == NO_VALUE) break;
        allocator->reserved |= 1U << in_register(allocator, value);
    }
}

int dataflow_compile(const Dataflow *flow, Code *code) {
    const Target *target = flow->target;
    Allocator allocator = {flow, target, code, ARENA_ARRAY(flow->arena, State, flow->values.count)};
    for (int i = 0; i < flow->values.count; i++)
        allocator.states[i] = (State){NO_REGISTER, NEVER, flow->values.items[i].place};
    memset(allocator.holders, NO_VALUE, sizeof allocator.holders);
    const NextUses *next = find_next_uses(flow, allocator.states);

    target->begin(code);
    for (int i = 0; i < flow->loop_start; i++)
        compile_value(&allocator, flow->order.items[i], &next[i]);
    enter_loop(&allocator, next);
    int loop_start = code->bytes.count;
    for (int i = flow->loop_start; i < flow->order.count; i++)
        compile_value(&allocator, flow->order.items[i], &next[i]);
    target->end(code, loop_start, target->unroll * target_vector_size(target));
    return (allocator.spill_count + spills_per_slot(&allocator) - 1) / spills_per_slot(&allocator);
}
