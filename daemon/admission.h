/* Reads a request's headers, and decides whether it goes on to the API. */
#ifndef DAEMON_ADMISSION_H
#define DAEMON_ADMISSION_H

#include "daemon/call.h"

/* Returns false if the request is refused, here or by the API. */
bool admission_begin(call *self, const char *method);

#endif
