// The processor as one command uses it: its threads and its vector instructions.
#pragma once

#include <stdbool.h>

#include "base/pool.h"

typedef struct Engine Engine;

typedef struct {
    int threads;        // At most so many, or one for each core if 0.
    const char *engine; // The name of a narrower engine than the processor's widest, or NULL.
    // For tests: no BVH, boxes or pruning, to show that skipping work never changes a picture.
    bool is_exhaustive;
} CpuOptions;

typedef struct {
    Pool *pool;
    const Engine *engine;
    bool is_exhaustive;
} Cpu;

Cpu cpu_open(CpuOptions options);
void cpu_close(Cpu *cpu);

// "avx512", "avx2", "neon" or "portable".
const char *cpu_instruction_set(const Cpu *cpu);

// The engines that this processor can run, widest first, and then NULL.
const Engine *engine_at(int index);
