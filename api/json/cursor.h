/* Steps through JSON text that is too bulky for a tree. A NUL follows the end of the text. */
#ifndef API_JSON_CURSOR_H
#define API_JSON_CURSOR_H

#include <tensorlayout.h>

typedef struct cursor {
    const char *at, *end;
} cursor;

/* Skips white space and returns the next byte. */
static inline char cursor_peek(cursor *self)
{
    while (*self->at == ' ' || *self->at == '\n' || *self->at == '\r' || *self->at == '\t')
        self->at++;
    return *self->at;
}

static inline bool cursor_take(cursor *self, char expected)
{
    bool found = cursor_peek(self) == expected;
    self->at += found;
    return found;
}

/* From an opening quote to just past the closing one. False if there is none. */
bool cursor_skip_string(cursor *self);

/* Steps over a literal or a nested list of them, checking only that its brackets close. */
bool cursor_skip_literals(tl_context *cx, cursor *self);

/* Fails with TL_BAD_REQUEST, quoting what stands where `expected` should. */
bool cursor_fail(tl_context *cx, const cursor *self, const char *expected);

#endif
