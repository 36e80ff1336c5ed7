/* Device memory: the limit, and a pool, because drivers stall the whole device to free. */
#include "lib/copy/gpu/device.h"

#include <stdlib.h>

enum { SMALLEST = 512 }; /* drivers hand out no less */

/* Sizes in one class share a capacity, which is at most 1/32 more than asked for. */
static size_t class_of(size_t bytes, size_t *capacity)
{
    size_t last = (bytes ? bytes : 1) - 1, step = SMALLEST, skipped = 0;
    for (; last / step / 2 >= GPU_SIZES_PER_DOUBLING; step *= 2)
        skipped += GPU_SIZES_PER_DOUBLING;
    *capacity = (last / step + 1) * step;
    return skipped + last / step;
}

static void release(tl_device *device, tl_device_buffer *list)
{
    for (tl_device_buffer *next; list; list = next) {
        next = list->next;
        device->driver->release(device->session, list->memory);
        free(list);
    }
}

static tl_device_buffer *take_idle(tl_device *device, size_t class)
{
    tl_device_buffer *buffer = device->idle[class];
    if (buffer) {
        device->idle[class] = buffer->next;
        device->memory_idle -= buffer->capacity;
    }
    return buffer;
}

/* Releases idle buffers, largest first, until they and those in use fit in `bytes`. */
static void shrink_to(tl_device *device, size_t bytes)
{
    tl_device_buffer *list = NULL;
    pthread_mutex_lock(&device->mutex);
    size_t class = GPU_SIZE_CLASSES - 1;
    while (device->memory_idle && device->memory_used + device->memory_idle > bytes) {
        while (!device->idle[class])
            class -= 1;
        tl_device_buffer *buffer = take_idle(device, class);
        buffer->next = list;
        list = buffer;
    }
    pthread_mutex_unlock(&device->mutex);
    release(device, list);
}

void tl_device_trim(tl_device *device)
{
    shrink_to(device, 0);
}

/* Charges the limit, and gives an idle buffer if one fits. */
static bool reserve(tl_context *cx, tl_device *device, size_t bytes, size_t *capacity,
                    tl_device_buffer **idle)
{
    size_t class = class_of(bytes, capacity);
    pthread_mutex_lock(&device->mutex);
    size_t room = device->memory_limit - device->memory_used;
    bool fits = bytes <= *capacity && *capacity <= room;
    if (fits) {
        device->memory_used += *capacity;
        *idle = take_idle(device, class);
    }
    pthread_mutex_unlock(&device->mutex);
    return fits ||
           tl_fail(cx, TL_OUT_OF_MEMORY, "%s has %zu of its %zu bytes free, too few for %zu",
                   device->name, room, device->memory_limit, bytes);
}

/* Other programs use the device too, so the driver can be full while the limit is not. */
static bool allocate(tl_context *cx, tl_device *device, size_t capacity, gpu_memory *memory)
{
    shrink_to(device, device->memory_limit);
    if (device->driver->allocate(cx, device->session, capacity, memory))
        return true;
    if (cx->status == TL_OUT_OF_MEMORY) {
        tl_recover(cx);
        tl_device_trim(device);
        if (device->driver->allocate(cx, device->session, capacity, memory))
            return true;
    }
    return tl_fail_in(cx, "%s, asked for %zu bytes", device->name, capacity);
}

static tl_device_buffer *new_reserved(tl_context *cx, tl_device *device, size_t capacity)
{
    tl_device_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a device buffer");
    else if (allocate(cx, device, capacity, &buffer->memory)) {
        buffer->device = device;
        buffer->capacity = capacity;
        return buffer;
    }
    free(buffer);
    pthread_mutex_lock(&device->mutex);
    device->memory_used -= capacity;
    pthread_mutex_unlock(&device->mutex);
    return NULL;
}

tl_device_buffer *tl_device_buffer_new(tl_context *cx, tl_device *device, size_t bytes)
{
    size_t capacity;
    tl_device_buffer *buffer = NULL;
    if (!tl_device_require_working(cx, device) || !reserve(cx, device, bytes, &capacity, &buffer))
        return NULL;
    if (!buffer)
        buffer = new_reserved(cx, device, capacity);
    if (buffer)
        buffer->bytes = bytes;
    return buffer;
}

void tl_device_buffer_free(tl_device_buffer *buffer)
{
    if (!buffer)
        return;
    tl_device *device = buffer->device;
    size_t capacity, class = class_of(buffer->capacity, &capacity);
    pthread_mutex_lock(&device->mutex);
    buffer->next = device->idle[class];
    device->idle[class] = buffer;
    device->memory_used -= capacity;
    device->memory_idle += capacity;
    pthread_mutex_unlock(&device->mutex);
}

tl_device *tl_device_of(const tl_device_buffer *buffer)
{
    return buffer ? buffer->device : NULL;
}
