#include "daemon/loop.h"

#include "daemon/exchange.h"
#include "daemon/peers.h"
#include "lib/store/clock.h"
#include "lib/store/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    SWEEP_MILLISECONDS = 250,
    DRAINING_MILLISECONDS = 10,
    GRACE_SECONDS = 3,
    SOCKETS_AT_ONCE = 32,
    BUSY_ROUNDS = 8,
};

struct loop {
    site *site;
    pthread_t thread;
    struct MHD_Daemon *daemon;
    int inbox[2]; /* a pipe of accepted sockets */
    int alarm;
    peers peers;
    unsigned busy_rounds;
    int64_t deadline; /* set once the inbox has ended */
    _Atomic int64_t heartbeat;
};

static peer *peer_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *closure, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event)
{
    loop *self = closure;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (*state)
            peers_remove(&self->peers, *state);
        return;
    }
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *state = peers_add(&self->peers, socket);
    if (!*state)
        shutdown(socket, SHUT_RDWR);
}

/* Only this callback sees the target before libmicrohttpd decodes %2F and cuts at %00. */
static void *on_target(void *closure, const char *target, struct MHD_Connection *connection)
{
    loop *self = closure;
    peer *from = peer_of(connection);
    call *begun = from ? call_new(self->site, connection, self->alarm, target ? target : "") : NULL;
    if (begun)
        peers_set_call(&self->peers, from, begun);
    return begun;
}

static enum MHD_Result on_request(void *closure, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *length, void **state)
{
    (void)closure, (void)connection, (void)url, (void)version;
    return *state ? exchange_advance(*state, method, bytes, length) : MHD_NO;
}

static void on_completed(void *closure, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    loop *self = closure;
    call *finished = *state;
    if (!finished)
        return;
    exchange_record(finished, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    peers_set_call(&self->peers, peer_of(connection), NULL);
    call_close(finished);
    *state = NULL;
}

static struct MHD_Daemon *start_daemon(loop *self)
{
    const site *at = self->site;
    int64_t timeout = at->listener.is_unix ? howmany(at->settings.stall_timeout, STORE_SECOND) : 0;
    const struct MHD_OptionItem settings[] = {
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, PEER_BUFFER_SIZE, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, timeout, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, self},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_target, self},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, self},
        {site_has_tls(at) ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, TLS_PRIORITIES},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, at->tls.certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, at->tls.key.data},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET |
                     (site_has_tls(at) ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, NULL, MHD_OPTION_ARRAY, settings,
                            MHD_OPTION_END);
}

static void add_connection(loop *self, int socket)
{
    struct sockaddr_storage client = {0};
    getpeername(socket, (struct sockaddr *)&client, &(socklen_t){sizeof client});
    /* This closes the socket if it fails. */
    MHD_add_connection(self->daemon, socket, (struct sockaddr *)&client, sizeof client);
}

static void read_inbox(loop *self)
{
    int sockets[SOCKETS_AT_ONCE];
    ssize_t length = read(self->inbox[0], sockets, sizeof sockets);
    if (length == 0)
        self->deadline = store_now() + GRACE_SECONDS * STORE_SECOND;
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *sockets; i++)
        add_connection(self, sockets[i]);
}

static void await_events(loop *self, int events)
{
    MHD_UNSIGNED_LONG_LONG due = SWEEP_MILLISECONDS;
    MHD_get_timeout(self->daemon, &due);
    /* While a transfer keeps it busy, the other sources can wait a few rounds. */
    if (due == 0 && ++self->busy_rounds % BUSY_ROUNDS)
        return;
    due = MIN(due, self->deadline ? DRAINING_MILLISECONDS : SWEEP_MILLISECONDS);
    struct pollfd sources[] = {{.fd = self->deadline ? -1 : self->inbox[0], .events = POLLIN},
                               {.fd = self->alarm, .events = POLLIN},
                               {.fd = events, .events = POLLIN}};
    poll(sources, sizeof sources / sizeof sources[0], (int)due);
    if (sources[0].revents)
        read_inbox(self);
    if (sources[1].revents)
        eventfd_read(self->alarm, &(eventfd_t){0});
}

static void *run(void *argument)
{
    loop *self = argument;
    int events = MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    for (;;) {
        await_events(self, events);
        MHD_run(self->daemon);
        int64_t now = store_now();
        if (now - self->peers.swept_at >= SWEEP_MILLISECONDS * STORE_MILLISECOND) {
            peers_sweep(&self->peers);
            atomic_store(&self->heartbeat, now);
        }
        if (self->deadline && (now > self->deadline || peers_are_at_rest(&self->peers)))
            break;
    }
    peers_abandon_calls(&self->peers);
    return NULL;
}

loop *loop_start(tl_context *cx, site *at, int thread_count)
{
    loop *self = store_calloc(cx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (loop){.site = at, .inbox = {-1, -1}, .heartbeat = store_now()};
    peers_init(&self->peers, at, thread_count);
    self->alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->alarm < 0 || pipe2(self->inbox, O_CLOEXEC) != 0 ||
        !(self->daemon = start_daemon(self)))
        tl_set_error(cx, TL_OUT_OF_MEMORY, "cannot start serving: %s", strerror(errno));
    else if (store_thread_start(cx, &self->thread, "events", run, self))
        return self;
    loop_drain(self);
    loop_free(self);
    return NULL;
}

void loop_adopt(loop *self, int socket)
{
    if (write(self->inbox[1], &socket, sizeof socket) < 0)
        close(socket);
}

int64_t loop_heartbeat(const loop *self)
{
    return atomic_load(&self->heartbeat);
}

void loop_drain(loop *self)
{
    close(self->inbox[1]);
}

void loop_join(loop *self)
{
    pthread_join(self->thread, NULL);
}

void loop_free(loop *self)
{
    if (self->daemon)
        MHD_stop_daemon(self->daemon);
    close(self->inbox[0]);
    close(self->alarm);
    free(self);
}
