#include "daemon/admission.h"

#include "daemon/guard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct headers {
    api_head api;
    const char *host, *origin, *length, *coding, *preflight_method, *authorization;
    const char *compression, *fetch_site, *fetch_mode;
    const char *repeated; /* a header that must not come twice, and did */
} headers;

static enum MHD_Result note_header(void *closure, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    static const struct {
        const char *name;
        size_t field;
        bool may_repeat;
    } wanted[] = {
        {"Host", offsetof(headers, host), false},
        {"Content-Length", offsetof(headers, length), false},
        {"Content-Type", offsetof(headers, api.content_type), true},
        {"Accept", offsetof(headers, api.accept), true},
        {"If-Match", offsetof(headers, api.if_match), false},
        {"If-None-Match", offsetof(headers, api.if_none_match), false},
        {"Tensord-Group", offsetof(headers, api.group), false},
        {"Authorization", offsetof(headers, authorization), false},
        {"Sec-Fetch-Site", offsetof(headers, fetch_site), true},
        {"Sec-Fetch-Mode", offsetof(headers, fetch_mode), true},
        {"Transfer-Encoding", offsetof(headers, coding), false},
        {"Content-Encoding", offsetof(headers, compression), false},
        {"Origin", offsetof(headers, origin), false},
        {"Access-Control-Request-Method", offsetof(headers, preflight_method), false},
    };
    headers *found = closure;
    for (size_t i = 0; i < sizeof wanted / sizeof wanted[0]; i++) {
        if (strcasecmp(name, wanted[i].name) != 0)
            continue;
        const char **field = (const char **)((char *)found + wanted[i].field);
        if (!*field)
            *field = value;
        else if (!wanted[i].may_repeat && strcmp(*field, value) != 0)
            found->repeated = wanted[i].name;
        break;
    }
    return MHD_YES;
}

__attribute__((format(printf, 3, 4))) static bool refuse(call *self, int status, const char *format,
                                                         ...)
{
    char detail[TL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    api_refuse(self->request, status, detail);
    return false;
}

/* libmicrohttpd accepts all of these, and a proxy could then disagree on where the body ends. */
static bool check_framing(call *self, const headers *found)
{
    self->unread = -1;
    if (found->repeated)
        return refuse(self, MHD_HTTP_BAD_REQUEST,
                      "the header %s comes twice, with different values", found->repeated);
    if (found->coding && found->length)
        return refuse(self, MHD_HTTP_BAD_REQUEST,
                      "a request has Content-Length or Transfer-Encoding, not both");
    if (found->coding && strcasecmp(found->coding, "chunked") != 0)
        return refuse(self, MHD_HTTP_BAD_REQUEST,
                      "Transfer-Encoding must be chunked, not \"%.64s\"", found->coding);
    if (!found->coding)
        self->unread = found->length ? strtoll(found->length, NULL, 10) : 0;
    return !found->compression || strcasecmp(found->compression, "identity") == 0 ||
           refuse(self, MHD_HTTP_BAD_REQUEST,
                  "the body has the Content-Encoding \"%.64s\"; send it uncompressed",
                  found->compression);
}

/* No page has the token, and no browser can reach a Unix socket. */
static bool check_host(call *self, const char *host)
{
    const site *at = self->site;
    return at->token.is_required || at->listener.is_unix || !host || guard_knows_host(at, host) ||
           refuse(self, MHD_HTTP_FORBIDDEN,
                  "a daemon with no token does not answer to the Host \"%.256s\"; --allow-host "
                  "would accept it",
                  host);
}

/* A page sends no Origin for an image or a script. Following a link is harmless. */
static bool is_embedded_elsewhere(const headers *found)
{
    return found->fetch_site && strstr(found->fetch_site, "-site") &&
           !(found->fetch_mode && strcmp(found->fetch_mode, "navigate") == 0);
}

static bool check_origin(call *self, const headers *found)
{
    if (found->origin ? guard_is_own_origin(self->site, found->origin, found->host)
                      : !is_embedded_elsewhere(found))
        return true;
    if (!found->origin || !guard_allows_origin(self->site, found->origin))
        return refuse(
            self, MHD_HTTP_FORBIDDEN,
            "pages from \"%.256s\" may not call this daemon; --allow-origin would let them",
            found->origin ? found->origin : "another site");
    self->allowed_origin = found->origin;
    self->is_preflight = found->preflight_method && strcmp(self->method, "OPTIONS") == 0;
    return true;
}

static bool check_token(call *self, const headers *found)
{
    return token_accepts(&self->site->token, found->authorization) ||
           api_is_public(self->request) ||
           refuse(self, MHD_HTTP_UNAUTHORIZED, "%s",
                  found->authorization
                      ? "the Authorization header is not \"Bearer\" and this daemon's token"
                      : "this call needs the header \"Authorization: Bearer <token>\"");
}

/*
 * libmicrohttpd lists a reply's parts in what the request has left of the connection's buffer, and
 * aborts if they do not fit. It also stalls on more than one system call takes.
 */
static size_t count_room_for_tails(const call *self)
{
    enum { MOST_TAILS = 512, USUAL_HEAD_SIZE = 4 << 10, USUAL_VALUES = 64 };
    const enum MHD_ValueKind kinds = MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND;
    size_t size = MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
                      ->header_size;
    bool is_usual = self->unread == 0 && size <= USUAL_HEAD_SIZE &&
                    MHD_get_connection_values(self->connection, kinds, NULL, NULL) <= USUAL_VALUES;
    return is_usual ? MOST_TAILS : 1;
}

bool admission_begin(call *self, const char *method)
{
    headers found = {0};
    self->method = method;
    MHD_get_connection_values(self->connection, MHD_HEADER_KIND, note_header, &found);
    api_route_request(self->request, method);
    if (!check_framing(self, &found) || !check_host(self, found.host) ||
        !check_origin(self, &found))
        return false;
    if (self->is_surplus)
        return refuse(self, MHD_HTTP_SERVICE_UNAVAILABLE,
                      "there is no room for this request beside those that are at work");
    found.api.body_length = self->unread;
    found.api.most_tails = count_room_for_tails(self);
    return self->is_preflight ||
           (check_token(self, &found) && api_begin(self->request, &found.api));
}
