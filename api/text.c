#include "api/text.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 1024,
    LARGEST_UNCHARGED = 64 << 10, /* as much as a connection holds anyway */
};

static size_t charge_for(size_t capacity)
{
    return capacity > LARGEST_UNCHARGED ? capacity : 0;
}

static void release(text *self, size_t charge)
{
    if (charge)
        store_memory_release(self->memory, charge);
}

void text_free(text *self)
{
    release(self, charge_for(self->capacity));
    free(self->bytes);
    *self = (text){.memory = self->memory};
}

static bool reserve(text *self, size_t charge)
{
    tl_context cx;
    tl_context_init(&cx);
    return !charge || store_memory_reserve(&cx, self->memory, charge);
}

static bool grow(text *self, size_t needed)
{
    size_t capacity = self->capacity ? self->capacity + self->capacity / 2 : FIRST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    size_t charge = charge_for(capacity) - charge_for(self->capacity);
    if (!reserve(self, charge))
        return false;
    char *bytes = realloc(self->bytes, capacity);
    if (!bytes) {
        release(self, charge);
        return false;
    }
    self->bytes = bytes;
    self->capacity = capacity;
    return true;
}

char *text_grow(text *self, size_t extra)
{
    self->failed = self->failed || !grow(self, self->length + extra + 1);
    return self->failed ? NULL : self->bytes + self->length;
}

bool text_require_whole(tl_context *cx, const text *self)
{
    return !self->failed ||
           tl_fail(cx, TL_OUT_OF_MEMORY,
                   "the text of the request or its reply does not fit in the %zu bytes of "
                   "--max-memory, of which %zu are in use",
                   store_memory_limit(self->memory), store_memory_used(self->memory));
}
