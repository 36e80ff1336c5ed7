/* A growing byte string. A failure to grow sticks, so a run of appends needs one check. */
#ifndef API_TEXT_H
#define API_TEXT_H

#include "lib/store/buffer.h"

#include <string.h>

/*
 * Start from {.memory = budget}, or with none for a text that is known to be short. Once it has any
 * bytes, a NUL follows them.
 */
typedef struct text {
    char *bytes;
    size_t length, capacity;
    store_memory *memory;
    store_buffer *charged; /* holds the bytes, unless they are few */
    tl_status failure;
} text;

void text_free(text *self);

#define TEXT_FOR_SCOPE(name, budget) \
    __attribute__((cleanup(text_free))) text name = {.memory = (budget)}

/* The rare half of text_room. */
char *text_grow(text *self, size_t extra);

/* Makes room for `extra` more bytes and returns where they go, or NULL. */
static inline char *text_room(text *self, size_t extra)
{
    bool fits = !self->failure && self->length + extra < self->capacity;
    return fits ? self->bytes + self->length : text_grow(self, extra);
}

/* Counts in bytes that were written to the room. */
static inline void text_advance(text *self, size_t length)
{
    self->length += length;
    self->bytes[self->length] = '\0';
}

static inline void text_append(text *self, const void *bytes, size_t length)
{
    char *room = text_room(self, length);
    if (!room)
        return;
    memcpy(room, bytes, length);
    text_advance(self, length);
}

static inline void text_put(text *self, const char *string)
{
    text_append(self, string, strlen(string));
}

/* Fails as store_memory_reserve does if anything was lost. */
bool text_require_whole(tl_context *cx, const text *self);

#endif
