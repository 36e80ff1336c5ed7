#include "lib/store/devices.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char host[] = "cpu";

__attribute__((format(printf, 2, 3))) static void say(const store_gpu_options *options,
                                                      const char *format, ...)
{
    char line[2 * TL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* A compiler's complaint has many lines. */
    for (char *at = line; (at = strchr(at, '\n'));)
        *at = ' ';
    options->log(line);
}

static void open_kind(store_devices *self, const store_gpu_options *options, tl_engine *engine,
                      tl_device_kind kind)
{
    tl_context cx;
    tl_context_init(&cx);
    int count = tl_device_count(&cx, kind);
    if (!tl_ok(&cx))
        say(options, "a GPU driver does not work: %s", cx.message);
    for (int i = 0; i < count && self->count < STORE_MOST_DEVICES; i++) {
        tl_device *device = tl_device_open(&cx, kind, i, options->max_memory, engine);
        if (device) {
            self->items[self->count++] = device;
            say(options, "%s is %s", store_device_name(device), tl_device_describe(device).model);
        } else {
            say(options, "a device is turned off: %s", cx.message);
            tl_recover(&cx);
        }
    }
    tl_context_destroy(&cx);
}

void store_devices_open(store_devices *self, const store_gpu_options *options, tl_engine *engine)
{
    store_gpu_mode mode = options->mode;
    self->count = 0;
    if (mode == STORE_GPU_OFF)
        return;
    open_kind(self, options, engine,
              mode == STORE_GPU_OPENCL ? TL_DEVICE_OPENCL_ANY : TL_DEVICE_CUDA);
    if (self->count > 0)
        return;
    if (mode == STORE_GPU_AUTO)
        open_kind(self, options, engine, TL_DEVICE_OPENCL_GPU);
    else
        say(options, "there is no working %s device, so arrays stay on the host",
            mode == STORE_GPU_CUDA ? "CUDA" : "OpenCL");
}

void store_devices_close(store_devices *self)
{
    while (self->count > 0)
        tl_device_close(self->items[--self->count]);
}

static bool is_device_name(const char *name)
{
    size_t length = strcspn(name, ":");
    const char *number = name + length + 1;
    bool is_numbered = name[length] && *number && !number[strspn(number, "0123456789")];
    return (is_numbered || !name[length]) &&
           ((length == strlen("cuda") && strncasecmp(name, "cuda", length) == 0) ||
            (length == strlen("opencl") && strncasecmp(name, "opencl", length) == 0));
}

bool store_devices_find(tl_context *cx, const store_devices *self, const char *name,
                        tl_device **device)
{
    *device = NULL;
    if (strcasecmp(name, host) == 0)
        return true;
    if (!is_device_name(name))
        return tl_fail(cx, TL_BAD_REQUEST, "expected cpu, cuda:N or opencl:N, not \"%.64s\"", name);
    for (int i = 0; i < self->count; i++) {
        tl_device_state state = tl_device_describe(self->items[i]);
        bool matches = strcasecmp(name, state.name) == 0 || strcasecmp(name, state.backend) == 0;
        if (matches && (!*device || tl_device_describe(*device).is_lost))
            *device = self->items[i];
    }
    return *device ||
           tl_fail(cx, TL_UNSUPPORTED,
                   "this daemon has no %.64s device; /v1/status lists those that --gpu found",
                   name);
}

tl_device *store_devices_first(const store_devices *self)
{
    for (int i = 0; i < self->count; i++)
        if (!tl_device_describe(self->items[i]).is_lost)
            return self->items[i];
    return NULL;
}

const char *store_device_name(tl_device *device)
{
    return device ? tl_device_describe(device).name : host;
}

const char *store_device_backend(tl_device *device)
{
    return device ? tl_device_describe(device).backend : host;
}
