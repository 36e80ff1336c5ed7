/*
 * The service, without sockets: a request goes in and a reply comes out.
 *
 * Open a request, give it its body as that arrives, answer it, send the reply, and close it.
 * A request may move between threads, but is used by one at a time.
 */
#ifndef API_API_H
#define API_API_H

#include "lib/store/devices.h"

typedef struct api api;
typedef struct api_request api_request;

typedef struct api_options {
    size_t max_memory, max_json;
    int threads;
    const char *isa; /* or NULL for the best */
    store_gpu_options gpu;
} api_options;

api *api_new(tl_context *cx, const api_options *options);
void api_free(api *service);

/* Call a few times a second: frees expired arrays and idle memory. */
void api_tick(api *service);

/* The texts must last until the request is answered. An absent header is NULL. */
typedef struct api_head {
    const char *method;
    const char *accept, *content_type, *if_match, *if_none_match;
    int64_t body_length; /* or -1 if it is not known */
} api_head;

/* `target` is the path and query as they were sent. Returns NULL if the system has no memory. */
api_request *api_open(api *service, const char *target);
void api_close(api_request *request);

/* These return false once the request is refused: it has its reply, and wants no more body. */
bool api_begin(api_request *request, const api_head *head);
bool api_receive(api_request *request, const char *bytes, size_t length);

/* Refuses a request for a reason of the caller's own. */
void api_refuse(api_request *request, int status, const char *code, const char *detail);

/*
 * Makes the reply, once the whole body is in. Unless `patient`, it returns false rather than wait
 * or work for long, having changed nothing: call it again, patiently.
 */
bool api_answer(api_request *request, bool patient);

typedef struct api_bytes {
    const char *data;
    size_t length;
} api_bytes;

enum { API_MOST_HEADERS = 6 };

/* It lasts until the request is closed. The body is `head`, then `tail`, then any pieces. */
typedef struct api_reply {
    int status;
    size_t header_count;
    struct {
        const char *name, *value;
    } headers[API_MOST_HEADERS];
    api_bytes head, tail;
    bool has_pieces;
    int64_t length; /* of the whole body, or -1 if it is not known */
} api_reply;

const api_reply *api_get_reply(const api_request *request);

/*
 * Makes the next piece of the body, which can take milliseconds. It is empty at the end. A piece
 * stays valid during the next call, so that one can be sent while another is made.
 */
api_bytes api_next_piece(api_request *request);

/* Whether the pieces ended early because a device failed. The client must not take them as whole.
 */
bool api_is_cut_short(const api_request *request);

#endif
