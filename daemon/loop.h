/*
 * An event thread, with a libmicrohttpd daemon and connections of its own.
 *
 * The thread is ours, because libmicrohttpd's goes back to sleep when exactly 128 connections are
 * ready. Nor does libmicrohttpd get the listener, because taking that back can abort it.
 */
#ifndef DAEMON_LOOP_H
#define DAEMON_LOOP_H

#include "daemon/site.h"

typedef struct loop loop;

loop *loop_start(tl_context *cx, site *at, int thread_count);

/* Gives it an accepted socket. */
void loop_adopt(loop *self, int socket);

/* When the thread last came round, by store_now. */
int64_t loop_heartbeat(const loop *self);

/* Tells it that no more sockets will come. It ends once its requests have, or in a few seconds. */
void loop_drain(loop *self);
void loop_join(loop *self);

/* The workers must have stopped: libmicrohttpd aborts if a connection is still suspended. */
void loop_free(loop *self);

#endif
