/* Threads for the work that is too long for an event thread. */
#ifndef DAEMON_WORKERS_H
#define DAEMON_WORKERS_H

#include <tensorlayout.h>

#include <sys/queue.h>

typedef struct workers workers;

/* Embed it in what it works on. A job that returns false is parked, and runs again when woken. */
typedef struct job {
    STAILQ_ENTRY(job) queue;
    bool (*run)(struct job *job);
} job;

workers *workers_new(tl_context *cx, int count);

/* Returns false once the workers are stopping. */
bool workers_submit(workers *self, job *task);

/* The jobs that wait for a worker, or to be woken. */
size_t workers_backlog(workers *self);

/* Runs the parked jobs again, and those that are about to park. */
void workers_wake(workers *self);

/* Returns when every job that was accepted is done. */
void workers_stop(workers *self);
void workers_free(workers *self);

#endif
