#include "api/reply.h"

#include "api/encoder.h"
#include "api/json/write.h"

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

bool reply_finish(api_request *request)
{
    api_reply *reply = &request->reply;
    if (request->closing && !reply->has_pieces)
        text_put(&request->out, request->closing);
    reply->head = (api_bytes){request->out.bytes, request->out.length};
    if (reply->length >= 0)
        reply->length += (int64_t)(reply->head.length + reply->tail.length);
    return text_require_whole(request->cx, &request->out);
}

void reply_clear(api_request *request)
{
    request->reply = (api_reply){0};
    request->closing = NULL;
    text_free(&request->out);
    encoder_free(request->encoder);
    request->encoder = NULL;
    store_buffer_unref(request->pinned);
    request->pinned = NULL;
}

static int http_status(tl_status status)
{
    switch (status) {
    case TL_BAD_REQUEST:
        return 400;
    case TL_NOT_FOUND:
        return 404;
    case TL_IMMUTABLE:
        return 409;
    case TL_PRECONDITION_FAILED:
        return 412;
    case TL_TOO_LARGE:
        return 413;
    case TL_DEVICE_FAILED:
        return 500;
    case TL_BUSY:
        return 503;
    case TL_OUT_OF_MEMORY:
        return 507;
    default:
        return 422;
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
    static const char report[] =
        "{\"status\":507,\"title\":\"Out of memory\",\"code\":\"out_of_memory\","
        "\"detail\":\"the system is out of memory\"}\n";
    reply_clear(request);
    reply_start(request, http_status(TL_OUT_OF_MEMORY), "application/problem+json");
    request->reply.head = (api_bytes){report, strlen(report)};
    request->reply.length = (int64_t)strlen(report);
}

void reply_refusal(api_request *request, int status, const char *code, const char *detail)
{
    reply_clear(request);
    reply_start(request, status, "application/problem+json");
    if (status == 503)
        reply_header(request, "Retry-After", "1");
    write_report(&request->out, status, code, detail);
    text_put(&request->out, "\n");
    if (!reply_finish(request))
        refuse_without_memory(request);
}

void reply_problem(api_request *request)
{
    const tl_context *cx = request->cx;
    if (!request->unmodified_version) {
        reply_refusal(request, http_status(cx->status), tl_status_name(cx->status), cx->message);
        return;
    }
    reply_clear(request);
    reply_start(request, 304, NULL);
    reply_etag(request, request->unmodified_version);
}
