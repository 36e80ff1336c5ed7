#include "tests/fuzz/checkpoints.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_CHUNK = 13 };

driver_reply checkpoints_read(api *service, const char *key)
{
    driver_name name;
    PROPERTY(snprintf(name.text, sizeof name.text, "g:%s", key) < (int)sizeof name.text,
             "took the key %s", key);
    return driver_call_on(service, "arrays", name.text, script_new("GET", "/data?format=raw", ""));
}

static int upload(api *service, script_request request)
{
    driver_reply reply = driver_receive(driver_send(service, &request));
    const char *flaw = driver_find_flaw(&reply);
    PROPERTY(!flaw, "%s: %.*s", flaw, (int)reply.body.length, reply.body.data);
    return reply.status;
}

/* The caller frees it. It is empty if the format cannot hold the group. */
static api_bytes export(api *service, const char *group)
{
    driver_reply reply =
        driver_call_on(service, "groups", group, script_new("GET", "?format=safetensors", ""));
    PROPERTY(reply.status == 200 || reply.status == 422 || reply.status == 507, "%.*s",
             (int)reply.body.length, reply.body.data);
    void *kept = malloc(reply.body.length);
    PROPERTY(kept, "no memory for the export");
    return (api_bytes){memcpy(kept, reply.body.data, reply.body.length),
                       reply.status == 200 ? reply.body.length : 0};
}

static void check_export(api *service)
{
    api_bytes first = export(service, "g");
    int status = first.length ? upload(service, script_upload("/v1/groups/h", first)) : 507;
    if (status != 507) {
        PROPERTY(status == 201, "an export is refused with %d", status);
        api_bytes second = export(service, "h");
        PROPERTY(second.length == 0 || (second.length == first.length &&
                                        memcmp(first.data, second.data, first.length) == 0),
                 "an export reads back as another");
        free((void *)second.data);
    }
    free((void *)first.data);
}

static int try_once(script_request request, checkpoint_oracle *check, uint64_t *state)
{
    CONTEXT_FOR_SCOPE(cx);
    api *service = driver_start(&cx, &driver_small_service);
    PROPERTY(service, "%s", cx.message);
    int status = upload(service, request);
    *state = driver_state(service);
    PROPERTY(status == 201 || driver_memory_used(service) == 0, "a %d kept memory", status);
    if (status == 201 && check) {
        check(service, request.body);
        check_export(service);
    }
    PROPERTY(driver_delete_all(service), "the store cannot be emptied");
    api_free(service);
    return status;
}

void checkpoints_try(api_bytes file, checkpoint_oracle *check)
{
    script_request whole = script_upload("/v1/groups/g?skip_unsupported=true", file), cut = whole;
    cut.head.body_length = -1;
    cut.chunk = 1 + file.length % LONGEST_CHUNK;
    uint64_t whole_state, cut_state;
    int whole_status = try_once(whole, check, &whole_state);
    int cut_status = try_once(cut, NULL, &cut_state);
    PROPERTY(whole_state == cut_state || whole_status == 507 || cut_status == 507,
             "the file has two effects: %d and %d", whole_status, cut_status);
}
