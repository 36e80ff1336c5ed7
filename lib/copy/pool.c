/*
 * One lock guards the queue and every job's counters. It is never held while a task runs, and
 * tasks are long enough that it is not contended.
 */
#include "lib/copy/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* It lives on its caller's stack, and is queued while some of its tasks have not started. */
struct job {
    pool_task *task;
    const void *argument;
    int64_t count, started, finished;
    pthread_cond_t is_finished;
    TAILQ_ENTRY(job) link;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    TAILQ_HEAD(, job) queue;
    bool is_stopping;
    int helper_count;
    pthread_t helpers[];
};

/* Called with the lock held. The job goes to the back, so that jobs share the helpers evenly. */
static void run_next_task(struct pool *pool, struct job *job)
{
    int64_t index = job->started++;
    TAILQ_REMOVE(&pool->queue, job, link);
    if (job->started < job->count)
        TAILQ_INSERT_TAIL(&pool->queue, job, link);

    pthread_mutex_unlock(&pool->lock);
    job->task(job->argument, index, job->count);
    pthread_mutex_lock(&pool->lock);

    if (++job->finished == job->count)
        pthread_cond_signal(&job->is_finished);
}

static void *help(void *argument)
{
    struct pool *pool = argument;
    pthread_setname_np(pthread_self(), "copy");
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (TAILQ_EMPTY(&pool->queue))
            pthread_cond_wait(&pool->has_work, &pool->lock);
        else
            run_next_task(pool, TAILQ_FIRST(&pool->queue));
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Helpers block every signal, which belongs to the program's own threads. Returns an errno. */
static int start_helpers(struct pool *pool, int helpers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = 0;
    while (pool->helper_count < helpers &&
           !(error = pthread_create(&pool->helpers[pool->helper_count], NULL, help, pool)))
        pool->helper_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct pool *pool_new(tl_context *cx, int helpers)
{
    struct pool *pool = calloc(1, sizeof *pool + (size_t)helpers * sizeof(pthread_t));
    if (!pool) {
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for %d copy threads", helpers);
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    TAILQ_INIT(&pool->queue);
    int error = start_helpers(pool, helpers);
    if (!error)
        return pool;
    tl_set_error(cx, TL_OUT_OF_MEMORY, "cannot start %d copy threads: %s", helpers,
                 strerror(error));
    pool_free(pool);
    return NULL;
}

void pool_free(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_run(struct pool *pool, pool_task *task, const void *argument, int64_t count)
{
    struct job job = {task, argument, count, .is_finished = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&pool->queue, &job, link);
    for (int i = 0; i < pool->helper_count && i < count - 1; i++)
        pthread_cond_signal(&pool->has_work);
    while (job.started < count)
        run_next_task(pool, &job);
    while (job.finished < count)
        pthread_cond_wait(&job.is_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&job.is_finished);
}
