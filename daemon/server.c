#include "daemon/server.h"

#include "daemon/admission.h"
#include "daemon/machine.h"
#include "daemon/response.h"
#include "lib/store/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CONNECTION_MEMORY = 64 << 10, /* it is cleared for each request, so more slows them all */
    IDLE_SECONDS = 60,
    MOST_CONNECTIONS = 16384,
    SPARE_FILES = 128,
    MOST_EVENT_THREADS = 16,
    SPARE_WORKERS = 6, /* a worker may be waiting for a lock rather than using a CPU */
    SHORT_BODY = 16 << 10,
    DRAINED_BYTES = 1 << 20,
    DISCARD_SECONDS = 10,
    GRACE_MILLISECONDS = 3000,
};

struct server {
    admission rules;
    api *service;
    workers *workers;
    struct MHD_Daemon *daemon;
    hangups hangups;
    atomic_int calls;
};

static bool receive(call *self, const char *bytes, size_t *length)
{
    bool wanted = self->is_preflight || api_receive(self->request, bytes, *length);
    if (self->unread > 0)
        self->unread -= (int64_t)*length;
    *length = 0;
    return wanted;
}

/*
 * A short remainder is read and dropped, which keeps the connection. After a longer one the
 * refusal goes out at once, and the client gets a while to stop sending and read it.
 */
static enum MHD_Result discard_body(call *self)
{
    if (self->unread >= 0 && self->unread <= DRAINED_BYTES && !self->discard_until)
        return MHD_YES;
    if (!self->discard_until) {
        response_send_early(self);
        self->discard_until = time(NULL) + DISCARD_SECONDS;
    }
    return time(NULL) < self->discard_until ? MHD_YES : MHD_NO;
}

static void answer_patiently(call *self)
{
    api_answer(self->request, true);
}

static enum MHD_Result answer(call *self)
{
    if (self->discard_until)
        return MHD_NO;
    if (self->is_preflight)
        return response_queue_preflight(self);
    if (!api_answer(self->request, false)) {
        if (!call_start(self, answer_patiently))
            api_refuse(self->request, MHD_HTTP_SERVICE_UNAVAILABLE, "busy",
                       "the daemon is stopping");
        else if (!call_is_idle_else_suspend(self))
            return MHD_YES;
    }
    return response_queue(self);
}

/* Called once for the headers, once for each part of the body, and then until there is a reply. */
static enum MHD_Result on_request(void *closure, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *length, void **state)
{
    (void)connection, (void)url, (void)version;
    server *self = closure;
    call *current = *state;
    if (!current)
        return MHD_NO;
    if (current->has_begun && *length == 0)
        return answer(current);
    bool is_first = !current->has_begun;
    bool wanted =
        is_first ? admission_begin(&self->rules, current, method) : receive(current, bytes, length);
    /* A short body usually comes with its headers, and is spared the watch. */
    bool is_pending = current->unread < 0 || current->unread > (is_first ? SHORT_BODY : 0);
    if (is_pending && !current->watch.is_listed)
        hangups_watch(&self->hangups, &current->watch, call_socket(current));
    return wanted ? MHD_YES : discard_body(current);
}

/* Only this callback sees the target before libmicrohttpd decodes %2F and cuts at %00. */
static void *on_target(void *closure, const char *target, struct MHD_Connection *connection)
{
    server *self = closure;
    call *created = call_new(self->service, self->workers, connection, target ? target : "");
    if (created)
        atomic_fetch_add(&self->calls, 1);
    return created;
}

static void on_completed(void *closure, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection, (void)reason;
    server *self = closure;
    call *finished = *state;
    if (!finished)
        return;
    hangups_unwatch(&self->hangups, &finished->watch);
    call_close(finished);
    *state = NULL;
    atomic_fetch_sub(&self->calls, 1);
}

static unsigned raise_connection_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur > MOST_CONNECTIONS + SPARE_FILES)
        return MOST_CONNECTIONS;
    return (unsigned)(files.rlim_cur / 8 * 7);
}

static struct MHD_Daemon *start_daemon(server *self, int cpus)
{
    const struct MHD_OptionItem settings[] = {
        {MHD_OPTION_THREAD_POOL_SIZE, cpus < MOST_EVENT_THREADS ? cpus : MOST_EVENT_THREADS, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, raise_connection_limit(), NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_target, self},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, self},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags =
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET;
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, self, MHD_OPTION_ARRAY, settings,
                            MHD_OPTION_END);
}

server *server_start(tl_context *cx, const options *settings, const listener *on, api *service)
{
    server *self = store_calloc(cx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (server){.rules = {settings, !on->unix_path},
                     .service = service,
                     .hangups.mutex = PTHREAD_MUTEX_INITIALIZER};
    int cpus = machine_cpus();
    self->workers = workers_new(cx, cpus + SPARE_WORKERS);
    if (self->workers && (self->daemon = start_daemon(self, cpus)))
        return self;
    tl_set_error(cx, TL_OUT_OF_MEMORY, "libmicrohttpd did not start");
    workers_free(self->workers);
    free(self);
    return NULL;
}

bool server_accept(server *self, const listener *on)
{
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    int socket =
        accept4(on->socket, (struct sockaddr *)&peer, &length, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return errno == EAGAIN || errno == ECONNABORTED;
    /* This closes the socket if it fails. */
    MHD_add_connection(self->daemon, socket, (struct sockaddr *)&peer, length);
    return true;
}

void server_tick(server *self)
{
    hangups_sweep(&self->hangups);
}

/* libmicrohttpd aborts if it is stopped with a connection suspended, so the workers stop first. */
void server_stop(server *self)
{
    for (int waited = 0; atomic_load(&self->calls) > 0 && waited < GRACE_MILLISECONDS;
         waited += 10) {
        usleep(10 * 1000);
        server_tick(self);
    }
    workers_stop(self->workers);
    MHD_stop_daemon(self->daemon);
    workers_free(self->workers);
    free(self);
}
