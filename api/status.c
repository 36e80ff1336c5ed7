/* The calls about the service itself. */
#include "api/devices.h"
#include "api/json/write.h"
#include "api/reply.h"
#include "api/routes.h"
#include "lib/store/clock.h"

#include <math.h>

bool handle_health(api_request *request)
{
    write_word(reply_json(request, 200, '{'), "status", "ok");
    return true;
}

static void write_snapshot_members(text *out, const state_report *report)
{
    write_integer(out, "saved", (int64_t)report->successes);
    write_integer(out, "failed", (int64_t)report->failures);
    write_real(out, "age", fmax(round((double)(store_date() - report->saved_at) / 1e6), 0) / 1e3);
    if (report->error[0])
        write_string(out, "error", report->error);
    else
        write_raw(out, "error", "null");
}

static void write_snapshots(text *out, state_keeper *kept)
{
    if (!kept) {
        write_raw(out, "snapshots", "null");
        return;
    }
    state_report report;
    state_describe(kept, &report);
    write_open(out, "snapshots", '{');
    write_snapshot_members(out, &report);
    write_close(out, '}');
}

bool handle_status(api_request *request)
{
    api *service = request->service;
    text *out = reply_json(request, 200, '{');
    write_word(out, "version", PACKAGE_VERSION);
    write_integer(out, "arrays", (int64_t)store_count(service->store));
    write_integer(out, "memory_used", (int64_t)store_memory_used(service->memory));
    write_integer(out, "memory_limit", (int64_t)store_memory_limit(service->memory));
    write_backends(out, service);
    write_snapshots(out, service->state);
    return true;
}

/* It holds no thread while it waits. */
bool handle_snapshot(api_request *request)
{
    state_keeper *kept = request->service->state;
    if (!kept)
        return tl_fail(request->cx, TL_UNSUPPORTED,
                       "this daemon keeps its arrays in memory only; start it with --state-dir");
    if (!request->snapshot)
        request->snapshot = state_request(kept);
    state_report report;
    state_describe(kept, &report);
    if (!state_require_saved(request->cx, &report, request->snapshot))
        return false;
    write_snapshot_members(reply_json(request, 200, '{'), &report);
    return true;
}

void api_take_census(api *service, api_census *census)
{
    *census = (api_census){.arrays = store_count(service->store)};
    devices_take_census(service, census);
    if (service->state)
        state_describe(service->state, &census->snapshots);
}

static ssize_t append_to_text(void *out, const char *bytes, size_t length)
{
    text_append(out, bytes, length);
    return (ssize_t)length;
}

bool handle_metrics(api_request *request)
{
    const api_hooks *hooks = &request->service->options.hooks;
    FILE *out = fopencookie(&request->out, "w", (cookie_io_functions_t){.write = append_to_text});
    if (!out)
        return store_fail_on_memory(request->cx);
    reply_start(request, 200, "text/plain; version=0.0.4; charset=utf-8");
    hooks->on_metrics(hooks->closure, out);
    fclose(out);
    return true;
}
