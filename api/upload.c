#include "api/upload.h"

#include "api/binary.h"
#include "api/fields.h"
#include "api/groups/checkpoint.h"
#include "api/media.h"
#include "api/named.h"
#include "api/routes.h"
#include "api/sniff.h"
#include "api/traits.h"

#include <stdlib.h>

typedef enum phase {
    SNIFFING,   /* waiting for enough bytes to see the .npy magic */
    NPY_PREFIX, /* waiting for the header's length */
    NPY_HEADER, /* waiting for the rest of the header */
    MAYBE_JSON, /* raw by its query, but so far it reads like JSON */
    RAW,        /* waiting, if only its length can tell its shape */
    JSON,
    DECODING,
} phase;

/* Until the phase is DECODING, every byte so far is in request->body. */
struct upload {
    phase phase;
    size_t header_size, examined;
    binary binary;
    checkpoint *file; /* in place of all the above, for a group */
};

static bool is_octet_stream(const api_request *request)
{
    return media_is(request->head.content_type, FORMAT_RAW);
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

/* Spares a client a long upload that the commit would refuse. The commit checks again. */
static bool check_prospects(api_request *request)
{
    store_array old;
    if (!request->name || (uint64_t)request->head.body_length <= BRIEF_BODY)
        return true;
    if (request->route->body == BODY_VALUES)
        return named_peek(request, &old) &&
               traits_require_writable(request->cx, request->name, &old);
    bool exists = store_peek(request->service->store, request->name, &old);
    return named_require_replaceable(request, request->name, exists ? &old : NULL);
}

bool upload_begin(api_request *request)
{
    if (request->route->body == BODY_NONE)
        return true;
    if (request->route->body == BODY_JSON)
        return expect_json(request);
    upload *self = request->upload = store_calloc(request->cx, 1, sizeof *self);
    if (self && request->route->body == BODY_CHECKPOINT)
        return (self->file = checkpoint_new(request)) != NULL;
    return self && check_prospects(request);
}

/* If the array cannot be opened, all stays as it was, for another try. */
static bool start_decoding(api_request *request, upload *self)
{
    if (!(self->phase == NPY_HEADER ? binary_open_npy(request, &self->binary, self->header_size)
                                    : binary_open_raw(request, &self->binary))) {
        binary_close(&self->binary);
        return false;
    }
    self->phase = DECODING;
    bool fed = binary_feed(request->cx, &self->binary, request->body.bytes, request->body.length);
    text_free(&request->body);
    return fed;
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
    self->phase = !is_declared && sniff_may_be_json(&request->body, 0) ? MAYBE_JSON : RAW;
    return true;
}

/* Moves through the phases that the body so far allows. */
static bool advance(api_request *request, upload *self, bool is_whole)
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
    if (self->phase == MAYBE_JSON && !is_whole &&
        (body->length > request->service->options.max_json ||
         !sniff_may_be_json(body, self->examined)))
        self->phase = RAW;
    self->examined = body->length;
    if (self->phase == RAW && (request->head.body_length >= 0 || !binary_needs_length(request)))
        return start_decoding(request, self);
    return true;
}

bool upload_advance(api_request *request, bool patient)
{
    upload *self = request->upload;
    bool advanced =
        self->file ? checkpoint_advance(self->file, patient) : advance(request, self, false);
    request->is_behind = request->cx->status == TL_BUSY && !request->body.failure;
    if (request->is_behind)
        tl_recover(request->cx);
    return advanced || request->is_behind;
}

bool upload_receive(api_request *request, const char *bytes, size_t length)
{
    upload *self = request->upload;
    if (request->route->body == BODY_NONE)
        return !request_is_get(request) ||
               tl_fail(request->cx, TL_BAD_REQUEST, "a GET has no body; use the query");
    if (self && self->phase == DECODING)
        return binary_feed(request->cx, &self->binary, bytes, length);
    if (self && self->file && checkpoint_is_streaming(self->file))
        return checkpoint_feed(self->file, bytes, length);
    if ((!self || self->phase == JSON) &&
        !check_json_length(request, request->body.length + length))
        return false;
    text_append(&request->body, bytes, length);
    return text_require_whole(request->cx, &request->body) &&
           (!self || upload_advance(request, false));
}

static bool finish_binary(api_request *request, upload *self)
{
    tl_context *cx = request->cx;
    if (self->phase == NPY_HEADER)
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the .npy file is too short: it has %zu bytes, but its header alone has %zu",
                       request->body.length, self->header_size);
    if (self->phase == MAYBE_JSON && sniff_is_json_array(cx, &request->body))
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the body is ambiguous: the query describes raw bytes, but it reads as "
                       "JSON; drop \"%s\" from the query, or send application/octet-stream",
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
    if (self && self->file)
        return checkpoint_finish(self->file);
    if (self && !advance(request, self, true))
        return false;
    if (self && self->phase != JSON)
        return finish_binary(request, self);
    if (!sniff_rule_out_mistakes(request->cx, &request->body))
        return false;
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

checkpoint *upload_checkpoint(const api_request *request)
{
    return request->upload->file;
}

bool upload_is_shapeless(const api_request *request)
{
    const upload *self = request->upload;
    return self->phase == DECODING && !self->binary.is_npy && !field_get(request->query, "shape");
}

void upload_free(upload *self)
{
    if (!self)
        return;
    binary_close(&self->binary);
    checkpoint_free(self->file);
    free(self);
}
