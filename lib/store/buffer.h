/* Reference-counted storage, charged to the memory budget or to that of a device. */
#ifndef STORE_BUFFER_H
#define STORE_BUFFER_H

#include "lib/store/memory.h"

#include <stdatomic.h>

typedef struct store_range {
    size_t start, end; /* in bytes */
} store_range;

/* Where the state directory has a buffer. Only the thread that saves may touch it. */
typedef struct store_saved {
    uint32_t file, position;
    uint32_t round, number; /* the last snapshot that met it, and its line in that manifest */
    size_t start;           /* of the part that was saved */
    uint64_t checksum;
    int64_t last_version; /* the store's, when that line was written */
} store_saved;

typedef struct store_buffer {
    char *data; /* or NULL, and then the next is not */
    tl_device_buffer *on_device;
    size_t bytes;
    size_t charged;
    store_memory *memory;
    atomic_int references;
    bool published;     /* a name has held it, so others may have seen its contents */
    bool being_written; /* the transaction that holds its only name will write it in place */
    /* These two change under the store's mutex, or in the hands of the sole holder. */
    bool has_changed;  /* since a snapshot last met it */
    store_range reach; /* spans every published version that someone may still hold */
    store_saved saved;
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

/* A large buffer on the host can change its size without a copy, if nobody shares it. */
bool store_buffer_can_stretch(const store_buffer *buffer);
bool store_buffer_stretch(tl_context *cx, store_buffer *buffer, size_t bytes);
void store_buffer_shorten(store_buffer *buffer, size_t bytes);

/* Gives a part's bytes: where they lie, or from a device in `staging`. NULL if that fails. */
const char *store_buffer_fetch(tl_context *cx, const store_buffer *buffer, store_range part,
                               char *staging);

/* Fills a part of a buffer on a device. */
bool store_buffer_upload(tl_context *cx, store_buffer *buffer, store_range part, const char *bytes);

/* Only a device can make these fail. Where an address repeats, the last value wins. */
bool store_buffer_gather(tl_context *cx, const tl_element_list *to, const store_buffer *from);
bool store_buffer_scatter(tl_context *cx, store_buffer *to, const tl_element_list *from);

#endif
