#include "api/upload.h"

#include "api/binary.h"
#include "api/fields.h"
#include "api/routes.h"

#include <stdlib.h>
#include <strings.h>

typedef enum phase {
    SNIFFING,     /* waiting for enough bytes to see the .npy magic */
    NPY_PREFIX,   /* waiting for the header's length */
    NPY_HEADER,   /* waiting for the rest of the header */
    MAYBE_A_LIST, /* raw by its query, but so far it reads like a JSON list */
    MEASURING,    /* raw and chunked, and only its length can tell its shape */
    JSON,
    DECODING,
} phase;

/* Until the phase is DECODING, every byte so far is in request->body. */
struct upload {
    phase phase;
    size_t header_size;
    binary binary;
};

static bool is_octet_stream(const api_request *request)
{
    static const char type[] = "application/octet-stream";
    const char *sent = request->head.content_type;
    return sent && strncasecmp(sent, type, strlen(type)) == 0 && strchr("; \t", sent[strlen(type)]);
}

static bool is_said_to_be_raw(const api_request *request)
{
    if (field_get(request->query, "shape"))
        return true;
    return request->route->body == BODY_VALUES &&
           (field_get(request->query, "from_dtype") || is_octet_stream(request));
}

static bool check_json_length(api_request *request, size_t length)
{
    size_t limit = request->service->options.max_json;
    return length <= limit ||
           tl_fail(request->cx, TL_TOO_LARGE,
                   "the JSON body is longer than the %zu bytes of --max-json; large arrays go "
                   "faster as .npy or raw",
                   limit);
}

/* With a known length, the text is allocated once. */
static bool expect_json(api_request *request)
{
    int64_t length = request->head.body_length;
    if (length < 0)
        return check_json_length(request, request->body.length);
    if (!check_json_length(request, (size_t)length))
        return false;
    text_room(&request->body, (size_t)length - request->body.length);
    return text_require_whole(request->cx, &request->body);
}

bool upload_begin(api_request *request)
{
    if (request->route->body == BODY_NONE)
        return true;
    if (request->route->body == BODY_JSON)
        return expect_json(request);
    request->upload = store_calloc(request->cx, 1, sizeof *request->upload);
    return request->upload != NULL;
}

static bool start_decoding(api_request *request, upload *self)
{
    bool opened = self->phase == NPY_HEADER
                      ? binary_open_npy(request, &self->binary, self->header_size)
                      : binary_open_raw(request, &self->binary);
    self->phase = DECODING;
    bool fed = opened &&
               binary_feed(request->cx, &self->binary, request->body.bytes, request->body.length);
    text_free(&request->body);
    return fed;
}

static bool start_raw(api_request *request, upload *self)
{
    if (request->head.body_length >= 0 || !binary_needs_length(request))
        return start_decoding(request, self);
    self->phase = MEASURING;
    return true;
}

/* Whether the body, from `from` on, could belong to a list of literals. */
static bool may_be_a_list(const text *body, size_t from)
{
    static const char alphabet[] = "[], \t\r\n\"0123456789+-.eEtrufalsNInity";
    cursor source = document_source(body);
    char first = cursor_peek(&source);
    if (from > 0 && body->bytes + from > source.at)
        source.at = body->bytes + from;
    return (first == '[' || source.at == source.end) &&
           source.at + strspn(source.at, alphabet) == source.end;
}

static bool is_a_list(tl_context *cx, const text *body)
{
    cursor whole = document_source(body), item = whole;
    bool is_list =
        cursor_peek(&whole) == '[' && cursor_skip_literals(cx, &whole) && !cursor_peek(&whole);
    for (double ignored; is_list && *(item.at += strspn(item.at, "[], \t\r\n\""));) {
        item.at = tl_literal_parse(cx, item.at, item.end, TL_FLOAT64, &ignored);
        is_list = item.at != NULL;
    }
    tl_recover(cx);
    return is_list;
}

