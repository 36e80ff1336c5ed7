#include "api/json/cursor.h"

#include <string.h>

bool cursor_skip_string(cursor *self)
{
    for (const char *at = self->at + 1;; at += 2) {
        at += strcspn(at, "\"\\");
        if (*at == '"') {
            self->at = at + 1;
            return true;
        }
        if (!*at || !at[1])
            return false;
    }
}

static bool skip_list(cursor *self)
{
    size_t depth = 0;
    do {
        self->at += strcspn(self->at, "[]\"");
        if (*self->at == '[' || *self->at == ']')
            depth = *self->at++ == '[' ? depth + 1 : depth - 1;
        else if (!*self->at || !cursor_skip_string(self))
            return false;
    } while (depth > 0);
    return true;
}

bool cursor_skip_literals(tl_context *cx, cursor *self)
{
    char first = cursor_peek(self);
    if (first == '[')
        return skip_list(self) || cursor_fail(cx, self, "']'");
    if (first == '"')
        return cursor_skip_string(self) || cursor_fail(cx, self, "a closed string");
    size_t length = strspn(self->at, "0123456789+-.eEtrufalsNInity");
    self->at += length;
    return length > 0 || cursor_fail(cx, self, "a number or a list");
}

bool cursor_fail(tl_context *cx, const cursor *self, const char *expected)
{
    if (self->at == self->end)
        return tl_fail(cx, TL_BAD_REQUEST, "bad JSON: expected %s, but the body ends", expected);
    if (!*self->at)
        return tl_fail(cx, TL_BAD_REQUEST, "bad JSON: expected %s, not a NUL byte", expected);
    return tl_fail(cx, TL_BAD_REQUEST, "bad JSON: expected %s at '%.24s'", expected, self->at);
}
