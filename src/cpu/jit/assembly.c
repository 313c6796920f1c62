// Compiles a basic block of steps to one loop over the vectors of a batch. Values stay in
// registers, and reach their slots only if they are read beyond the basic block. When registers run
// out, the value that is needed last is put aside in the spare vector at the end of its slot.
#include "cpu/jit/assembly.h"

#include <limits.h>
#include <sys/mman.h>

#include "cpu/jit/x86.h"

enum { NEVER = INT_MAX, MAX_REGISTERS = 32 };

typedef struct {
    Tape *tape, *compiled;
} Promise;

struct Assembly {
    X86 x86;
    Arena *scratch;
    LIST(Promise) promises;
    void *memory;
};

typedef struct {
    int reg;      // Or -1.
    int next_use; // A step's position, or NEVER.
    enum { HOME_LANES, HOME_SPILL, HOME_NONE } home;
} Value;

// When the arguments of a step are needed again, and when its result first is.
typedef struct {
    int args[3], out;
} NextUses;

typedef struct {
    X86 *x86;
    Value *values;              // By slot.
    int holders[MAX_REGISTERS]; // The slot in each register, or -1.
    uint32_t pinned;            // Registers that the present step reads.
} Allocator;

Assembly *assembly_new(Arena *arena, int lanes) {
    Assembly *assembly = ARENA_NEW(arena, Assembly);
    assembly->x86 = (X86){.arena = arena, .lanes = lanes};
    assembly->scratch = arena_child(arena);
    return assembly;
}

void assembly_free(Assembly *assembly) {
    if (assembly && assembly->memory) munmap(assembly->memory, (size_t)assembly->x86.bytes.count);
}

int assembly_constant_copies(const Assembly *assembly) {
    return x86_constant_copies(&assembly->x86);
}

bool assembly_has_code(const Step *step) {
    int code = step->code;
    if (step->is_joint || code == OP_ASIN) return false;
    return op_is_primitive((Op)code) || (code >= CODE_COPY && code != CODE_NATIVE);
}

static Place slot_place(int slot, bool is_spill) {
    int offset = slot * (int)sizeof(Slot);
    return is_spill ? (Place){PLACE_SPILL, offset + BATCH_SIZE * (int)sizeof(float)}
                    : (Place){PLACE_LANES, offset};
}

static Place place_of(const Allocator *allocator, Ref ref) {
    int index = (int)ref.index;
    if (ref.kind == REF_CONSTANT)
        return (Place){PLACE_CONSTANT,
                       index * x86_constant_copies(allocator->x86) * (int)sizeof(float)};
    if (ref.kind == REF_OPERAND) return (Place){PLACE_OPERAND, index * (int)sizeof(float)};
    const Value *value = &allocator->values[index];
    return value->reg >= 0 ? x86_register(value->reg)
                           : slot_place(index, value->home == HOME_SPILL);
}

static void vacate(Allocator *allocator, int reg) {
    int slot = allocator->holders[reg];
    if (slot < 0) return;
    Value *value = &allocator->values[slot];
    if (value->home == HOME_NONE && value->next_use != NEVER) {
        x86_store(allocator->x86, slot_place(slot, true), reg);
        value->home = HOME_SPILL;
    }
    value->reg = allocator->holders[reg] = -1;
}

static int next_use_of(const Allocator *allocator, int reg) {
    int slot = allocator->holders[reg];
    return slot < 0 ? NEVER : allocator->values[slot].next_use;
}

static int take_register(Allocator *allocator) {
    int best = 0, latest = -1;
    for (int reg = 0; reg < x86_register_count(allocator->x86) && latest != NEVER; reg++)
        if (!(allocator->pinned >> reg & 1) && next_use_of(allocator, reg) > latest) {
            best = reg;
            latest = next_use_of(allocator, reg);
        }
    vacate(allocator, best);
    allocator->pinned |= 1U << best;
    return best;
}

static int in_register(Allocator *allocator, Ref ref) {
    Place place = place_of(allocator, ref);
    if (place.kind == PLACE_REGISTER) return place.offset;
    int reg = take_register(allocator);
    x86_load(allocator->x86, reg, place);
    if (ref.kind == REF_SLOT) {
        allocator->holders[reg] = (int)ref.index;
        allocator->values[ref.index].reg = reg;
    }
    return reg;
}

static Place readable(Allocator *allocator, Ref ref) {
    Place place = place_of(allocator, ref);
    return x86_can_read(allocator->x86, place) ? place : x86_register(in_register(allocator, ref));
}

static bool is_spent(const Allocator *allocator, int reg) {
    return next_use_of(allocator, reg) == NEVER;
}

// A register that starts as a copy of `reg` and may be overwritten.
static int overwritable(Allocator *allocator, int reg) {
    int out = is_spent(allocator, reg) ? reg : take_register(allocator);
    x86_load(allocator->x86, out, x86_register(reg));
    return out;
}

static bool is_in_register(const Allocator *allocator, Ref ref) {
    return place_of(allocator, ref).kind == PLACE_REGISTER;
}

static int compile_fused(Allocator *allocator, const Step *step) {
    bool swap = !is_in_register(allocator, step->args[0]);
    int a = in_register(allocator, step->args[swap]), c = in_register(allocator, step->args[2]);
    Place b = readable(allocator, step->args[!swap]);
    bool out_is_added = is_spent(allocator, c) || !is_spent(allocator, a);
    int out = overwritable(allocator, out_is_added ? c : a);
    x86_fused(allocator->x86, step->code, out_is_added, out, out_is_added ? a : c, b);
    return out;
}

