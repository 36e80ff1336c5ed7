#include "daemon/workers.h"

#include "lib/store/memory.h"
#include "lib/store/scope.h"

#include <stdlib.h>
#include <string.h>

struct workers {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    STAILQ_HEAD(, job) queue;
    bool stopping;
    int count;
    pthread_t threads[];
};

static job *next_job(workers *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    while (STAILQ_EMPTY(&self->queue) && !self->stopping)
        pthread_cond_wait(&self->changed, &self->mutex);
    job *task = STAILQ_FIRST(&self->queue);
    if (task)
        STAILQ_REMOVE_HEAD(&self->queue, queue);
    return task;
}

static void *work(void *self)
{
    for (job *task; (task = next_job(self));)
        task->run(task);
    return NULL;
}

workers *workers_new(tl_context *cx, int count)
{
    workers *self = store_calloc(cx, 1, sizeof *self + (size_t)count * sizeof(pthread_t));
    if (!self)
        return NULL;
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    STAILQ_INIT(&self->queue);
    for (; self->count < count; self->count++) {
        int error = pthread_create(&self->threads[self->count], NULL, work, self);
        if (error) {
            tl_set_error(cx, TL_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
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
    STAILQ_INSERT_TAIL(&self->queue, task, queue);
    pthread_cond_signal(&self->changed);
    return true;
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
