#include "lib/copy/gpu/device.h"

#include <stdio.h>
#include <stdlib.h>

/* NULL for one that this build left out. */
static const struct gpu_driver *const drivers[TL_DEVICE_OPENCL_ANY + 1] = {
#ifdef WITH_CUDA
    [TL_DEVICE_CUDA] = &gpu_cuda,
#else
    [TL_DEVICE_CUDA] = NULL,
#endif
#ifdef WITH_OPENCL
    [TL_DEVICE_OPENCL_GPU] = &gpu_opencl,
    [TL_DEVICE_OPENCL_ANY] = &gpu_opencl,
#endif
};

int tl_device_count(tl_context *cx, tl_device_kind kind)
{
    return drivers[kind] ? drivers[kind]->count(cx, kind) : 0;
}

static tl_device *new_device(tl_context *cx, const struct gpu_driver *driver, int index)
{
    tl_device *device = calloc(1, sizeof *device);
    struct gpu_session *session = calloc(1, driver->session_size);
    if (!device || !session) {
        free(device);
        free(session);
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a device");
        return NULL;
    }
    device->driver = driver;
    device->session = session;
    snprintf(device->name, sizeof device->name, "%s:%d", driver->name, index);
    device->stage_bytes = GPU_STAGE_BYTES;
    device->longest_span = GPU_LONGEST_SPAN;
    device->memory_limit = SIZE_MAX; /* the self-test must run under any limit */
    device->mutex = device->timing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->channel_freed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return device;
}

tl_device *tl_device_open(tl_context *cx, tl_device_kind kind, int index, size_t memory_limit,
                          tl_engine *engine)
{
    if (!drivers[kind]) {
        tl_set_error(cx, TL_UNSUPPORTED, "this build has no %s",
                     kind == TL_DEVICE_CUDA ? "CUDA" : "OpenCL");
        return NULL;
    }
    tl_device *device = new_device(cx, drivers[kind], index);
    if (!device)
        return NULL;
    device->engine = engine;
    if (!(device->driver->open(cx, device->session, kind, index) && gpu_channels_open(cx, device)))
        tl_prefix_error(cx, "%s", device->name);
    else if (gpu_self_test(cx, device) && gpu_time_transfers(cx, device)) {
        tl_device_trim(device);
        device->memory_limit = memory_limit ? memory_limit : device->session->memory_bytes / 4 * 3;
        return device;
    }
    tl_device_close(device);
    return NULL;
}

void tl_device_close(tl_device *device)
{
    if (!device)
        return;
    tl_device_trim(device);
    gpu_channels_close(device);
    device->driver->close(device->session);
    free(device->session);
    free(device);
}

tl_device_state tl_device_describe(tl_device *device)
{
    pthread_mutex_lock(&device->mutex);
    tl_device_state state = {
        .backend = device->driver->name,
        .name = device->name,
        .model = device->session->model,
        .memory_limit = device->memory_limit,
        .memory_used = device->memory_used,
        .is_lost = device->is_lost,
    };
    pthread_mutex_unlock(&device->mutex);
    return state;
}

void tl_device_abandon(tl_device *device)
{
    device->is_lost = true;
}

bool tl_device_require_working(tl_context *cx, const tl_device *device)
{
    return !device->is_lost ||
           tl_fail(cx, TL_DEVICE_FAILED, "%s is lost, and what it held with it", device->name);
}
