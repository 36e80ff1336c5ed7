/* What all of the daemon's threads share. It is set up before the first of them serves. */
#ifndef DAEMON_SITE_H
#define DAEMON_SITE_H

#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/metrics.h"
#include "daemon/tls.h"
#include "daemon/token.h"
#include "daemon/workers.h"

#include <stdatomic.h>

typedef struct site {
    options settings;
    listener listener;
    token token;
    tls_identity tls;
    logger *log;
    metrics *metrics;
    workers *workers;
    api *service;
    atomic_bool logs_all, is_stopping;
} site;

static inline bool site_has_tls(const site *self)
{
    return self->tls.key.data != NULL;
}

#endif
