/* Serves the API over HTTP, with libmicrohttpd. */
#ifndef DAEMON_SERVER_H
#define DAEMON_SERVER_H

#include "daemon/listener.h"
#include "daemon/options.h"

typedef struct server server;

/* It borrows the settings and the service until it is stopped. */
server *server_start(tl_context *cx, const options *settings, const listener *on, api *service);

/*
 * Takes one waiting connection. Returns false if the process has no room for it just now.
 * libmicrohttpd is not given the listener, because taking it back can abort a busy daemon.
 */
bool server_accept(server *self, const listener *on);

/* Call a few times a second. */
void server_tick(server *self);

/* Gives the requests in flight a few seconds, and frees the server. */
void server_stop(server *self);

#endif
