#include "daemon/metrics.h"

#include "daemon/site.h"
#include "lib/store/clock.h"

#include <stdarg.h>
#include <stdlib.h>

enum { FIRST_STATUS = 200, STATUS_COUNT = 400, LABELS_SIZE = 160 };

static const int64_t bucket_microseconds[] = {100,    250,    1000,    2500,    10000,    25000,
                                              100000, 250000, 1000000, 2500000, 10000000, 60000000};
enum { BUCKET_COUNT = sizeof bucket_microseconds / sizeof bucket_microseconds[0] };

typedef _Atomic uint64_t counter;

typedef struct route_counts {
    counter nanoseconds, received, sent;
    counter buckets[BUCKET_COUNT + 1]; /* each counts only what the one before it does not */
    counter statuses[STATUS_COUNT];
} route_counts;

struct metrics {
    atomic_int connections;
    counter dropped_connections;
    route_counts routes[];
};

metrics *metrics_new(tl_context *cx)
{
    return store_calloc(cx, 1, sizeof(metrics) + api_route_count() * sizeof(route_counts));
}

void metrics_free(metrics *self)
{
    free(self);
}

static void add(counter *total, uint64_t amount)
{
    atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

void metrics_count_request(metrics *self, const metrics_sample *sample)
{
    route_counts *counts = &self->routes[sample->route];
    size_t bucket = 0;
    while (bucket < BUCKET_COUNT && sample->nanoseconds > 1000 * bucket_microseconds[bucket])
        bucket++;
    add(&counts->buckets[bucket], 1);
    add(&counts->nanoseconds, (uint64_t)sample->nanoseconds);
    add(&counts->received, sample->received);
    add(&counts->sent, sample->sent);
    add(&counts->statuses[sample->status - FIRST_STATUS], 1);
}

void metrics_add_connections(metrics *self, int change)
{
    atomic_fetch_add(&self->connections, change);
}

void metrics_count_dropped_connection(metrics *self)
{
    add(&self->dropped_connections, 1);
}

typedef struct family {
    FILE *out;
    const char *name;
} family;

static family begin_family(FILE *out, const char *type, const char *name, const char *help)
{
    fprintf(out, "# HELP tensord_%s %s\n# TYPE tensord_%s %s\n", name, help, name, type);
    return (family){out, name};
}

/* The format gives what follows the family's name: a suffix, labels, or both. */
__attribute__((format(printf, 3, 4))) static void print_sample(family of, double value,
                                                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(of.out, "tensord_%s", of.name);
    vfprintf(of.out, format, arguments);
    fprintf(of.out, " %.16g\n", value);
    va_end(arguments);
}

static void print_single(FILE *out, const char *type, const char *name, const char *help,
                         double value)
{
    print_sample(begin_family(out, type, name, help), value, "%s", "");
}

typedef void route_printer(family of, const char *labels, const route_counts *counts);

static void print_statuses(family of, const char *labels, const route_counts *counts)
{
    for (int i = 0; i < STATUS_COUNT; i++)
        if (counts->statuses[i])
            print_sample(of, (double)counts->statuses[i], "{%s,status=\"%d\"}", labels,
                         FIRST_STATUS + i);
}

static void print_durations(family of, const char *labels, const route_counts *counts)
{
    double total = 0;
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        total += (double)counts->buckets[i];
        print_sample(of, total, "_bucket{%s,le=\"%g\"}", labels,
                     (double)bucket_microseconds[i] / 1e6);
    }
    total += (double)counts->buckets[BUCKET_COUNT];
    print_sample(of, total, "_bucket{%s,le=\"+Inf\"}", labels);
    print_sample(of, (double)counts->nanoseconds / STORE_SECOND, "_sum{%s}", labels);
    print_sample(of, total, "_count{%s}", labels);
}

static void print_bytes(family of, const char *labels, const route_counts *counts)
{
    print_sample(of, (double)counts->received, "{%s,direction=\"in\"}", labels);
    print_sample(of, (double)counts->sent, "{%s,direction=\"out\"}", labels);
}

