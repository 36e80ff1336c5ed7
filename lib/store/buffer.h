/* Reference-counted storage, charged to the memory budget or to that of a device. */
#ifndef STORE_BUFFER_H
#define STORE_BUFFER_H

#include "lib/store/memory.h"

#include <stdatomic.h>

typedef struct store_buffer {
    char *data; /* or NULL, and then the next is not */
    tl_device_buffer *on_device;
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

/* This waits for the device. Dropping the buffer does not. */
store_buffer *store_buffer_new_on(tl_context *cx, store_memory *memory, tl_device *device,
                                  size_t bytes, store_contents contents);

store_buffer *store_buffer_ref(store_buffer *buffer);
void store_buffer_unref(store_buffer *buffer);

/* Only a device can make these fail. Where an address repeats, the last value wins. */
bool store_buffer_gather(tl_context *cx, const tl_element_list *to, const store_buffer *from);
bool store_buffer_scatter(tl_context *cx, store_buffer *to, const tl_element_list *from);

static inline bool store_buffer_is_shared(const store_buffer *buffer)
{
    return atomic_load(&buffer->references) > 1;
}

#endif
