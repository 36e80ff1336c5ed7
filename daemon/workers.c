#include "daemon/workers.h"

#include "lib/store/memory.h"
#include "lib/store/scope.h"
#include "lib/store/thread.h"

#include <stdlib.h>

struct workers {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    STAILQ_HEAD(, job) ready, parked;
    size_t backlog;
    uint64_t wakes;
    bool stopping;
    int count;
    pthread_t threads[];
};

static job *next_job(workers *self, uint64_t *wakes)
{
    LOCK_FOR_SCOPE(&self->mutex);
    while (STAILQ_EMPTY(&self->ready) && !(self->stopping && self->backlog == 0))
        pthread_cond_wait(&self->changed, &self->mutex);
    job *task = STAILQ_FIRST(&self->ready);
    if (task) {
        STAILQ_REMOVE_HEAD(&self->ready, queue);
        self->backlog--;
    } else {
        pthread_cond_broadcast(&self->changed); /* the others may have slept on a parked job */
    }
    *wakes = self->wakes;
    return task;
}

static void park(workers *self, job *task, uint64_t wakes_before)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (self->wakes == wakes_before)
        STAILQ_INSERT_TAIL(&self->parked, task, queue);
    else
        STAILQ_INSERT_TAIL(&self->ready, task, queue);
    self->backlog++;
}

static void *work(void *self)
{
    uint64_t wakes;
    for (job *task; (task = next_job(self, &wakes));)
        if (!task->run(task))
            park(self, task, wakes);
    return NULL;
}

workers *workers_new(tl_context *cx, int count)
{
    workers *self = store_calloc(cx, 1, sizeof *self + (size_t)count * sizeof(pthread_t));
    if (!self)
        return NULL;
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    STAILQ_INIT(&self->ready);
    STAILQ_INIT(&self->parked);
    for (; self->count < count; self->count++) {
        if (!store_thread_start(cx, &self->threads[self->count], "worker", work, self)) {
            workers_free(self);
            return NULL;
        }
    }
    return self;
}

bool workers_submit(workers *self, job *task)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (self->stopping)
        return false;
    STAILQ_INSERT_TAIL(&self->ready, task, queue);
    self->backlog++;
    pthread_cond_signal(&self->changed);
    return true;
}

size_t workers_backlog(workers *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->backlog;
}

void workers_wake(workers *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->wakes++;
    if (!STAILQ_EMPTY(&self->parked))
        pthread_cond_broadcast(&self->changed);
    STAILQ_CONCAT(&self->ready, &self->parked);
}

void workers_stop(workers *self)
{
    pthread_mutex_lock(&self->mutex);
    self->stopping = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    for (; self->count > 0; self->count--)
        pthread_join(self->threads[self->count - 1], NULL);
}

void workers_free(workers *self)
{
    if (self)
        workers_stop(self);
    free(self);
}
