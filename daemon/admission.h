/* Reads a request's headers, and decides whether it goes on to the API. */
#ifndef DAEMON_ADMISSION_H
#define DAEMON_ADMISSION_H

#include "daemon/call.h"
#include "daemon/options.h"

typedef struct admission {
    const options *settings;
    bool checks_host; /* not on a Unix socket, which no browser can reach */
} admission;

/* Returns false if the request is refused, here or by the API. */
bool admission_begin(const admission *rules, call *self, const char *method);

#endif
