#include "tests/api/driver.h"

#include "api/request.h"
#include "lib/store/group.h"

#include <assert.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum { LONGEST_REPLY = 32 << 20 };

static _Atomic time_t seconds_passed;

int stopped_clock(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");

int stopped_clock(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = (struct timespec){.tv_sec = seconds_passed};
    return 0;
}

const api_options driver_small_service = {
    .max_memory = 1 << 20, .max_json = 128 << 10, .threads = 1, .isa = "portable"};

static void write_metrics(void *closure, FILE *out)
{
    (void)closure;
    fprintf(out, "%*s\n", 2 * BUFSIZ, "# more than one buffer of text");
}

api *driver_start(tl_context *cx, const api_options *options)
{
    api_options hooked = *options;
    hooked.hooks.on_metrics = write_metrics;
    seconds_passed = 0;
    return api_new(cx, &hooked);
}

void driver_wait(api *service, const script_request *request)
{
    seconds_passed += (time_t)request->wait;
    api_tick(service);
}

arena *driver_enter_arena(driver_arena *self)
{
    tl_context_init(&self->cx);
    arena_install();
    arena_init(&self->trees, &self->cx, store_memory_new(&self->cx, SIZE_MAX / 2));
    assert(tl_ok(&self->cx));
    return arena_enter(&self->trees);
}

void driver_leave_arena(arena **self)
{
    arena_leave(self);
    arena_clear(*self);
    store_memory_free((*self)->memory);
}

/* Returns false if the client hangs up before there is a reply. */
static bool send_body(api_request *sent, const script_request *request)
{
    size_t length = request->body.length;
    for (size_t done = 0, step; done < length * request->times; done += step) {
        if (done >= request->leave)
            return false;
        step = length - done % length < request->chunk ? length - done % length : request->chunk;
        if (!api_receive(sent, request->body.data + done % length, step))
            break;
        while (api_is_behind(sent) && !api_catch_up(sent))
            usleep(1);
    }
    return true;
}

api_request *driver_send(api *service, const script_request *request)
{
    api_request *sent = api_open(service, request->target);
    if (!sent)
        return NULL;
    api_route_request(sent, request->method);
    if (api_begin(sent, &request->head) && !send_body(sent, request)) {
        api_close(sent);
        return NULL;
    }
    /* Only the thread that saves can keep a patient request waiting. */
    if (request->is_patient || !api_answer(sent, false))
        while (!api_answer(sent, true))
            usleep(1);
    return sent;
}

static bool take_part(driver_reply *reply, api_bytes part)
{
    static char body[LONGEST_REPLY];
    assert(part.length <= sizeof body - reply->body.length);
    if (part.length)
        memcpy(body + reply->body.length, part.data, part.length);
    reply->body = (api_bytes){body, reply->body.length + part.length};
    return part.length > 0;
}

static uint64_t mix(uint64_t digest, const char *string)
{
    return XXH3_64bits_withSeed(string, strlen(string), digest);
}

driver_reply driver_receive(api_request *sent)
{
    if (!sent)
        return (driver_reply){0};
    const api_reply *made = api_get_reply(sent);
    driver_reply reply = {made->status, (uint64_t)made->status, .stated_length = made->length};
    for (size_t i = 0; i < made->header_count; i++) {
        reply.digest = mix(mix(reply.digest, made->headers[i].name), made->headers[i].value);
        if (strcmp(made->headers[i].name, "Content-Type") == 0)
            snprintf(reply.media_type, sizeof reply.media_type, "%s", made->headers[i].value);
    }
    take_part(&reply, made->head);
    for (size_t i = 0; i < made->tail_count; i++)
        take_part(&reply, made->tails[i]);
    while (made->has_pieces && take_part(&reply, api_next_piece(sent)))
        continue;
    reply.body_digest = XXH3_64bits(reply.body.data, reply.body.length);
    reply.digest ^= reply.body_digest;
    api_close(sent);
    return reply;
}

static const char *find_flaw_in_json(const driver_reply *reply)
{
    JANSSON_FOR_SCOPE;
    json_t *body =
        json_loadb(reply->body.data, reply->body.length,
                   JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
    if (!body)
        return "the body is not JSON";
    bool is_problem = json_number_value(json_object_get(body, "status")) == reply->status &&
                      json_string_length(json_object_get(body, "code")) > 0 &&
                      json_string_length(json_object_get(body, "detail")) > 0;
    return reply->status < 400 || is_problem ? NULL : "the problem lacks its status or cause";
}

static const char *find_flaw_in_npy(api_bytes body)
{
    tl_context cx;
    tl_npy_header header;
    size_t size;
    tl_context_init(&cx);
    if (!tl_npy_header_size(&cx, body.data, body.length, &size) ||
        !tl_npy_read(&cx, body.data, body.length, NULL, &header))
        return "the body is not .npy";
    size += (size_t)tl_layout_count(&cx, &header.layout).constant * tl_dtype_size(header.dtype);
    return size == body.length ? NULL : "the .npy file has the wrong length";
}

const char *driver_find_flaw(const driver_reply *reply)
{
    if (reply->stated_length >= 0 && (size_t)reply->stated_length != reply->body.length)
        return "the body does not have its stated length";
    if ((reply->status >= 400) != (strcmp(reply->media_type, "application/problem+json") == 0))
        return "only refusals, and all of them, are problem reports";
    if (strcmp(reply->media_type, "application/x-npy") == 0)
        return find_flaw_in_npy(reply->body);
    return strstr(reply->media_type, "json") ? find_flaw_in_json(reply) : NULL;
}

static bool take_first(void *found, const char *name, const store_array *array)
{
    (void)array;
    stpcpy(found, name);
    return false;
}

/* Asks the store, because listings leave out the role temp. */
bool driver_next_array(api *service, driver_name *name)
{
    driver_name found = {""};
    store_list(service->store, "", name->text, take_first, found.text);
    *name = found;
    return found.text[0];
}

static bool take_first_group(void *found, const store_group *group)
{
    stpcpy(found, group->name);
    return false;
}

bool driver_next_group(api *service, driver_name *name)
{
    driver_name found = {""};
    store_list_groups(service->store, "", name->text, take_first_group, found.text);
    *name = found;
    return found.text[0];
}

driver_reply driver_call_on(api *service, const char *collection, const char *name,
                            script_request request)
{
    char target[4 * STORE_LONGEST_NAME], *end = target + sprintf(target, "/v1/%s/", collection);
    for (; *name; name++)
        end += sprintf(end, "%%%02x", (unsigned char)*name);
    stpcpy(end, request.target);
    request.target = target;
    return driver_receive(driver_send(service, &request));
}

static uint64_t mix_reply(uint64_t digest, driver_reply reply)
{
    return XXH3_64bits_withSeed(&reply.digest, sizeof reply.digest, digest);
}

uint64_t driver_state(api *service)
{
    script_request describe = script_new("GET", "", "");
    script_request read = script_new("GET", "/data?format=raw", "");
    uint64_t digest = 0;
    for (driver_name name = {""}; driver_next_array(service, &name);) {
        digest = mix_reply(digest, driver_call_on(service, "arrays", name.text, describe));
        digest = mix_reply(digest, driver_call_on(service, "arrays", name.text, read));
    }
    for (driver_name name = {""}; driver_next_group(service, &name);)
        digest = mix_reply(digest, driver_call_on(service, "groups", name.text, describe));
    return digest;
}

size_t driver_memory_used(api *service)
{
    return store_memory_used(service->memory);
}

bool driver_delete_all(api *service)
{
    script_request delete = script_new("DELETE", "", "");
    bool deleted = true;
    for (driver_name name = {""}; driver_next_array(service, &name);)
        deleted &= driver_call_on(service, "arrays", name.text, delete).status == 204;
    for (driver_name name = {""}; driver_next_group(service, &name);)
        deleted &= driver_call_on(service, "groups", name.text, delete).status == 204;
    return deleted && driver_memory_used(service) == 0;
}
