/* Reference-counted storage, charged to the memory budget. */
#ifndef STORE_BUFFER_H
#define STORE_BUFFER_H

#include "lib/store/memory.h"

#include <stdatomic.h>

typedef struct store_buffer {
    char *data;
    size_t bytes;
    size_t charged;
    store_memory *memory;
    atomic_int references;
    bool published;     /* a name has held it, so others may have seen its contents */
    bool being_written; /* the transaction that holds its only name will write it in place */
} store_buffer;

/* Whoever asks for STORE_UNSET must write every byte that can later be read. */
typedef enum store_contents { STORE_UNSET, STORE_ZEROED } store_contents;

store_buffer *store_buffer_new(tl_context *cx, store_memory *memory, size_t bytes,
                               store_contents contents);
store_buffer *store_buffer_ref(store_buffer *buffer);
void store_buffer_unref(store_buffer *buffer);

static inline bool store_buffer_is_shared(const store_buffer *buffer)
{
    return atomic_load(&buffer->references) > 1;
}

#endif
