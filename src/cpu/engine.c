// Picks the engine at run time, so that one program is fast on every processor.
#include "cpu/engine.h"

#include "cpu/jit/assembly.h"

extern const Engine engine_portable, engine_avx2, engine_avx512, engine_neon;

const Engine *engine_at(int index) {
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi");
    bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
    if (has_avx512 && index-- == 0) return &engine_avx512;
    if (has_avx2 && index-- == 0) return &engine_avx2;
#elif defined(__AARCH64EL__)
    if (index-- == 0) return &engine_neon;
#endif
    return index == 0 ? &engine_portable : NULL;
}

static const Engine *engine_named(const char *wanted) {
    for (int i = 0; wanted && engine_at(i); i++)
        if (strcmp(engine_at(i)->name, wanted) == 0) return engine_at(i);
    return engine_at(0);
}

Cpu cpu_open(CpuOptions options) {
    return (Cpu){pool_new(options.threads), engine_named(options.engine), options.is_exhaustive};
}

void cpu_close(Cpu *cpu) {
    pool_free(cpu->pool);
}

const char *cpu_instruction_set(const Cpu *cpu) {
    return cpu->engine->name;
}

Assembly *engine_assembly(const Engine *engine, Arena *arena) {
    return engine->target ? assembly_new(arena, engine->target) : NULL;
}
