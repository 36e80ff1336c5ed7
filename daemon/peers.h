/*
 * The connections of one event thread: what they may hold, and when they are dropped.
 *
 * Each takes memory even while it is idle. When there is no room for a new one, the one that has
 * been idle longest gives way. If all are at work, the new one is surplus, and is told 503.
 */
#ifndef DAEMON_PEERS_H
#define DAEMON_PEERS_H

#include "daemon/call.h"

/* libmicrohttpd clears it for each request, so more slows them all. */
enum { PEER_BUFFER_SIZE = 64 << 10 };

typedef enum peer_standing { PEER_ADMITTED, PEER_SURPLUS, PEER_DROPPED } peer_standing;

typedef struct peer {
    TAILQ_ENTRY(peer) links;
    int socket;
    peer_standing standing;
    call *call;    /* NULL between requests */
    int64_t since; /* when it last began or ended a request, moved enough, or waited for us */
    int64_t moved; /* its count of bytes at that time, or -1 if none was taken */
    bool has_been_served, has_hung_up;
} peer;

typedef struct peers {
    site *site;
    TAILQ_HEAD(, peer) list; /* by `since`, the oldest first */
    size_t counts[PEER_DROPPED + 1];
    size_t uncharged, most, most_surplus; /* this thread's shares */
    int64_t swept_at;
} peers;

void peers_init(peers *self, site *at, int thread_count);

/* Returns NULL if the socket must be closed unanswered. */
peer *peers_add(peers *self, int socket);
void peers_remove(peers *self, peer *gone);

/* Notes that a request has begun, or with NULL that it has ended. */
void peers_set_call(peers *self, peer *each, call *current);

/* Call a few times a second: drops stalled connections, and notices clients that have left. */
void peers_sweep(peers *self);

/* For when the thread ends, so that work whose reply could not be sent does not delay the stop. */
void peers_abandon_calls(peers *self);

/* Whether closing them all now would take no request from a client. */
bool peers_are_at_rest(const peers *self);

#endif
