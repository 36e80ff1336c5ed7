/* The service as a whole. */
#include "api/request.h"
#include "api/restored.h"

static bool open_state(tl_context *cx, api *service)
{
    const api_options *options = &service->options;
    state_options keeping = {options->state_dir, options->snapshot_interval,
                             options->hooks.on_snapshot, options->hooks.closure, restored_check};
    return !options->state_dir || (service->state = state_open(cx, &keeping, service->store,
                                                               service->memory, &service->devices));
}

api *api_new(tl_context *cx, const api_options *options)
{
    api *service = store_calloc(cx, 1, sizeof *service);
    if (!service)
        return NULL;
    arena_install();
    service->options = *options;
    store_waker waker = {options->hooks.on_wake, options->hooks.closure};
    if ((service->memory = store_memory_new(cx, options->max_memory)) &&
        (service->engine = tl_engine_new(cx, options->threads, options->isa)) &&
        (service->store = store_new(cx, service->memory, service->engine, waker))) {
        store_devices_open(&service->devices, &options->gpu, service->engine);
        if (open_state(cx, service))
            return service;
    }
    api_free(service);
    return NULL;
}

void api_free(api *service)
{
    if (!service)
        return;
    state_close(service->state);
    store_free(service->store);
    store_devices_close(&service->devices);
    tl_engine_free(service->engine);
    store_memory_free(service->memory);
    free(service);
}

void api_tick(api *service)
{
    store_expire(service->store);
    store_memory_trim(service->memory);
}

bool api_save(tl_context *cx, api *service)
{
    return !service->state || state_save(cx, service->state);
}

bool api_reserve(api *service, size_t bytes)
{
    tl_context cx;
    tl_context_init(&cx);
    return store_memory_has_room(service->memory, bytes) &&
           store_memory_reserve(&cx, service->memory, bytes);
}

void api_release(api *service, size_t bytes)
{
    store_memory_release(service->memory, bytes);
}
