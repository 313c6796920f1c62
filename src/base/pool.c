// Workers wait for a round, and within it take the next job from an atomic counter, which balances
// jobs of uneven cost. A round is over when its jobs are, so a short one never waits for a worker
// that is still waking.
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/system/quota.h"

// Waking a thread can take as long as this, and may put it on the core that woke it.
#define SPIN_SECONDS 5e-4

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
    atomic_int next, count, busy;
    atomic_bool closing;
    int size;
    cpu_set_t cores;
    Worker workers[];
};

static void take_jobs(Pool *pool, int worker) {
    for (int job; (job = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->job(pool->context, job, worker);
}

static bool has_work(const Pool *pool) {
    return pool->closing || pool->next < pool->count;
}

static bool is_idle(const Pool *pool) {
    return pool->busy == 0;
}

// Returns with the lock held. Rounds often follow each other closely, so it spins before sleeping.
static void wait_for(Pool *pool, bool (*is_ready)(const Pool *), pthread_cond_t *signal) {
    for (double end = clock_seconds() + SPIN_SECONDS; !is_ready(pool) && clock_seconds() < end;)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
    while (!is_ready(pool)) pthread_cond_wait(signal, &pool->lock);
}

static void *work(void *argument) {
    const Worker *worker = argument;
    Pool *pool = worker->pool;
    sched_setaffinity(0, sizeof pool->cores, &pool->cores);
    for (wait_for(pool, has_work, &pool->wake); !pool->closing;
         wait_for(pool, has_work, &pool->wake)) {
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        take_jobs(pool, worker->index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0) pthread_cond_signal(&pool->idle);
        pthread_mutex_unlock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

// Left to itself, the system may start a worker on its parent's core, and take longer than a frame
// to move it. A worker lifts this restriction as soon as it runs.
static void start_elsewhere(pthread_attr_t *attributes, cpu_set_t cores) {
    CPU_CLR(sched_getcpu(), &cores);
    if (CPU_COUNT(&cores) > 0) pthread_attr_setaffinity_np(attributes, sizeof cores, &cores);
}

Pool *pool_new(int size) {
    cpu_set_t cores = {0};
    sched_getaffinity(0, sizeof cores, &cores);
    if (size <= 0) size = quota_cores();
    Pool *pool = memory_resize(NULL, sizeof(Pool) + (size_t)size * sizeof(Worker));
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .wake = PTHREAD_COND_INITIALIZER,
                   .idle = PTHREAD_COND_INITIALIZER,
                   .cores = cores};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    start_elsewhere(&attributes, cores);
    for (pool->size = 1; pool->size < size; pool->size++) {
        Worker *worker = &pool->workers[pool->size];
        *worker = (Worker){.pool = pool, .index = pool->size};
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0) break;
    }
    pthread_attr_destroy(&attributes);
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
    if (!pool) {
        for (int i = 0; i < count; i++) job(context, i, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->count = count;
    pool->next = 0;
    if (count > 1) pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);

    take_jobs(pool, 0);

    wait_for(pool, is_idle, &pool->idle);
    pthread_mutex_unlock(&pool->lock);
}
