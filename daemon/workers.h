/* Threads for the work that is too long for an event thread. */
#ifndef DAEMON_WORKERS_H
#define DAEMON_WORKERS_H

#include <tensorlayout.h>

#include <sys/queue.h>

typedef struct workers workers;

/* Embed it in what it works on. */
typedef struct job {
    STAILQ_ENTRY(job) queue;
    void (*run)(struct job *job);
} job;

workers *workers_new(tl_context *cx, int count);

/* Returns false once the workers are stopping. */
bool workers_submit(workers *self, job *task);

/* Returns when every job that was accepted has run. */
void workers_stop(workers *self);
void workers_free(workers *self);

#endif