static int compile_select(Allocator *allocator, const Step *step) {
    int mask = in_register(allocator, step->args[0]), no = in_register(allocator, step->args[2]);
    Place yes = readable(allocator, step->args[1]);
    int out = is_spent(allocator, mask) ? mask : take_register(allocator);
    x86_select(allocator->x86, out, mask, yes, no);
    return out;
}

static int compile_arithmetic(Allocator *allocator, const Step *step) {
    int code = step->code, a = 0;
    Place b = {0};
    if (code_is_shift(code)) {
        a = in_register(allocator, step->args[0]);
    } else if (step->args[1].kind == REF_NONE) {
        b = readable(allocator, step->args[0]);
    } else {
        bool swap = (code == OP_ADD || code == OP_MUL) && !is_in_register(allocator, step->args[0]);
        a = in_register(allocator, step->args[swap]);
        b = readable(allocator, step->args[!swap]);
    }
    // The arguments are read before the result is written, so any of their registers will do.
    allocator->pinned = 0;
    int out = take_register(allocator);
    x86_arithmetic(allocator->x86, step, out, a, b);
    return out;
}

static int compile_operation(Allocator *allocator, const Step *step) {
    switch (step->code) {
    case CODE_COPY: return overwritable(allocator, in_register(allocator, step->args[0]));
    case OP_SELECT: return compile_select(allocator, step);
    case CODE_MUL_ADD:
    case CODE_MUL_SUB:
    case CODE_NEG_MUL_ADD: return compile_fused(allocator, step);
    default: return compile_arithmetic(allocator, step);
    }
}

static void compile_step(Allocator *allocator, const Step *step, const NextUses *next) {
    allocator->pinned = 0;
    for (int k = 0; k < 3; k++) {
        if (step->args[k].kind != REF_SLOT) continue;
        Value *value = &allocator->values[step->args[k].index];
        value->next_use = next->args[k];
        if (value->reg >= 0) allocator->pinned |= 1U << value->reg;
    }
    int out = compile_operation(allocator, step);
    Value *value = &allocator->values[step->out];
    value->next_use = NEVER;
    if (value->reg >= 0) vacate(allocator, value->reg);
    vacate(allocator, out);
    *value = (Value){out, next->out, step->escapes ? HOME_LANES : HOME_NONE};
    allocator->holders[out] = step->out;
    if (step->escapes) x86_store(allocator->x86, slot_place(step->out, false), out);
}

static NextUses *find_next_uses(Arena *arena, const Step *steps, int count, Value *values) {
    NextUses *next = ARENA_ARRAY(arena, NextUses, count);
    for (int i = count - 1; i >= 0; i--) {
        const Ref *args = steps[i].args;
        next[i].out = values[steps[i].out].next_use;
        values[steps[i].out].next_use = NEVER;
        for (int k = 0; k < 3; k++)
            if (args[k].kind == REF_SLOT) next[i].args[k] = values[args[k].index].next_use;
        for (int k = 0; k < 3; k++)
            if (args[k].kind == REF_SLOT) values[args[k].index].next_use = i;
    }
    return next;
}

size_t assembly_add(Assembly *assembly, const Step *steps, int count, int slot_count) {
    Arena *scratch = assembly->scratch;
    ArenaMark mark = arena_mark(scratch);
    Allocator allocator = {&assembly->x86, ARENA_ARRAY(scratch, Value, slot_count)};
    for (int i = 0; i < slot_count; i++) allocator.values[i] = (Value){-1, NEVER, HOME_LANES};
    memset(allocator.holders, -1, sizeof allocator.holders);
    const NextUses *next = find_next_uses(scratch, steps, count, allocator.values);

    size_t entry = x86_begin(&assembly->x86);
    int loop_start = assembly->x86.bytes.count;
    for (int i = 0; i < count; i++) compile_step(&allocator, &steps[i], &next[i]);
    x86_end(&assembly->x86, loop_start);
    arena_rewind(scratch, mark);
    return entry;
}

void assembly_promise(Assembly *assembly, Tape *tape, Tape *compiled) {
    LIST_PUSH(assembly->x86.arena, &assembly->promises, (Promise){tape, compiled});
}

static void keep_promise(const Assembly *assembly, Promise promise) {
    for (const Tape *compiled = promise.compiled; compiled; compiled = compiled->in_pieces)
        for (int i = 0; i < compiled->length; i++) {
            if (compiled->steps[i].code != CODE_NATIVE) continue;
            BasicBlock *block = compiled->attachments[compiled->steps[i].index].block;
            block->native = (Native *)((char *)assembly->memory + block->offset);
        }
    promise.tape->compiled = promise.compiled;
}

void assembly_seal(Assembly *assembly) {
    if (!assembly || assembly->promises.count == 0) return;
    size_t size = (size_t)assembly->x86.bytes.count;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return;
    assembly->memory = memcpy(memory, assembly->x86.bytes.items, size);
    if (mprotect(memory, size, PROT_READ | PROT_EXEC) != 0) return;
    LIST_EACH (promise, &assembly->promises) keep_promise(assembly, *promise);
}
