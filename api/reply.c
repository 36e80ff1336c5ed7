#include "api/reply.h"

#include "api/encoder.h"
#include "api/json/write.h"
#include "api/members.h"

#include <assert.h>

void reply_header(api_request *request, const char *name, const char *value)
{
    api_reply *reply = &request->reply;
    assert(reply->header_count < API_MOST_HEADERS);
    reply->headers[reply->header_count].name = name;
    reply->headers[reply->header_count++].value = value;
}

void reply_etag(api_request *request, int64_t version)
{
    request->etag[0] = '"';
    stpcpy(tl_literal_print(request->etag + 1, TL_INT64, &version), "\"");
    reply_header(request, "ETag", request->etag);
}

void reply_start(api_request *request, int status, const char *media_type)
{
    request->reply.status = status;
    if (media_type)
        reply_header(request, "Content-Type", media_type);
}

text *reply_json(api_request *request, int status, char bracket)
{
    reply_start(request, status, "application/json");
    write_open(&request->out, NULL, bracket);
    request->closing = bracket == '{' ? "}\n" : "]\n";
    return &request->out;
}

void reply_add_tail(api_request *request, api_bytes tail)
{
    if (tail.length)
        text_append(&request->tails, &tail, sizeof tail);
    request->reply.length += (int64_t)tail.length;
}

bool reply_finish(api_request *request)
{
    api_reply *reply = &request->reply;
    if (request->closing && !reply->has_pieces)
        text_put(&request->out, request->closing);
    reply->head = (api_bytes){request->out.bytes, request->out.length};
    if (reply->length >= 0)
        reply->length += (int64_t)reply->head.length;
    reply->tails = (const void *)request->tails.bytes;
    reply->tail_count = request->tails.length / sizeof(api_bytes);
    return text_require_whole(request->cx, &request->out) &&
           text_require_whole(request->cx, &request->tails);
}

void reply_clear(api_request *request)
{
    request->reply = (api_reply){0};
    request->closing = NULL;
    text_free(&request->out);
    encoder_free(request->encoder);
    request->encoder = NULL;
    text_free(&request->tails);
    members_free(&request->pinned);
}

static int http_status(tl_status status)
{
    static const int statuses[TL_STORAGE_FAILED + 1] = {
        [TL_BAD_REQUEST] = 400,   [TL_FORBIDDEN] = 403,      [TL_GONE] = 410,
        [TL_NOT_FOUND] = 404,     [TL_IMMUTABLE] = 409,      [TL_PRECONDITION_FAILED] = 412,
        [TL_TOO_LARGE] = 413,     [TL_DEVICE_FAILED] = 500,  [TL_BUSY] = 503,
        [TL_OUT_OF_MEMORY] = 507, [TL_STORAGE_FAILED] = 507,
    };
    return statuses[status] ? statuses[status] : 422;
}

/* The problems that are HTTP's own. */
static const char *code_of(int status)
{
    switch (status) {
    case 401:
        return "unauthorized";
    case 403:
        return tl_status_name(TL_FORBIDDEN);
    case 405:
        return "method_not_allowed";
    default:
        return tl_status_name(status == 503 ? TL_BUSY : TL_BAD_REQUEST);
    }
}

/* The title is the code as words: "Out of bounds". */
static void write_title(text *out, const char *code)
{
    char title[32];
    size_t length = strnlen(code, sizeof title - 1);
    for (size_t i = 0; i < length; i++)
        title[i] = (char)(code[i] == '_' ? ' ' : i == 0 ? code[i] - 'a' + 'A' : code[i]);
    title[length] = '\0';
    write_word(out, "title", title);
}

static void write_report(text *out, int status, const char *code, const char *detail)
{
    write_open(out, NULL, '{');
    write_integer(out, "status", status);
    write_title(out, code);
    write_word(out, "code", code);
    write_string(out, "detail", detail);
    write_close(out, '}');
}

void write_problem(text *out, const tl_context *cx)
{
    write_report(out, http_status(cx->status), tl_status_name(cx->status), cx->message);
}

static void refuse_without_memory(api_request *request)
{
    static const char body[] =
        "{\"status\":507,\"title\":\"Out of memory\",\"code\":\"out_of_memory\","
        "\"detail\":\"the system is out of memory\"}\n";
    reply_clear(request);
    reply_start(request, http_status(TL_OUT_OF_MEMORY), "application/problem+json");
    request->reply.head = (api_bytes){body, strlen(body)};
    request->reply.length = (int64_t)strlen(body);
}

/* The detail is the context's message. */
static void report(api_request *request, int status, const char *code)
{
    reply_clear(request);
    request->code = code;
    reply_start(request, status, "application/problem+json");
    if (status == 401)
        reply_header(request, "WWW-Authenticate", "Bearer");
    if (status == 503)
        reply_header(request, "Retry-After", "1");
    write_report(&request->out, status, code, request->cx->message);
    text_put(&request->out, "\n");
    if (!reply_finish(request))
        refuse_without_memory(request);
}

void reply_refusal(api_request *request, int status, const char *detail)
{
    tl_recover(request->cx);
    tl_set_error(request->cx, TL_BAD_REQUEST, "%s", detail);
    report(request, status, code_of(status));
}

void reply_problem(api_request *request)
{
    if (!request->unmodified_version) {
        report(request, http_status(request->cx->status), tl_status_name(request->cx->status));
        return;
    }
    reply_clear(request);
    reply_start(request, 304, NULL);
    reply_etag(request, request->unmodified_version);
}
