#include "api/devices.h"

#include "api/fields.h"
#include "api/json/write.h"

static bool find(api_request *request, const json_t *object, const char *key, tl_device **device)
{
    const char *name = NULL;
    return field_string(request->cx, object, key, &name) &&
           (!name || store_devices_find(request->cx, &request->service->devices, name, device) ||
            tl_fail_in(request->cx, "%s", key));
}

bool field_device(api_request *request, const json_t *object, tl_device **device)
{
    return find(request, object, "device", device);
}

bool devices_choose_backend(api_request *request, const json_t *object)
{
    enum { AUTO };
    int backend = AUTO;
    store_offload *offload = &request->txn.steps.offload;
    if (!field_choice(request->cx, object, "backend", "auto, cpu, cuda, opencl", &backend))
        return false;
    if (backend != AUTO)
        return find(request, object, "backend", &offload->device);
    *offload = (store_offload){store_devices_first(&request->service->devices), .if_faster = true};
    return true;
}

bool devices_require_home(api_request *request, const json_t *object, const store_array *array)
{
    tl_device *named = array->device;
    return field_device(request, object, &named) &&
           (named == array->device ||
            tl_fail(request->cx, TL_BAD_VALUE,
                    "device: is %s, but the array that is written is on %s",
                    store_device_name(named), store_device_name(array->device)));
}

static const char *const backend_names[API_BACKENDS] = {"cpu", "cuda", "opencl"};

void devices_count_copy(api *service, tl_device *maker, size_t bytes)
{
    for (int i = 0; i < API_BACKENDS; i++) {
        if (strcmp(backend_names[i], store_device_backend(maker)) == 0) {
            service->backends[i].copies++;
            service->backends[i].bytes += bytes;
        }
    }
}

void devices_take_census(api *service, api_census *census)
{
    census->devices[0] = (api_device){store_device_name(NULL), store_memory_used(service->memory),
                                      store_memory_limit(service->memory)};
    census->device_count = 1;
    for (int i = 0; i < service->devices.count; i++) {
        tl_device_state each = tl_device_describe(service->devices.items[i]);
        census->devices[census->device_count++] =
            (api_device){each.name, each.memory_used, each.memory_limit};
    }
    for (int i = 0; i < API_BACKENDS; i++)
        census->backends[i] = (api_backend){backend_names[i], service->backends[i].copies,
                                            service->backends[i].bytes};
}

static void open_backend(text *out, tl_device *device)
{
    write_open(out, NULL, '{');
    write_word(out, "name", store_device_backend(device));
    write_word(out, "device", store_device_name(device));
}

static void write_device(text *out, tl_device *device)
{
    tl_device_state state = tl_device_describe(device);
    open_backend(out, device);
    write_string(out, "model", state.model);
    write_integer(out, "memory_used", (int64_t)state.memory_used);
    write_integer(out, "memory_limit", (int64_t)state.memory_limit);
    write_bool(out, "lost", state.is_lost);
    write_close(out, '}');
}

void write_backends(text *out, const api *service)
{
    write_open(out, "backends", '[');
    open_backend(out, NULL);
    write_word(out, "isa", tl_engine_isa(service->engine));
    write_integer(out, "threads", service->options.threads);
    write_close(out, '}');
    for (int i = 0; i < service->devices.count; i++)
        write_device(out, service->devices.items[i]);
    write_close(out, ']');
}
