// Runs a stage's jobs on the pool, and tells the caller how far the whole work has come.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "base/pool.h"

// A stage covers the shares from `from` to `to`. A zeroed one reports nothing.
typedef struct {
    void (*report)(void *context, double share);
    void *context;
    double from, to;
    const atomic_bool *cancel; // Once it is set, jobs are left out. May be NULL.
} Progress;

static inline bool progress_is_cancelled(Progress progress) {
    return progress.cancel && *progress.cancel;
}

// The piece of a stage between two of its own shares.
Progress progress_part(Progress whole, double from, double to);

void progress_run(Progress progress, Pool *pool, int count, PoolJob *job, void *context);
