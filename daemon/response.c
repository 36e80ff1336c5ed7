#include "daemon/response.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum { BLOCK_SIZE = 256 << 10, FREE_BLOCK_SIZE = CALL_SIZE / 2, EARLY_HEAD_SIZE = 1024 };

static bool make_piece(call *self)
{
    self->next = api_next_piece(self->request);
    return true;
}

static ssize_t hand_on(call *self, char *block, size_t capacity)
{
    size_t length = self->sending.length < capacity ? self->sending.length : capacity;
    memcpy(block, self->sending.data, length);
    self->sending = (api_bytes){self->sending.data + length, self->sending.length - length};
    self->sent += length;
    return (ssize_t)length;
}

/* Brief pieces are made in the block itself, which spares a copy and two changes of thread. */
static ssize_t write_pieces(void *closure, uint64_t position, char *block, size_t capacity)
{
    (void)position;
    call *self = closure;
    if (self->sending.length)
        return hand_on(self, block, capacity);
    size_t length = api_write_piece(self->request, block, capacity);
    self->sent += length;
    return (ssize_t)length;
}

/* A worker makes each piece while the one before it is being sent. */
static ssize_t read_pieces(void *closure, uint64_t position, char *block, size_t capacity)
{
    (void)position;
    call *self = closure;
    if (!self->is_streaming && !call_start(self, make_piece))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    self->is_streaming = true;
    if (self->sending.length == 0) {
        if (!call_is_idle_else_suspend(self))
            return 0;
        self->sending = self->next;
        if (self->sending.length == 0)
            return api_is_cut_short(self->request) ? MHD_CONTENT_READER_END_WITH_ERROR
                                                   : MHD_CONTENT_READER_END_OF_STREAM;
        /* A job after the last piece would keep the array pinned past the end of the reply. */
        bool is_last =
            (int64_t)(self->sent + self->sending.length) == api_get_reply(self->request)->length;
        if (!is_last && !call_start(self, make_piece))
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    return hand_on(self, block, capacity);
}

static struct MHD_Response *create_from_tails(const api_reply *reply)
{
    struct MHD_IoVec *parts = calloc(reply->tail_count + 1, sizeof *parts);
    if (!parts)
        return NULL;
    parts[0] = (struct MHD_IoVec){reply->head.data, reply->head.length};
    for (size_t i = 0; i < reply->tail_count; i++)
        parts[i + 1] = (struct MHD_IoVec){reply->tails[i].data, reply->tails[i].length};
    struct MHD_Response *response =
        MHD_create_response_from_iovec(parts, (unsigned)reply->tail_count + 1, NULL, NULL);
    free(parts);
    return response;
}

static struct MHD_Response *create(call *self, const api_reply *reply)
{
    if (reply->has_pieces) {
        self->sending = reply->head;
        uint64_t length = reply->length < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)reply->length;
        if (reply->brief_piece && call_charge(self, reply->brief_piece))
            return MHD_create_response_from_callback(length, reply->brief_piece, write_pieces, self,
                                                     NULL);
        /* A full daemon can still be read, if more slowly. */
        size_t block = call_charge(self, BLOCK_SIZE) ? BLOCK_SIZE : FREE_BLOCK_SIZE;
        return MHD_create_response_from_callback(length, block, read_pieces, self, NULL);
    }
    self->sent = strcmp(self->method, "HEAD") == 0 ? 0 : (uint64_t)reply->length;
    if (reply->tail_count)
        return create_from_tails(reply);
    return MHD_create_response_from_buffer(reply->head.length, (void *)reply->head.data,
                                           MHD_RESPMEM_PERSISTENT);
}

static bool add(struct MHD_Response *response, const char *name, const char *value)
{
    return MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_cors(struct MHD_Response *response, const char *origin)
{
    return add(response, "Access-Control-Allow-Origin", origin) &&
           add(response, "Vary", "Origin") &&
           add(response, "Access-Control-Expose-Headers",
               "ETag, Tensor-Shape, Tensor-Dtype, Tensor-Range, Retry-After");
}

static bool add_own_headers(const call *self, struct MHD_Response *response)
{
    bool is_last = self->is_surplus || atomic_load(&self->site->is_stopping);
    /* An older browser does not say that a request comes from an image on another site. */
    bool is_open = !self->site->token.is_required && strcmp(self->method, "GET") == 0;
    return (!is_last || add(response, "Connection", "close")) &&
           (!is_open || add(response, "Cross-Origin-Resource-Policy", "same-origin")) &&
           (!self->allowed_origin || add_cors(response, self->allowed_origin));
}

static enum MHD_Result queue(call *self, int status, struct MHD_Response *response, bool is_whole)
{
    self->status = status;
    is_whole = is_whole && add_own_headers(self, response);
    enum MHD_Result result =
        is_whole ? MHD_queue_response(self->connection, (unsigned)status, response) : MHD_NO;
    if (response)
        MHD_destroy_response(response);
    return result;
}

enum MHD_Result response_queue(call *self)
{
    const api_reply *reply = api_get_reply(self->request);
    struct MHD_Response *response = create(self, reply);
    bool is_whole = response != NULL;
    for (size_t i = 0; is_whole && i < reply->header_count; i++)
        is_whole = add(response, reply->headers[i].name, reply->headers[i].value);
    return queue(self, reply->status, response, is_whole);
}

enum MHD_Result response_queue_preflight(call *self)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    bool is_whole =
        response &&
        add(response, "Access-Control-Allow-Methods", "GET, HEAD, PUT, POST, PATCH, DELETE") &&
        add(response, "Access-Control-Allow-Headers",
            "Accept, Authorization, Content-Type, If-Match, If-None-Match, Tensord-Group") &&
        add(response, "Access-Control-Max-Age", "600");
    return queue(self, MHD_HTTP_NO_CONTENT, response, is_whole);
}

static void print_early_head(FILE *out, const call *self, const api_reply *reply)
{
    fprintf(out, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %zu\r\n", reply->status,
            MHD_get_reason_phrase_for((unsigned)reply->status), reply->head.length);
    for (size_t i = 0; i < reply->header_count; i++)
        fprintf(out, "%s: %s\r\n", reply->headers[i].name, reply->headers[i].value);
    if (self->allowed_origin)
        fprintf(out, "Access-Control-Allow-Origin: %s\r\n", self->allowed_origin);
    fputs("\r\n", out);
}

static gnutls_session_t tls_session(const call *self)
{
    return site_has_tls(self->site)
               ? MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)
                     ->tls_session
               : NULL;
}

/* Nothing else is on its way out, so the socket has room. */
static void send_directly(const call *self, const char *bytes, size_t length)
{
    if (tls_session(self))
        gnutls_record_send(tls_session(self), bytes, length);
    else
        send(call_socket(self), bytes, length, MSG_MORE);
}

void response_send_early(call *self)
{
    const api_reply *reply = api_get_reply(self->request);
    char head[EARLY_HEAD_SIZE] = "";
    FILE *out = fmemopen(head, sizeof head, "w");
    if (out) {
        print_early_head(out, self, reply);
        fclose(out);
        send_directly(self, head, strnlen(head, sizeof head));
        send_directly(self, reply->head.data, reply->head.length);
        self->status = reply->status;
        self->sent = reply->head.length;
    }
    shutdown(call_socket(self), SHUT_WR);
}
