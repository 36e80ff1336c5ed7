/* The calls about the service itself. */
#include "api/devices.h"
#include "api/json/write.h"
#include "api/reply.h"
#include "api/routes.h"

bool handle_health(api_request *request)
{
    write_word(reply_json(request, 200, '{'), "status", "ok");
    return true;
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
    return true;
}
