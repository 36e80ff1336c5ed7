/* Takes a call through its stages: the headers, the body, and the answer. */
#ifndef DAEMON_EXCHANGE_H
#define DAEMON_EXCHANGE_H

#include "daemon/call.h"

/* Called once for the headers, once for each part of the body, and then until there is a reply. */
enum MHD_Result exchange_advance(call *self, const char *method, const char *bytes, size_t *length);

/* Counts and logs a call that has ended. `is_whole` unless the connection broke first. */
void exchange_record(const call *self, bool is_whole);

#endif
