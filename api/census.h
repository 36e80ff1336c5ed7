/* What the service tells of itself and of its requests, for metrics and logs. */
#ifndef API_CENSUS_H
#define API_CENSUS_H

#include "api/api.h"

typedef struct api_route {
    const char *method, *path;
} api_route;

/* The calls are numbered from 0. The last one stands for every request that has no call. */
size_t api_route_count(void);
api_route api_route_at(size_t number);

/* The texts last until the request is closed. */
typedef struct api_summary {
    size_t route;
    const char *path;          /* as it was sent, without the query */
    const char *code, *detail; /* NULL unless it was refused */
} api_summary;

api_summary api_summarise(const api_request *request);

enum { API_BACKENDS = 3 };

typedef struct api_device {
    const char *name;
    size_t memory_used, memory_limit;
} api_device;

typedef struct api_backend {
    const char *name;
    uint64_t copies, bytes;
} api_backend;

typedef struct api_census {
    size_t arrays, device_count;
    api_device devices[1 + STORE_MOST_DEVICES]; /* the host comes first */
    api_backend backends[API_BACKENDS];
    state_report snapshots; /* all zeros without a state directory */
} api_census;

void api_take_census(api *service, api_census *census);

#endif
