/*
 * One request on one connection, and its trips to a worker.
 *
 * A call belongs to its event thread, except that its api_request belongs to the worker while a
 * job runs. A connection is suspended only while a job runs, and the job's end resumes it.
 */
#ifndef DAEMON_CALL_H
#define DAEMON_CALL_H

#include "daemon/site.h"

#include <microhttpd.h>
#include <pthread.h>
#include <time.h>

/* What a call may hold without charging for it. Its connection pays for that. */
enum { CALL_SIZE = 32 << 10 };

typedef struct call call;

/* Returns false to be run again when the workers are woken. */
typedef bool call_work(call *self);

struct call {
    job job;
    site *site;
    struct MHD_Connection *connection;
    int alarm; /* an eventfd that wakes the event thread */
    api_request *request;

    const char *method; /* NULL until the headers are in */
    bool is_preflight;
    bool is_surplus;            /* there was no room for it, or for its connection */
    const char *allowed_origin; /* another origin that may read the reply, or NULL */
    int64_t unread;             /* bytes of the body still to come, or -1 if unknown */
    time_t discard_until;       /* set once a refusal has gone out ahead of the body */
    size_t charged;

    int64_t started_at;
    uint64_t received, sent; /* bytes of the two bodies */
    int status;              /* 0 until the reply is on its way */
    bool is_streaming;
    api_bytes sending, next;

    atomic_bool is_abandoned; /* no reply can reach its client any more */
    pthread_mutex_t mutex;    /* guards the rest */
    call_work *work;          /* NULL unless a job is queued or running */
    bool is_suspended, is_closed;
};

call *call_new(site *at, struct MHD_Connection *connection, int alarm, const char *target);

/* Frees the call, now or when its job ends. */
void call_close(call *self);

/* Charges memory to the budget for as long as the call lasts, if there is room. */
bool call_charge(call *self, size_t bytes);

/* Has its job dropped, unless that has begun. */
void call_abandon(call *self);

int call_socket(const call *self);

/* Starts a job. Returns false if the daemon is stopping. */
bool call_start(call *self, call_work *work);

/* Returns true if no job is running. Otherwise suspends the connection until it ends. */
bool call_is_idle_else_suspend(call *self);

/* Whether it is the client that waits for the daemon. */
bool call_is_suspended(call *self);

#endif
