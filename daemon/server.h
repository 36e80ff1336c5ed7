/* Serves the API over HTTP: shares the listener's connections out among the event threads. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/site.h"

typedef struct server server;

server *server_start(tl_context *cx, site *at);

/* Takes the waiting connections. Returns false if the process has no room for one just now. */
bool server_accept(server *self);

/* Whether every event thread has come round lately. */
bool server_is_responsive(const server *self);

/* Closes the listener, gives the requests in flight a few seconds, and frees the server. */
void server_stop(server *self);

#endif
