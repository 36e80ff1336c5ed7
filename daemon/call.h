/*
 * One request on one connection, and its trips to a worker.
 *
 * A call belongs to its event thread, except that its api_request belongs to the worker while a
 * job runs. A connection is suspended only while a job runs, and the job's end resumes it.
 */
#ifndef DAEMON_CALL_H
#define DAEMON_CALL_H

#include "api/api.h"
#include "daemon/hangups.h"
#include "daemon/workers.h"

#include <microhttpd.h>
#include <pthread.h>
#include <time.h>

typedef struct call call;
typedef void call_work(call *self);

struct call {
    job job;
    workers *workers;
    struct MHD_Connection *connection;
    api_request *request;

    bool has_begun, is_preflight;
    const char *allowed_origin; /* another origin that may read the reply, or NULL */
    int64_t unread;             /* bytes of the body still to come, or -1 if unknown */
    time_t discard_until;       /* set once a refusal has gone out ahead of the body */
    hangup_watch watch;

    bool is_streaming;
    api_bytes sending, next;

    pthread_mutex_t mutex; /* guards the rest */
    call_work *work;       /* NULL unless a job is queued or running */
    bool is_suspended, is_closed;
};

call *call_new(api *service, workers *pool, struct MHD_Connection *connection, const char *target);

/* Frees the call, now or when its job ends. */
void call_close(call *self);

int call_socket(const call *self);

/* Starts a job. Returns false if the daemon is stopping. */
bool call_start(call *self, call_work *work);

/* Returns true if no job is running. Otherwise suspends the connection until it ends. */
bool call_is_idle_else_suspend(call *self);

#endif
