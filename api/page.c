#include "api/page.h"

#include "api/fields.h"
#include "api/json/write.h"
#include "api/reply.h"

#include <inttypes.h>
#include <sys/param.h>

enum { DEFAULT_PAGE = 1000, LONGEST_PAGE = 10000 };

bool page_start(page *self, api_request *request, const char *key)
{
    tl_context *cx = request->cx;
    *self = (page){request, "", "", .room = DEFAULT_PAGE};
    if (!field_string(cx, request->query, "prefix", &self->prefix) ||
        !field_string(cx, request->query, "after", &self->after) ||
        !field_integer(cx, request->query, "limit", &self->room))
        return false;
    if (self->room < 1)
        return tl_fail(cx, TL_BAD_VALUE, "limit: must be at least 1, not %" PRId64, self->room);
    self->room = MIN(self->room, LONGEST_PAGE);
    write_open(reply_json(request, 200, '{'), key, '[');
    return request_pace(request, (size_t)self->room);
}

bool page_skip_item(page *self)
{
    return request_pace(self->request, ++self->skipped);
}

text *page_open_item(page *self, const char *name)
{
    self->has_more = self->room-- == 0;
    if (self->has_more)
        return NULL;
    stpcpy(self->last_name, name);
    write_open(&self->request->out, NULL, '{');
    return &self->request->out;
}

bool page_finish(const page *self)
{
    text *out = &self->request->out;
    write_close(out, ']');
    if (self->has_more)
        write_string(out, "next", self->last_name);
    else
        write_raw(out, "next", "null");
    return tl_ok(self->request->cx);
}
