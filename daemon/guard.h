/*
 * Keeps web pages out. Any page that the operator visits can send requests to loopback (the
 * Origin header gives it away), or point its own host name there (the Host header does).
 */
#ifndef DAEMON_GUARD_H
#define DAEMON_GUARD_H

#include "daemon/options.h"

/* Whether a Host header names loopback or a host that --allow-host lists. */
bool guard_knows_host(const options *settings, const char *host);

/* Whether an Origin header is the daemon's own, as the Host header names it. */
bool guard_is_own_origin(const char *origin, const char *host);

/* Whether --allow-origin lists it. */
bool guard_allows_origin(const options *settings, const char *origin);

#endif
