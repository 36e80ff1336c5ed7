#include "api/text.h"

#include <sys/param.h>

enum { FIRST_CAPACITY = 1024, LARGEST_UNCHARGED = 8 << 10 };

void text_free(text *self)
{
    if (self->charged)
        store_buffer_unref(self->charged);
    else
        free(self->bytes);
    *self = (text){.memory = self->memory};
}

static bool grow_uncharged(tl_context *cx, text *self, size_t capacity)
{
    char *bytes = realloc(self->bytes, capacity);
    if (!bytes)
        return store_fail_on_memory(cx);
    self->bytes = bytes;
    return true;
}

static bool grow_charged(tl_context *cx, text *self, size_t capacity)
{
    if (self->charged && store_buffer_can_stretch(self->charged)) {
        bool stretched = store_buffer_stretch(cx, self->charged, capacity);
        self->bytes = self->charged->data;
        return stretched;
    }
    store_buffer *buffer = store_buffer_new(cx, self->memory, capacity, STORE_UNSET);
    if (!buffer)
        return false;
    text old = *self;
    *(char *)mempcpy(buffer->data, old.bytes ? old.bytes : "", old.length) = '\0';
    self->charged = buffer;
    self->bytes = buffer->data;
    text_free(&old);
    return true;
}

char *text_grow(text *self, size_t extra)
{
    if (self->failure)
        return NULL;
    size_t usual = self->capacity ? self->capacity + self->capacity / 2 : FIRST_CAPACITY;
    size_t capacity = MAX(usual, self->length + extra + 1);
    bool is_charged = self->memory && capacity > LARGEST_UNCHARGED;
    tl_context cx;
    tl_context_init(&cx);
    if (!(is_charged ? grow_charged : grow_uncharged)(&cx, self, capacity)) {
        self->failure = cx.status;
        return NULL;
    }
    self->capacity = capacity;
    return self->bytes + self->length;
}

bool text_require_whole(tl_context *cx, const text *self)
{
    return !self->failure ||
           tl_fail(cx, self->failure,
                   "the text of the request or its reply does not fit in the %zu bytes of "
                   "--max-memory, of which %zu are in use",
                   store_memory_limit(self->memory), store_memory_used(self->memory));
}
