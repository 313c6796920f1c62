// A pool of threads that share out numbered jobs. The calling thread works too.
#pragma once

typedef struct Pool Pool;

// `worker` is below `pool_size`, and no two jobs run with the same one at once.
typedef void PoolJob(void *context, int job, int worker);

// A size of 0 takes as many cores as the process may use.
Pool *pool_new(int size);
void pool_free(Pool *pool);
int pool_size(const Pool *pool);

// Runs jobs 0 to `count` - 1 and returns when all are done. One caller at a time. With a
// NULL pool, the caller does them all.
void pool_run(Pool *pool, int count, PoolJob *job, void *context);
