// Jobs are taken in order, so the number of a job tells how many are done. Only the calling thread
// reports, between its own jobs.
#include "mesh/progress.h"

#include <pthread.h>

typedef struct {
    Progress progress;
    pthread_t caller;
    PoolJob *job;
    void *context;
    int count;
} Stage;

static double share_at(Progress progress, double share) {
    return progress.from + (progress.to - progress.from) * share;
}

Progress progress_part(Progress whole, double from, double to) {
    return (Progress){whole.report, whole.context, share_at(whole, from), share_at(whole, to),
                      whole.cancel};
}

static void run_job(void *context, int job, int worker) {
    const Stage *stage = context;
    Progress progress = stage->progress;
    if (progress.report && pthread_equal(pthread_self(), stage->caller))
        progress.report(progress.context, share_at(progress, (double)job / stage->count));
    if (!progress_is_cancelled(progress)) stage->job(stage->context, job, worker);
}

void progress_run(Progress progress, Pool *pool, int count, PoolJob *job, void *context) {
    pool_run(pool, count, run_job, &(Stage){progress, pthread_self(), job, context, count});
}
