#include "daemon/peers.h"

#include "lib/store/clock.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    MOST_CONNECTIONS = 16384,
    UNCHARGED_CONNECTIONS = 256, /* so that a full daemon can still be called */
    MOST_SURPLUS = 128,
    TLS_SESSION_SIZE = 48 << 10,
    ENOUGH_BYTES = 64 << 10,
    NEARBY_MICROSECONDS = 100, /* for a round trip */
    NEARBY_SEND_BUFFER = 256 << 10,
};

/* A client that has just connected or been answered may have a request on its way. */
#define FIRST_REQUEST_DELAY STORE_SECOND
#define NEXT_REQUEST_DELAY (STORE_SECOND / 10)

/* When room is short, a request that has stalled for this long gives way too. */
#define SHORT_PATIENCE (5 * STORE_SECOND)

static size_t charge_of(const peers *self)
{
    return PEER_BUFFER_SIZE + CALL_SIZE + (site_has_tls(self->site) ? TLS_SESSION_SIZE : 0);
}

void peers_init(peers *self, site *at, int thread_count)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    *self = (peers){.site = at,
                    .uncharged = UNCHARGED_CONNECTIONS / (size_t)thread_count,
                    .most_surplus = MOST_SURPLUS / (size_t)thread_count};
    TAILQ_INIT(&self->list);
    /* Connections never take more than a quarter of the memory from arrays. */
    size_t affordable = UNCHARGED_CONNECTIONS + at->settings.api.max_memory / 4 / charge_of(self);
    size_t most = MIN(MIN(affordable, files.rlim_cur / 4 * 3), (size_t)MOST_CONNECTIONS);
    self->most = MAX(most / (size_t)thread_count, 1);
}

static void renew(peers *self, peer *each, int64_t now)
{
    each->since = now;
    TAILQ_REMOVE(&self->list, each, links);
    TAILQ_INSERT_TAIL(&self->list, each, links);
}

static bool take_place(peers *self)
{
    size_t admitted = self->counts[PEER_ADMITTED];
    return admitted < self->most &&
           (admitted < self->uncharged || api_reserve(self->site->service, charge_of(self)));
}

static void give_up_place(peers *self, const peer *each)
{
    if (self->counts[each->standing]-- > self->uncharged && each->standing == PEER_ADMITTED)
        api_release(self->site->service, charge_of(self));
}

/* libmicrohttpd then meets an error, and closes it. Unsent bytes are thrown away with it. */
static void drop(peers *self, peer *each)
{
    setsockopt(each->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
               sizeof(struct linger));
    shutdown(each->socket, SHUT_RDWR);
    give_up_place(self, each);
    self->counts[each->standing = PEER_DROPPED]++;
    metrics_count_dropped_connection(self->site->metrics);
}

static peer *least_useful(const peers *self, int64_t now)
{
    peer *stalled = NULL;
    for (peer *each = TAILQ_FIRST(&self->list); each && now - each->since > NEXT_REQUEST_DELAY;
         each = TAILQ_NEXT(each, links)) {
        if (each->standing != PEER_ADMITTED)
            continue;
        if (!each->call)
            return each;
        if (!stalled && now - each->since > SHORT_PATIENCE)
            stalled = each;
    }
    return stalled;
}

static bool make_place(peers *self, int64_t now)
{
    if (take_place(self))
        return true;
    peer *victim = least_useful(self, now);
    if (victim)
        drop(self, victim);
    return victim && take_place(self);
}

static void drop_oldest_surplus(peers *self)
{
    peer *oldest = TAILQ_FIRST(&self->list);
    while (oldest->standing != PEER_SURPLUS)
        oldest = TAILQ_NEXT(oldest, links);
    drop(self, oldest);
}

/*
 * A send lasts until the socket's buffer is full. A client on this machine can empty a large one
 * as fast as it fills, and so keep the event thread in one call for its whole download. So close
 * by, a small buffer loses no speed.
 */
static void bound_sends(int socket)
{
    struct tcp_info tcp;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){sizeof tcp}) == 0 &&
        tcp.tcpi_rtt && tcp.tcpi_rtt < NEARBY_MICROSECONDS)
        setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){NEARBY_SEND_BUFFER}, sizeof(int));
}

