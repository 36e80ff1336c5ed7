/* A .npy or raw body, decoded into an array as it arrives. */
#ifndef API_BINARY_H
#define API_BINARY_H

#include "api/filler.h"
#include "api/request.h"

typedef struct binary {
    store_array array; /* holds a reference */
    filler filler;
    bool is_npy;
    bool is_strided; /* then the body may be longer than the layout needs */
    size_t lead;     /* bytes before the first that is kept */
    size_t needed;   /* bytes up to the last that is kept */
    size_t received;
} binary;

/* Each reads the query, and the first also the header in request->body. Feed the whole body. */
bool binary_open_npy(api_request *request, binary *self, size_t header_size);
bool binary_open_raw(api_request *request, binary *self);

/* Whether a raw body can be opened only once its length is known. */
bool binary_needs_length(const api_request *request);

bool binary_feed(tl_context *cx, binary *self, const char *bytes, size_t length);
bool binary_finish(tl_context *cx, const binary *self);
void binary_close(binary *self);

#endif
