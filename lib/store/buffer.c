#include "lib/store/buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_MAPPED = 2 << 20,
    SMALLEST_ALIGNED = 1 << 10, /* below this, aligning wastes more than it gains */
    CACHE_LINE = 64,
};

static bool is_mapped(size_t bytes)
{
    return bytes >= SMALLEST_MAPPED;
}

static store_buffer *new_mapped(tl_context *cx, store_memory *memory, size_t bytes,
                                store_contents contents)
{
    store_buffer *buffer = store_calloc(cx, 1, sizeof *buffer);
    if (!buffer)
        return NULL;
    buffer->charged = bytes;
    buffer->data = store_memory_map(cx, memory, &buffer->charged, contents == STORE_ZEROED);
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
    size_t charged = sizeof(store_buffer) + alignment - 1 + bytes;
    if (!store_memory_reserve(cx, memory, charged))
        return NULL;
    store_buffer *buffer = malloc(charged);
    if (!buffer) {
        store_memory_release(memory, charged);
        tl_set_error(cx, TL_OUT_OF_MEMORY, "the system refused %zu bytes of memory", charged);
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
    store_buffer *buffer = is_mapped(bytes) ? new_mapped(cx, memory, bytes, contents)
                                            : new_inline(cx, memory, bytes, contents);
    if (buffer) {
        buffer->bytes = bytes;
        buffer->memory = memory;
        atomic_init(&buffer->references, 1);
    }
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
    if (is_mapped(buffer->bytes))
        store_memory_unmap(buffer->memory, buffer->data, buffer->charged);
    else
        store_memory_release(buffer->memory, buffer->charged);
    free(buffer);
}
