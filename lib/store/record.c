#include "lib/store/record.h"

#include <stdlib.h>

store_record *store_record_new(tl_context *cx, const store_array *array, size_t overhead)
{
    const tl_layout *layout = &array->layout;
    size_t size = sizeof(store_record) + (size_t)layout->rank * sizeof((store_record *)0)->axes[0];
    store_record *record = store_calloc(cx, 1, size);
    if (!record)
        return NULL;
    record->buffer = store_buffer_ref(array->buffer);
    record->first_address = array->first_address;
    record->offset = layout->offset.constant;
    record->charged = (uint32_t)(size + overhead);
    record->dtype = (uint8_t)array->dtype;
    record->rank = (uint8_t)layout->rank;
    for (int axis = 0; axis < layout->rank; axis++) {
        record->axes[axis].size = layout->shape[axis].constant;
        record->axes[axis].stride = layout->strides[axis].constant;
    }
    store_memory_overdraw(record->buffer->memory, record->charged);
    return record;
}

void store_record_free(store_record *record)
{
    if (!record)
        return;
    store_memory_release(record->buffer->memory, record->charged);
    store_buffer_unref(record->buffer);
    free(record);
}

void store_record_read(const store_record *record, store_array *array)
{
    array->buffer = record->buffer;
    array->first_address = record->first_address;
    array->version = record->version;
    array->dtype = record->dtype;
    array->layout.rank = record->rank;
    array->layout.offset = tl_int(record->offset);
    for (int axis = 0; axis < record->rank; axis++) {
        array->layout.shape[axis] = tl_int(record->axes[axis].size);
        array->layout.strides[axis] = tl_int(record->axes[axis].stride);
    }
}
