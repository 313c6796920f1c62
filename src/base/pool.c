// Workers sleep on a condition variable between rounds, and within a round take the next job from
// an atomic counter, which balances jobs of uneven cost. A round is over when its jobs are, so a
// short one never waits for a worker that is still waking.
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arena.h"

typedef struct {
    Pool *pool;
    pthread_t thread;
    int index;
} Worker;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    PoolJob *job;
    void *context;
    atomic_int next;
    int count, busy, size;
    bool closing;
    Worker workers[];
};

static void take_jobs(Pool *pool, int worker) {
    for (int job; (job = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->job(pool->context, job, worker);
}

static void *work(void *argument) {
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->next >= pool->count) {
            pthread_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        take_jobs(pool, worker->index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0) pthread_cond_signal(&pool->idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Pool *pool_new(int size) {
    if (size <= 0) size = usable_cores();
    Pool *pool = memory_resize(NULL, sizeof(Pool) + (size_t)size * sizeof(Worker));
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .wake = PTHREAD_COND_INITIALIZER,
                   .idle = PTHREAD_COND_INITIALIZER};
    for (pool->size = 1; pool->size < size; pool->size++) {
        Worker *worker = &pool->workers[pool->size];
        *worker = (Worker){.pool = pool, .index = pool->size};
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) break;
    }
    return pool;
}

void pool_free(Pool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 1; i < pool->size; i++) pthread_join(pool->workers[i].thread, NULL);
    free(pool);
}

int pool_size(const Pool *pool) {
    return pool->size;
}

void pool_run(Pool *pool, int count, PoolJob *job, void *context) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    if (count > 1) pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);

    take_jobs(pool, 0);

    pthread_mutex_lock(&pool->lock);
    while (pool->busy > 0) pthread_cond_wait(&pool->idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