static bool choose_format(api_request *request, upload *self)
{
    bool is_raw = is_said_to_be_raw(request), is_declared = is_octet_stream(request);
    bool bytes_are_the_array = is_declared && field_get(request->query, "shape");
    if (!bytes_are_the_array && tl_npy_has_magic(request->body.bytes, request->body.length)) {
        self->phase = NPY_PREFIX;
        return true;
    }
    if (!is_raw) {
        self->phase = JSON;
        return expect_json(request);
    }
    if (is_declared || !may_be_a_list(&request->body, 0))
        return start_raw(request, self);
    self->phase = MAYBE_A_LIST;
    return true;
}

/* Moves through the phases that the body so far allows. The bytes from `fresh` on are new. */
static bool advance(api_request *request, upload *self, size_t fresh, bool is_whole)
{
    const text *body = &request->body;
    if (self->phase == SNIFFING && (is_whole || body->length >= TL_NPY_MAGIC_SIZE) &&
        !choose_format(request, self))
        return false;
    if (self->phase == NPY_PREFIX && (is_whole || body->length >= TL_NPY_PREFIX_SIZE)) {
        if (!tl_npy_header_size(request->cx, body->bytes, body->length, &self->header_size))
            return false;
        self->phase = NPY_HEADER;
    }
    if (self->phase == NPY_HEADER && body->length >= self->header_size)
        return start_decoding(request, self);
    if (self->phase == MAYBE_A_LIST && !is_whole &&
        (body->length > request->service->options.max_json || !may_be_a_list(body, fresh)))
        return start_raw(request, self);
    return true;
}

bool upload_receive(api_request *request, const char *bytes, size_t length)
{
    upload *self = request->upload;
    if (request->route->body == BODY_NONE)
        return !request_is_get(request) ||
               tl_fail(request->cx, TL_BAD_REQUEST, "a GET has no body; use the query");
    if (self && self->phase == DECODING)
        return binary_feed(request->cx, &self->binary, bytes, length);
    size_t fresh = request->body.length;
    if ((!self || self->phase == JSON) && !check_json_length(request, fresh + length))
        return false;
    text_append(&request->body, bytes, length);
    return text_require_whole(request->cx, &request->body) &&
           (!self || advance(request, self, fresh, false));
}

static bool finish_binary(api_request *request, upload *self)
{
    tl_context *cx = request->cx;
    if (self->phase == NPY_HEADER)
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the .npy file is too short: it has %zu bytes, but its header alone has %zu",
                       request->body.length, self->header_size);
    if (self->phase == MAYBE_A_LIST && is_a_list(cx, &request->body))
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the body is ambiguous: the query describes raw bytes, but it reads as a "
                       "JSON list; drop \"%s\" from the query, or send application/octet-stream",
                       field_get(request->query, "shape") ? "shape" : "from_dtype");
    if (self->phase != DECODING)
        request->head.body_length = (int64_t)request->body.length;
    return (self->phase == DECODING || start_decoding(request, self)) &&
           binary_finish(cx, &self->binary);
}

bool upload_finish(api_request *request)
{
    upload *self = request->upload;
    if (request->route->body == BODY_NONE || request->document.root)
        return true;
    if (self && !advance(request, self, request->body.length, true))
        return false;
    if (self && self->phase != JSON)
        return finish_binary(request, self);
    if (document_parse(request->cx, &request->document, &request->body, self != NULL))
        return true;
    cursor source = document_source(&request->body);
    bool looks_like_json = strchr("{[", cursor_peek(&source)) && source.at[0];
    return self && !looks_like_json &&
           tl_fail_in(request->cx, "neither .npy nor raw (which needs %s), so read as JSON",
                      request->route->body == BODY_VALUES
                          ? "from_dtype, or the type application/octet-stream"
                          : "shape and dtype in the query");
}

bool upload_array(const api_request *request, store_array *array)
{
    const upload *self = request->upload;
    if (self->phase == DECODING)
        *array = self->binary.array;
    return self->phase == DECODING;
}

void upload_free(upload *self)
{
    if (self)
        binary_close(&self->binary);
    free(self);
}
