/*
 * Keeps web pages out. Any page that the operator visits can send requests to loopback (the
 * Origin header gives it away), or point its own host name there (the Host header does).
 */
#ifndef DAEMON_GUARD_H
#define DAEMON_GUARD_H

#include "daemon/site.h"

/* Whether a Host header is a name that no page's author can point at the daemon, or is allowed. */
bool guard_knows_host(const site *at, const char *host);

/* Whether an Origin header is the daemon's own, as the Host header names it. */
bool guard_is_own_origin(const site *at, const char *origin, const char *host);

/* Whether --allow-origin lists it. */
bool guard_allows_origin(const site *at, const char *origin);

#endif
