/* A request, as the code behind api.h sees it. */
#ifndef API_REQUEST_H
#define API_REQUEST_H

#include "api/census.h"
#include "api/json/document.h"
#include "lib/store/txn.h"

enum {
    MOST_ITEMS = 16384,    /* bodies or copies in one request */
    BRIEF_BODY = 16 << 10, /* an event thread parses no more */
    BRIEF_WORK = 50000,    /* nor spends more on symbols and searches */
    BRIEF_ARRAYS = 100,    /* nor goes through more arrays */
    SHAPE_TEXT_SIZE = 256, /* a message quotes no more of a shape */
    ETAG_SIZE = TL_LITERAL_SIZE + 3,
    HEADER_TEXT_SIZE = 384, /* methods, sizes whose product fits int64, or a page's policy */
};

struct api {
    api_options options;
    store_memory *memory;
    tl_engine *engine;
    store_devices devices;
    store *store;
    state_keeper *state; /* or NULL */
    struct {
        _Atomic uint64_t copies, bytes;
    } backends[API_BACKENDS];
};

struct api_request {
    tl_context *cx;
    api *service;
    const char *method;
    api_head head;
    char *target;
    const struct route *route; /* or NULL */
    char *name, *argument;     /* the path's variable segments, decoded */
    json_t *query;
    const char *group; /* the only one that it may touch, "" for none at all, or NULL for any */

    text body;             /* all of a JSON body; the start of a binary one */
    struct upload *upload; /* for the routes that take an array */
    bool is_behind;        /* see api_is_behind */
    document document;
    store_txn txn;
    uint64_t snapshot; /* the one that it waits for, or 0 */

    api_reply reply; /* status 0 until it is made */
    text out;
    const char *code;           /* of the problem, whose detail is the context's message */
    const char *closing;        /* what ends the JSON in `out` */
    int64_t unmodified_version; /* set when a failed condition means 304 */
    text tails, pinned;         /* lists of api_bytes, and of the members that hold them */
    struct encoder *encoder;

    /* These come last because they need no clearing. */
    tl_context context;
    char etag[ETAG_SIZE], header_text[HEADER_TEXT_SIZE];
    arena arena;
    char path[]; /* as it was sent; after it lies the target, which routing cuts up */
};

/* Fails with TL_BUSY if going through so many arrays is too long for this thread. */
static inline bool request_pace(api_request *request, size_t arrays)
{
    return arrays <= BRIEF_ARRAYS || store_txn_require_patience(&request->txn);
}

static inline bool request_is_method(const api_request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

static inline bool request_is_get(const api_request *request)
{
    return request_is_method(request, "GET") || request_is_method(request, "HEAD");
}

#endif
