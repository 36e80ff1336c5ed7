#include "daemon/server.h"

#include "daemon/loop.h"
#include "daemon/machine.h"
#include "lib/store/clock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { MOST_EVENT_THREADS = 16, ACCEPTS_AT_ONCE = 256, LATE_SECONDS = 2 };

struct server {
    site *site;
    int count, next;
    loop *loops[MOST_EVENT_THREADS];
};

static void raise_file_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static void stop_threads(server *self)
{
    atomic_store(&self->site->is_stopping, true);
    for (int i = 0; i < self->count; i++)
        loop_drain(self->loops[i]);
    for (int i = 0; i < self->count; i++)
        loop_join(self->loops[i]);
    workers_stop(self->site->workers);
    for (int i = 0; i < self->count; i++)
        loop_free(self->loops[i]);
    free(self);
}

server *server_start(tl_context *cx, site *at)
{
    server *self = store_calloc(cx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->site = at;
    raise_file_limit();
    int cpus = machine_cpus(), wanted = MIN(cpus, MOST_EVENT_THREADS);
    while (self->count < wanted && (self->loops[self->count] = loop_start(cx, at, wanted)))
        self->count++;
    if (self->count == wanted)
        return self;
    stop_threads(self);
    return NULL;
}

bool server_accept(server *self)
{
    for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
        int socket = accept4(self->site->listener.socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (socket < 0)
            return errno == EAGAIN || errno == ECONNABORTED;
        loop_adopt(self->loops[self->next], socket);
        self->next = (self->next + 1) % self->count;
    }
    return true;
}

bool server_is_responsive(const server *self)
{
    for (int i = 0; i < self->count; i++)
        if (store_now() - loop_heartbeat(self->loops[i]) > LATE_SECONDS * STORE_SECOND)
            return false;
    return true;
}

void server_stop(server *self)
{
    /* Connections that wait at an inherited socket are left for the next daemon. */
    if (!self->site->listener.is_inherited)
        server_accept(self);
    listener_close(&self->site->listener);
    stop_threads(self);
}
