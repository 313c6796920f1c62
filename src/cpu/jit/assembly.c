// Gathers the machine code of basic blocks, each a loop over the vectors of a batch, and makes it
// executable.
#include "cpu/jit/assembly.h"

#include <sys/mman.h>

#include "cpu/jit/dataflow.h"

enum { ENTRY_ALIGNMENT = 32 };

typedef struct {
    Tape *tape, *compiled;
} Promise;

typedef struct {
    void *memory;
    size_t size;
} Mapping;

struct Assembly {
    Code code;
    Arena *scratch;
    LIST(Promise) promises;
    LIST(Mapping) mappings; // One for each sealing.
};

Assembly *assembly_new(Arena *arena, const Target *target) {
    Assembly *assembly = ARENA_NEW(arena, Assembly);
    assembly->code = (Code){target, arena};
    assembly->scratch = arena_child(arena);
    return assembly;
}

void assembly_free(Assembly *assembly) {
    if (!assembly) return;
    LIST_EACH (mapping, &assembly->mappings) munmap(mapping->memory, mapping->size);
}

int assembly_constant_copies(const Assembly *assembly) {
    return assembly->code.target->constant_copies;
}

bool assembly_has_code(const Step *step) {
    int code = step->code;
    if (step->is_joint) return false;
    return op_is_primitive((Op)code) || (code >= CODE_COPY && code != CODE_NATIVE);
}

size_t assembly_add(Assembly *assembly, const Step *steps, int count, int *slot_count) {
    Code *code = &assembly->code;
    while (code->bytes.count % ENTRY_ALIGNMENT) code_append(code, (uint8_t[]){0}, 1);
    size_t entry = (size_t)code->bytes.count;
    ArenaMark mark = arena_mark(assembly->scratch);
    Dataflow flow = dataflow_of(assembly->scratch, code->target, steps, count, *slot_count);
    dataflow_schedule(&flow);
    int needed = dataflow_compile(&flow, code);
    if (needed > *slot_count) *slot_count = needed;
    arena_rewind(assembly->scratch, mark);
    return entry;
}

void assembly_promise(Assembly *assembly, Tape *tape, Tape *compiled) {
    LIST_PUSH(assembly->code.arena, &assembly->promises, (Promise){tape, compiled});
}

static void keep_promise(char *memory, Promise promise) {
    for (const Tape *compiled = promise.compiled; compiled; compiled = compiled->in_pieces)
        for (int i = 0; i < compiled->length; i++) {
            if (compiled->steps[i].code != CODE_NATIVE) continue;
            BasicBlock *block = compiled->attachments[compiled->steps[i].index].block;
            block->native = (Native *)(memory + block->offset);
        }
    promise.tape->compiled = promise.compiled;
}

// NULL where the system forbids it.
static char *executable_copy(Assembly *assembly) {
    size_t size = (size_t)assembly->code.bytes.count;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    LIST_PUSH(assembly->code.arena, &assembly->mappings, (Mapping){memory, size});
    memcpy(memory, assembly->code.bytes.items, size);
    // ARM fetches instructions through a cache that knows nothing of what was just written.
    __builtin___clear_cache(memory, memory + size);
    return mprotect(memory, size, PROT_READ | PROT_EXEC) == 0 ? memory : NULL;
}

void assembly_seal(Assembly *assembly) {
    if (!assembly || assembly->promises.count == 0) return;
    char *memory = executable_copy(assembly);
    for (int i = 0; memory && i < assembly->promises.count; i++)
        keep_promise(memory, assembly->promises.items[i]);
    assembly->code.bytes.count = assembly->promises.count = 0;
}
