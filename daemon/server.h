/* Serves the API over HTTP, with libmicrohttpd. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/listener.h"
#include "daemon/options.h"

typedef struct server server;

/* It borrows all three until it is stopped. */
server *server_start(tl_context *cx, const options *settings, const listener *on, api *service);

/* Call a few times a second. */
void server_tick(server *self);

/* Stops accepting, gives the requests in flight a few seconds, and frees the server. */
void server_stop(server *self);

#endif