static void print_routes(const metrics *self, family of, route_printer *print)
{
    for (size_t i = 0; i < api_route_count(); i++) {
        char labels[LABELS_SIZE];
        api_route route = api_route_at(i);
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", route.method, route.path);
        if (self->routes[i].nanoseconds)
            print(of, labels, &self->routes[i]);
    }
}

static void print_traffic(const site *at, FILE *out)
{
    const metrics *self = at->metrics;
    print_routes(self, begin_family(out, "counter", "requests_total", "Requests that have ended."),
                 print_statuses);
    print_routes(self,
                 begin_family(out, "histogram", "request_duration_seconds",
                              "From a request's first line to its reply's last byte."),
                 print_durations);
    print_routes(self,
                 begin_family(out, "counter", "body_bytes_total",
                              "Bytes in the bodies of requests and replies."),
                 print_bytes);
    print_single(out, "gauge", "connections", "Open connections.", self->connections);
    print_single(out, "counter", "dropped_connections_total",
                 "Connections closed for being stalled or idle.",
                 (double)self->dropped_connections);
    print_single(out, "gauge", "waiting_requests",
                 "Requests that wait for a worker, a lock or a snapshot.",
                 (double)workers_backlog(at->workers));
    print_single(out, "counter", "dropped_log_lines_total",
                 "Lines lost because the log's reader fell behind.",
                 (double)log_count_dropped(at->log));
}

static void print_memory(const api_census *census, FILE *out)
{
    print_single(out, "gauge", "arrays", "Stored arrays.", (double)census->arrays);
    family used = begin_family(out, "gauge", "memory_used_bytes", "Memory in use.");
    for (size_t i = 0; i < census->device_count; i++)
        print_sample(used, (double)census->devices[i].memory_used, "{device=\"%s\"}",
                     census->devices[i].name);
    family limit = begin_family(out, "gauge", "memory_limit_bytes", "The most that may be used.");
    for (size_t i = 0; i < census->device_count; i++)
        print_sample(limit, (double)census->devices[i].memory_limit, "{device=\"%s\"}",
                     census->devices[i].name);
}

static void print_copies(const api_census *census, FILE *out)
{
    family copies = begin_family(out, "counter", "copies_total", "Copies made by /v1/copy.");
    for (size_t i = 0; i < API_BACKENDS; i++)
        print_sample(copies, (double)census->backends[i].copies, "{backend=\"%s\"}",
                     census->backends[i].name);
    family bytes = begin_family(out, "counter", "copied_bytes_total", "Bytes that they wrote.");
    for (size_t i = 0; i < API_BACKENDS; i++)
        print_sample(bytes, (double)census->backends[i].bytes, "{backend=\"%s\"}",
                     census->backends[i].name);
}

static void print_snapshots(const state_report *report, FILE *out)
{
    family total = begin_family(out, "counter", "snapshots_total", "Snapshots that have ended.");
    print_sample(total, (double)report->successes, "{result=\"saved\"}");
    print_sample(total, (double)report->failures, "{result=\"failed\"}");
    print_single(out, "gauge", "snapshot_failing", "1 if the last snapshot failed.",
                 report->error[0] != '\0');
    print_single(out, "gauge", "snapshot_timestamp_seconds",
                 "When the state on disk was last known to be current.",
                 (double)report->saved_at / STORE_SECOND);
    print_single(out, "gauge", "snapshot_duration_seconds", "How long the last snapshot took.",
                 (double)report->nanoseconds / STORE_SECOND);
    print_single(out, "counter", "snapshot_written_bytes_total", "Bytes written by snapshots.",
                 (double)report->bytes_written);
}

void metrics_print(const site *at, FILE *out)
{
    api_census census;
    api_take_census(at->service, &census);
    print_sample(begin_family(out, "gauge", "build_info", "The version of tensord."), 1,
                 "{version=\"%s\"}", PACKAGE_VERSION);
    print_traffic(at, out);
    print_memory(&census, out);
    print_copies(&census, out);
    print_snapshots(&census.snapshots, out);
}
