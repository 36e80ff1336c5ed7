/* Sends a call's reply. */
#ifndef DAEMON_RESPONSE_H
#define DAEMON_RESPONSE_H

#include "daemon/call.h"

enum MHD_Result response_queue(call *self);

/* Answers a CORS preflight from an allowed origin. */
enum MHD_Result response_queue_preflight(call *self);

/*
 * Sends a refusal while the client is still sending, and ends our half of the connection.
 * libmicrohttpd cannot queue a reply in the middle of an upload, and before one it closes the
 * socket at once, so that the client sees a broken pipe instead of the cause.
 */
void response_send_early(call *self);

#endif
