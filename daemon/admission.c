#include "daemon/admission.h"

#include "daemon/guard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct headers {
    api_head api;
    const char *host, *origin, *length, *coding, *preflight_method;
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
        {"Transfer-Encoding", offsetof(headers, coding), false},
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
    api_refuse(self->request, status, status == MHD_HTTP_FORBIDDEN ? "forbidden" : "bad_request",
               detail);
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
    return true;
}

static bool check_sender(const admission *rules, call *self, const headers *found)
{
    if (rules->checks_host && found->host && !guard_knows_host(rules->settings, found->host))
        return refuse(self, MHD_HTTP_FORBIDDEN,
                      "the Host \"%.256s\" is not loopback; --allow-host would accept it",
                      found->host);
    if (!found->origin || guard_is_own_origin(found->origin, found->host))
        return true;
    if (!guard_allows_origin(rules->settings, found->origin))
        return refuse(
            self, MHD_HTTP_FORBIDDEN,
            "pages from \"%.256s\" may not call this daemon; --allow-origin would let them",
            found->origin);
    self->allowed_origin = found->origin;
    self->is_preflight = found->preflight_method && strcmp(found->api.method, "OPTIONS") == 0;
    return true;
}

bool admission_begin(const admission *rules, call *self, const char *method)
{
    headers found = {.api.method = method};
    MHD_get_connection_values(self->connection, MHD_HEADER_KIND, note_header, &found);
    self->has_begun = true;
    if (!check_framing(self, &found) || !check_sender(rules, self, &found))
        return false;
    found.api.body_length = self->unread;
    return self->is_preflight || api_begin(self->request, &found.api);
}
