/* A request, as the code behind api.h sees it. */
#ifndef API_REQUEST_H
#define API_REQUEST_H

#include "api/api.h"
#include "api/json/document.h"
#include "lib/store/txn.h"

enum {
    MOST_ITEMS = 16384,    /* bodies or copies in one request */
    BRIEF_BODY = 16 << 10, /* an event thread parses no more */
    BRIEF_WORK = 50000,    /* nor spends more on symbols and searches */
    ETAG_SIZE = TL_LITERAL_SIZE + 3,
    HEADER_TEXT_SIZE = 128, /* a list of methods, or of sizes whose product fits int64 */
};

struct api {
    api_options options;
    store_memory *memory;
    tl_engine *engine;
    store_devices devices;
    store *store;
};

struct api_request {
    tl_context *cx;
    api *service;
    api_head head;
    const struct route *route;
    char *name, *argument; /* the path's variable segments, decoded */
    json_t *query;

    text body;             /* all of a JSON body; the start of a binary one */
    struct upload *upload; /* for the routes that take an array */
    document document;
    store_txn txn;

    api_reply reply; /* status 0 until it is made */
    text out;
    const char *closing;        /* what ends the JSON in `out` */
    int64_t unmodified_version; /* set when a failed condition means 304 */
    store_buffer *pinned;
    struct encoder *encoder;

    /* These come last because they need no clearing. */
    tl_context context;
    char etag[ETAG_SIZE], header_text[HEADER_TEXT_SIZE];
    char target[];
};

static inline bool request_is_method(const api_request *request, const char *method)
{
    return strcmp(request->head.method, method) == 0;
}

static inline bool request_is_get(const api_request *request)
{
    return request_is_method(request, "GET") || request_is_method(request, "HEAD");
}

#endif
