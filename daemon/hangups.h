/*
 * Notices clients that leave in the middle of an upload.
 *
 * libmicrohttpd waits for edges, and takes a short read to mean that the socket is drained. If the
 * client's FIN came with its last bytes, the end is never read, and the upload keeps its memory
 * until the connection times out. Shutting the socket's reading side makes a new edge, and drops
 * nothing that has arrived.
 */
#ifndef DAEMON_HANGUPS_H
#define DAEMON_HANGUPS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct hangup_watch {
    LIST_ENTRY(hangup_watch) links;
    int socket;
    bool is_listed;
} hangup_watch;

typedef struct hangups {
    pthread_mutex_t mutex;
    LIST_HEAD(, hangup_watch) watches;
} hangups;

/* A watch must end before its socket is closed. Ending one that never began is harmless. */
void hangups_watch(hangups *self, hangup_watch *watch, int socket);
void hangups_unwatch(hangups *self, hangup_watch *watch);

void hangups_sweep(hangups *self);

#endif
