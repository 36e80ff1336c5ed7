/* Prometheus metrics. Every label's value comes from a fixed set, never from a client's text. */
#ifndef DAEMON_METRICS_H
#define DAEMON_METRICS_H

#include "api/census.h"

typedef struct metrics metrics;
struct site;

metrics *metrics_new(tl_context *cx);
void metrics_free(metrics *self);

typedef struct metrics_sample {
    size_t route;
    int status;
    int64_t nanoseconds;
    uint64_t received, sent;
} metrics_sample;

void metrics_count_request(metrics *self, const metrics_sample *sample);
void metrics_add_connections(metrics *self, int change);
void metrics_count_dropped_connection(metrics *self);

void metrics_print(const struct site *at, FILE *out);

#endif
