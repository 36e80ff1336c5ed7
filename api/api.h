/*
 * The service, without sockets: a request goes in and a reply comes out.
 *
 * Open a request, give it its body as that arrives, answer it, send the reply, and close it.
 * A request may move between threads, but is used by one at a time.
 */
#ifndef API_API_H
#define API_API_H

#include "lib/store/state/state.h"

#include <stdio.h>

typedef struct api api;
typedef struct api_request api_request;

/* What the service asks of the process around it. Any thread may call them. */
typedef struct api_hooks {
    void *closure;
    void (*on_wake)(void *closure); /* a request that api_answer put off may now go on */
    void (*on_snapshot)(void *closure, const char *error); /* likewise; the error may be NULL */
    void (*on_metrics)(void *closure, FILE *out);
} api_hooks;

typedef struct api_options {
    size_t max_memory, max_json;
    int threads;
    const char *isa; /* or NULL for the best */
    store_gpu_options gpu;
    const char *state_dir;     /* or NULL to keep arrays in memory only */
    int64_t snapshot_interval; /* nanoseconds, or 0 for none */
    api_hooks hooks;
} api_options;

/* Takes over jansson's allocator, for the whole process. */
api *api_new(tl_context *cx, const api_options *options);
void api_free(api *service);

/* Returns once the state directory, if there is one, has every write so far. */
bool api_save(tl_context *cx, api *service);

/* Charges the caller's own memory to the budget, if that has room. */
bool api_reserve(api *service, size_t bytes);
void api_release(api *service, size_t bytes);

/* Call a few times a second: frees expired arrays and idle memory. */
void api_tick(api *service);

/* The texts must last until the request is answered. An absent header is NULL. */
typedef struct api_head {
    const char *accept, *content_type, *if_match, *if_none_match, *group;
    int64_t body_length; /* or -1 if it is not known */
    size_t most_tails;   /* that its reply may have; one is always allowed */
} api_head;

/* `target` is the path and query as they were sent. Returns NULL if the system has no memory. */
api_request *api_open(api *service, const char *target);
void api_close(api_request *request);

/* Finds the call that the request is for. `method` must last until the request is closed. */
void api_route_request(api_request *request, const char *method);

/* Whether that call needs no token. */
bool api_is_public(const api_request *request);

/* These return false once the request is refused: it has its reply, and wants no more body. */
bool api_begin(api_request *request, const api_head *head);
bool api_receive(api_request *request, const char *bytes, size_t length);

/*
 * Whether the body so far calls for long work, or for a wait. If so, hold the rest back until
 * api_catch_up returns true. It is put off in the same way as a patient api_answer.
 */
bool api_is_behind(const api_request *request);
bool api_catch_up(api_request *request);

/* Refuses a request for a reason of the caller's own: with 400, 401, 403 or 503. */
void api_refuse(api_request *request, int status, const char *detail);

/*
 * Makes the reply, once the whole body is in, or puts it off and returns false, having changed
 * nothing. Unless `patient`, it does so rather than wait or work for long: call it again,
 * patiently. If a patient call is put off, repeat it after the next on_wake or on_snapshot.
 */
bool api_answer(api_request *request, bool patient);

typedef struct api_bytes {
    const char *data;
    size_t length;
} api_bytes;

enum { API_MOST_HEADERS = 6 };

/* It lasts until the request is closed. The body is `head`, then any tails or pieces. */
typedef struct api_reply {
    int status;
    size_t header_count;
    struct {
        const char *name, *value;
    } headers[API_MOST_HEADERS];
    api_bytes head;
    const api_bytes *tails;
    size_t tail_count;
    bool has_pieces;
    size_t brief_piece; /* their size, if each is quick enough for api_write_piece; or 0 */
    int64_t length;     /* of the whole body, or -1 if it is not known */
} api_reply;

const api_reply *api_get_reply(const api_request *request);

/*
 * Makes the next piece of the body, which can take milliseconds. It is empty at the end. A piece
 * stays valid during the next call, so that one can be sent while another is made.
 */
api_bytes api_next_piece(api_request *request);

/* In place of that: makes it where the caller says, on this thread alone. Returns its length. */
size_t api_write_piece(api_request *request, char *room, size_t capacity);

/* Whether a device's failure ended the pieces early. The client must not take them as whole. */
bool api_is_cut_short(const api_request *request);

#endif