peer *peers_add(peers *self, int socket)
{
    peer *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    bound_sends(socket);
    *added = (peer){.socket = socket, .since = store_now(), .moved = -1};
    added->standing = make_place(self, added->since) ? PEER_ADMITTED : PEER_SURPLUS;
    if (self->counts[added->standing]++ == self->most_surplus && added->standing == PEER_SURPLUS)
        drop_oldest_surplus(self);
    TAILQ_INSERT_TAIL(&self->list, added, links);
    metrics_add_connections(self->site->metrics, 1);
    return added;
}

void peers_remove(peers *self, peer *gone)
{
    give_up_place(self, gone);
    TAILQ_REMOVE(&self->list, gone, links);
    metrics_add_connections(self->site->metrics, -1);
    free(gone);
}

void peers_set_call(peers *self, peer *each, call *current)
{
    if (current && each->standing == PEER_SURPLUS && make_place(self, current->started_at)) {
        self->counts[PEER_SURPLUS]--;
        self->counts[each->standing = PEER_ADMITTED]++;
    }
    if (current && each->standing != PEER_ADMITTED)
        current->is_surplus = true;
    each->call = current;
    each->moved = -1;
    each->has_been_served = true;
    renew(self, each, current ? current->started_at : store_now());
}

/*
 * libmicrohttpd does not tell how much of a reply has gone, but TCP does. A Unix socket takes more
 * only once its reader has taken a good deal, so there libmicrohttpd's own timeout is the test.
 */
static bool has_moved_enough(const peers *self, peer *each)
{
    struct tcp_info tcp = {0};
    if (!self->site->listener.is_unix)
        getsockopt(each->socket, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){sizeof tcp});
    else if (each->call->status)
        return true;
    int64_t moved = (int64_t)(each->call->received + tcp.tcpi_bytes_acked);
    bool is_enough = each->moved < 0 || moved - each->moved >= ENOUGH_BYTES;
    if (is_enough)
        each->moved = moved;
    return is_enough;
}

/*
 * libmicrohttpd waits for edges, and takes a short read to mean that the socket is drained. If the
 * client's FIN came with its last bytes, the end is never read. Shutting the socket's reading side
 * makes a new edge, and drops nothing that has arrived.
 *
 * A client may close its end and still want the reply, so only a call that has waited for a whole
 * round since then counts as abandoned.
 */
static void notice_hangup(peer *each)
{
    if (poll(&(struct pollfd){.fd = each->socket, .events = POLLRDHUP}, 1, 0) <= 0)
        return;
    shutdown(each->socket, SHUT_RD);
    if (each->call && each->has_hung_up)
        call_abandon(each->call);
    each->has_hung_up = true;
}

static void inspect(peers *self, peer *each, int64_t now)
{
    if (each->call || each->since >= self->swept_at)
        notice_hangup(each);
    if (each->call && (call_is_suspended(each->call) || has_moved_enough(self, each)))
        renew(self, each, now);
    else if (now - each->since > self->site->settings.stall_timeout)
        drop(self, each);
}

void peers_sweep(peers *self)
{
    int64_t now = store_now();
    for (peer *each = TAILQ_FIRST(&self->list), *next; each && each->since < now; each = next) {
        next = TAILQ_NEXT(each, links);
        if (each->standing != PEER_DROPPED)
            inspect(self, each, now);
    }
    self->swept_at = now;
}

void peers_abandon_calls(peers *self)
{
    for (peer *each = TAILQ_FIRST(&self->list); each; each = TAILQ_NEXT(each, links))
        if (each->call)
            call_abandon(each->call);
}

bool peers_are_at_rest(const peers *self)
{
    int64_t now = store_now();
    for (const peer *each = TAILQ_FIRST(&self->list); each; each = TAILQ_NEXT(each, links))
        if (each->call ||
            now - each->since < (each->has_been_served ? NEXT_REQUEST_DELAY : FIRST_REQUEST_DELAY))
            return false;
    return true;
}
