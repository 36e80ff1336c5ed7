#include "lib/store/record.h"

#include "lib/store/clock.h"

#include <stdlib.h>
#include <string.h>

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static const char *keep_text(char **room, const char *text)
{
    if (!text)
        return NULL;
    const char *kept = *room;
    *room = stpcpy(*room, text) + 1;
    return kept;
}

static size_t size_without_texts(int rank, const store_traits *traits)
{
    return offsetof(store_record, axes[rank]) + (traits->ttl ? sizeof(store_timer) : 0);
}

store_record *store_record_draft(tl_context *cx, const store_array *array, size_t overhead)
{
    const tl_layout *layout = &array->layout;
    size_t size = size_without_texts(layout->rank, &array->traits);
    store_record *record = store_calloc(cx, 1, size);
    if (!record)
        return NULL;
    record->traits = array->traits;
    record->buffer = store_buffer_ref(array->buffer);
    record->first_address = array->first_address;
    record->offset = layout->offset.constant;
    record->charged = (uint32_t)(store_heap_size(size) + overhead);
    record->dtype = (uint8_t)array->dtype;
    record->rank = (uint8_t)layout->rank;
    for (int axis = 0; axis < layout->rank; axis++) {
        record->axes[axis].size = layout->shape[axis].constant;
        record->axes[axis].stride = layout->strides[axis].constant;
    }
    store_memory_overdraw(record->buffer->memory, record->charged);
    return record;
}

bool store_record_settle(tl_context *cx, store_record **record)
{
    store_traits borrowed = (*record)->traits;
    size_t more = text_size(borrowed.dims) + text_size(borrowed.declaration);
    if (more == 0)
        return true;
    size_t size = size_without_texts((*record)->rank, &borrowed);
    store_record *settled = realloc(*record, size + more);
    if (!settled)
        return store_fail_on_memory(cx);
    char *room = (char *)settled + size;
    settled->traits.dims = keep_text(&room, borrowed.dims);
    settled->traits.declaration = keep_text(&room, borrowed.declaration);
    settled->charged += (uint32_t)more;
    store_memory_overdraw(settled->buffer->memory, more);
    *record = settled;
    return true;
}

store_record *store_record_new(tl_context *cx, const store_array *array, size_t overhead)
{
    store_record *record = store_record_draft(cx, array, overhead);
    if (!record)
        return NULL;
    record->version = array->version;
    record->expires_at = array->expires_at;
    if (store_record_settle(cx, &record))
        return record;
    store_record_free(record);
    return NULL;
}

bool store_record_is_live(const store_record *record)
{
    return record && (!record->expires_at || store_now() < record->expires_at);
}

void store_record_free(store_record *record)
{
    if (!record)
        return;
    store_memory_release(record->buffer->memory, record->charged);
    store_buffer_unref(record->buffer);
    free(record);
}

size_t store_record_bytes(const store_record *record)
{
    size_t bytes = tl_dtype_size(record->dtype);
    for (int axis = 0; axis < record->rank; axis++)
        bytes *= (size_t)record->axes[axis].size;
    return bytes;
}

void store_record_read(const store_record *record, store_array *array)
{
    array->buffer = record->buffer;
    array->device = tl_device_of(record->buffer->on_device);
    array->first_address = record->first_address;
    array->version = record->version;
    array->expires_at = record->expires_at;
    array->traits = record->traits;
    array->dtype = record->dtype;
    array->layout.rank = record->rank;
    array->layout.offset = tl_int(record->offset);
    for (int axis = 0; axis < record->rank; axis++) {
        array->layout.shape[axis] = tl_int(record->axes[axis].size);
        array->layout.strides[axis] = tl_int(record->axes[axis].stride);
    }
}
