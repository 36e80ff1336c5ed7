/* An array in as few bytes as its rank needs, with a reference to its buffer. */
#ifndef STORE_RECORD_H
#define STORE_RECORD_H

#include "lib/store/array.h"

#include <bsd/sys/tree.h>

/* A place among the arrays that expire. Only a record with a ttl has one. */
typedef struct store_timer {
    RB_ENTRY(store_timer) links;
    struct store_entry *entry;
} store_timer;

typedef struct store_record {
    store_buffer *buffer; /* referenced */
    int64_t first_address, version, expires_at, offset;
    store_traits traits;
    uint32_t charged;
    uint8_t dtype, rank;
    struct {
        int64_t size, stride;
    } axes[]; /* then its timer, and once it is settled, its texts */
} store_record;

static inline store_timer *store_record_timer(store_record *record)
{
    return (store_timer *)&record->axes[record->rank];
}

/*
 * A draft borrows the array's texts until it is settled, which may move it. It is charged to the
 * budget, with `overhead` more bytes for its place in the index.
 */
store_record *store_record_draft(tl_context *cx, const store_array *array, size_t overhead);
bool store_record_settle(tl_context *cx, store_record **record);

/* Both at once, for an array that has been published: it keeps its version and its expiry. */
store_record *store_record_new(tl_context *cx, const store_array *array, size_t overhead);

bool store_record_is_live(const store_record *record); /* false if NULL or expired */
void store_record_free(store_record *record);

static inline bool store_record_is_saved(const store_record *record)
{
    return record && record->traits.role != STORE_TEMP;
}

size_t store_record_bytes(const store_record *record);
void store_record_read(const store_record *record, store_array *array);

#endif
