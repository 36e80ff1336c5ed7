#include "lib/store/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SMALLEST_POOLED = 128 << 10,
    SMALLEST_ALIGNED = 1 << 10, /* below this, aligning wastes more than it gains */
    CACHE_LINE = 64,
};

static bool is_pooled(size_t bytes)
{
    return bytes >= SMALLEST_POOLED;
}

static store_buffer *new_pooled(tl_context *cx, store_memory *memory, size_t bytes,
                                store_contents contents)
{
    store_buffer *buffer = store_calloc(cx, 1, sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->charged = bytes;
    buffer->data = store_memory_take(cx, memory, &buffer->charged, contents == STORE_ZEROED);
    if (buffer->data)
        return buffer;
    free(buffer);
    return NULL;
}

/* The data follows the header in one block. */
static store_buffer *new_inline(tl_context *cx, store_memory *memory, size_t bytes,
                                store_contents contents)
{
    size_t alignment = bytes >= SMALLEST_ALIGNED ? CACHE_LINE : 1;
    size_t size = sizeof(store_buffer) + alignment - 1 + bytes, charged = store_heap_size(size);
    if (!store_memory_reserve(cx, memory, charged))
        return NULL;
    store_buffer *buffer = malloc(size);
    if (!buffer) {
        store_memory_release(memory, charged);
        store_fail_on_memory(cx);
        return NULL;
    }
    char *data = (char *)(buffer + 1);
    *buffer = (store_buffer){.data = data + -(uintptr_t)data % alignment, .charged = charged};
    if (contents == STORE_ZEROED)
        memset(buffer->data, 0, bytes);
    return buffer;
}

store_buffer *store_buffer_new(tl_context *cx, store_memory *memory, size_t bytes,
                               store_contents contents)
{
    store_buffer *buffer = is_pooled(bytes) ? new_pooled(cx, memory, bytes, contents)
                                            : new_inline(cx, memory, bytes, contents);
    if (buffer) {
        buffer->bytes = bytes;
        buffer->memory = memory;
        atomic_init(&buffer->references, 1);
    }
    return buffer;
}

/* The memory is filled as the widest elements, which move fastest. */
static tl_device_buffer *allocate_on(tl_context *cx, tl_device *device, size_t bytes,
                                     store_contents contents)
{
    char zero[TL_MAX_ELEMENT_SIZE] = {0};
    size_t count = howmany(bytes, sizeof zero);
    tl_layout whole = {1, tl_int(0), {tl_int((int64_t)count)}, {tl_int(1)}}, repeated = whole;
    repeated.strides[0] = tl_int(0);
    tl_placed_view to = {tl_device_buffer_new(cx, device, count * sizeof zero),
                         {NULL, TL_COMPLEX128, whole}};
    tl_placed_view from = {NULL, {zero, TL_COMPLEX128, repeated}};
    if (!to.buffer || contents == STORE_UNSET || tl_device_copy(cx, NULL, &to, &from))
        return to.buffer;
    tl_device_buffer_free(to.buffer);
    return NULL;
}

store_buffer *store_buffer_new_on(tl_context *cx, store_memory *memory, tl_device *device,
                                  size_t bytes, store_contents contents)
{
    store_buffer *buffer = store_buffer_new(cx, memory, 0, STORE_UNSET);
    if (!buffer)
        return NULL;
    buffer->on_device = allocate_on(cx, device, bytes, contents);
    if (!buffer->on_device) {
        if (cx->status == TL_OUT_OF_MEMORY)
            tl_prefix_error(cx, "the GPU is full (see --max-gpu-memory)");
        store_buffer_unref(buffer);
        return NULL;
    }
    buffer->data = NULL;
    buffer->bytes = bytes;
    return buffer;
}

store_buffer *store_buffer_ref(store_buffer *buffer)
{
    atomic_fetch_add(&buffer->references, 1);
    return buffer;
}

void store_buffer_unref(store_buffer *buffer)
{
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) > 1)
        return;
    tl_device_buffer_free(buffer->on_device);
    if (buffer->data && is_pooled(buffer->bytes))
        store_memory_put_back(buffer->memory, buffer->data, buffer->charged);
    else
        store_memory_release(buffer->memory, buffer->charged);
    free(buffer);
}

bool store_buffer_can_stretch(const store_buffer *buffer)
{
    return buffer->data && buffer->bytes >= STORE_SMALLEST_MAPPING;
}

bool store_buffer_stretch(tl_context *cx, store_buffer *buffer, size_t bytes)
{
    size_t charged = bytes;
    char *data = store_memory_remap(cx, buffer->memory, buffer->data, buffer->charged, &charged);
    if (!data)
        return false;
    buffer->data = data;
    buffer->charged = charged;
    buffer->bytes = MAX(buffer->bytes, bytes);
    return true;
}

void store_buffer_shorten(store_buffer *buffer, size_t bytes)
{
    buffer->bytes = MAX(bytes, (size_t)STORE_SMALLEST_MAPPING);
    buffer->charged =
        store_memory_cut(buffer->memory, buffer->data, buffer->charged, buffer->bytes);
}

static void place_part(const store_buffer *buffer, store_range part, const char *bytes,
                       tl_placed_view *on_device, tl_piece *on_host)
{
    int64_t length = (int64_t)(part.end - part.start);
    *on_device = (tl_placed_view){
        buffer->on_device,
        {NULL, TL_UINT8, {1, tl_int((int64_t)part.start), {tl_int(length)}, {tl_int(1)}}}};
    *on_host = (tl_piece){(void *)bytes, TL_UINT8, 0, length};
}

const char *store_buffer_fetch(tl_context *cx, const store_buffer *buffer, store_range part,
                               char *staging)
{
    if (buffer->data)
        return buffer->data + part.start;
    tl_placed_view from;
    tl_piece to;
    place_part(buffer, part, staging, &from, &to);
    return tl_device_pack(cx, &to, &from) ? staging : NULL;
}

bool store_buffer_upload(tl_context *cx, store_buffer *buffer, store_range part, const char *bytes)
{
    tl_placed_view to;
    tl_piece from;
    place_part(buffer, part, bytes, &to, &from);
    return tl_device_unpack(cx, &to, &from);
}

static char *listed_element(const store_buffer *buffer, const tl_element_list *list, size_t i,
                            size_t size)
{
    return buffer->data + (size_t)(list->addresses[i] - list->first_address) * size;
}

bool store_buffer_gather(tl_context *cx, const tl_element_list *to, const store_buffer *from)
{
    if (from->on_device)
        return tl_device_gather(cx, to, from->on_device);
    size_t size = tl_dtype_size(to->dtype);
    for (size_t i = 0; i < to->count; i++)
        memcpy((char *)to->values + i * size, listed_element(from, to, i, size), size);
    return true;
}

bool store_buffer_scatter(tl_context *cx, store_buffer *to, const tl_element_list *from)
{
    if (to->on_device)
        return tl_device_scatter(cx, to->on_device, from);
    size_t size = tl_dtype_size(from->dtype);
    for (size_t i = 0; i < from->count; i++)
        memcpy(listed_element(to, from, i, size), (const char *)from->values + i * size, size);
    return true;
}
