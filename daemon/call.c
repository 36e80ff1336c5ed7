#include "daemon/call.h"

#include "lib/store/clock.h"
#include "lib/store/scope.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum { LONGEST_FREE_TARGET = 2 << 10 };

static void destroy(call *self)
{
    if (self->request)
        api_close(self->request);
    if (self->charged)
        api_release(self->site->service, self->charged);
    free(self);
}

/* Returns whether the call was closed in the meantime. */
static bool end_job(call *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->work = NULL;
    if (self->is_suspended) {
        MHD_resume_connection(self->connection);
        /* MHD_run can swallow libmicrohttpd's own signal without acting on it. */
        eventfd_write(self->alarm, 1);
    }
    self->is_suspended = false;
    return self->is_closed;
}

static bool run_job(job *task)
{
    call *self = (call *)task;
    if (!self->work(self))
        return false;
    if (end_job(self))
        destroy(self);
    return true;
}

call *call_new(site *at, struct MHD_Connection *connection, int alarm, const char *target)
{
    call *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (call){.job.run = run_job,
                   .site = at,
                   .connection = connection,
                   .alarm = alarm,
                   .started_at = store_now(),
                   .mutex = PTHREAD_MUTEX_INITIALIZER};
    /* The request keeps the target as it was sent, and decoded. */
    size_t length = strlen(target);
    self->is_surplus = length > LONGEST_FREE_TARGET && !call_charge(self, 2 * length);
    self->request = api_open(at->service, self->is_surplus ? "" : target);
    if (self->request)
        return self;
    destroy(self);
    return NULL;
}

/* Returns whether a job is left to free the call. */
static bool mark_closed(call *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->is_closed = true;
    return self->work != NULL;
}

void call_close(call *self)
{
    if (!mark_closed(self))
        destroy(self);
}

bool call_charge(call *self, size_t bytes)
{
    bool has_room = api_reserve(self->site->service, bytes);
    self->charged += has_room ? bytes : 0;
    return has_room;
}

void call_abandon(call *self)
{
    if (!atomic_exchange(&self->is_abandoned, true) && call_is_suspended(self))
        workers_wake(self->site->workers);
}

int call_socket(const call *self)
{
    return MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

bool call_start(call *self, call_work *work)
{
    self->work = work;
    if (workers_submit(self->site->workers, &self->job))
        return true;
    self->work = NULL;
    return false;
}

bool call_is_idle_else_suspend(call *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (!self->work)
        return true;
    MHD_suspend_connection(self->connection);
    self->is_suspended = true;
    return false;
}

bool call_is_suspended(call *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->is_suspended;
}
