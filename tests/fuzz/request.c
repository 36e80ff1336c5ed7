/*
 * Whole requests: a script of tests/api/script.h, against a service with little memory.
 *
 * The script runs twice. First each body arrives at once, with its length, and each reply is read
 * at once. Then it runs with its chunks, hang-ups and slow readers, and on the event thread's path
 * where it can. None of that may change a reply or an array.
 */
#include "tests/api/driver.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

typedef struct outcome {
    int status;
    uint64_t reply, state;
} outcome;

static void receive(api_request *sent, const script_request *request, outcome *result)
{
    driver_reply reply = driver_receive(sent);
    const char *flaw = driver_find_flaw(&reply);
    PROPERTY(!flaw, "%s: %s: %.*s", request->target, flaw, (int)reply.body.length, reply.body.data);
    PROPERTY(reply.status < 500 || reply.status == 507, "%s got %d", request->target, reply.status);
    result->status = reply.status;
    result->reply = reply.digest;
}

static bool is_refusal(int status)
{
    return status < 200 || status >= 300;
}

static bool is_read(const script_request *request)
{
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

/* Returns the request if its reply is still to be read. */
static api_request *send_one(api *service, const script_request *request, uint64_t state,
                             outcome *result)
{
    size_t memory = driver_memory_used(service);
    api_request *sent = driver_send(service, request);
    bool is_idle = !sent || is_refusal(api_get_reply(sent)->status) || is_read(request);
    bool holds = sent && request->holds;
    if (!holds) {
        receive(sent, request, result);
        PROPERTY(!is_idle || driver_memory_used(service) == memory, "%s kept memory",
                 request->target);
    }
    result->state = driver_state(service);
    PROPERTY(!is_idle || result->state == state, "%s changed an array", request->target);
    return holds ? sent : NULL;
}

static void play(const script *s, outcome *outcomes)
{
    CONTEXT_FOR_SCOPE(cx);
    api *service = driver_start(&cx, &driver_small_service);
    PROPERTY(service, "%s", cx.message);
    api_request *held = NULL;
    for (size_t i = 0; i < s->count; i++) {
        driver_wait(service, &s->requests[i]);
        uint64_t state =
            i == 0 || s->requests[i].wait ? driver_state(service) : outcomes[i - 1].state;
        api_request *unread = send_one(service, &s->requests[i], state, &outcomes[i]);
        if (held)
            receive(held, &s->requests[i - 1], &outcomes[i - 1]);
        held = unread;
    }
    if (held)
        receive(held, &s->requests[s->count - 1], &outcomes[s->count - 1]);
    PROPERTY(driver_delete_all(service), "an empty store uses %zu bytes",
             driver_memory_used(service));
    api_free(service);
}

static void make_plain(script_request *request, bool hangs_up)
{
    request->head.body_length = (int64_t)(request->body.length * request->times);
    request->head.most_tails = 1;
    request->chunk = SIZE_MAX;
    request->leave = hangs_up ? 0 : SIZE_MAX;
    request->holds = false;
    request->is_patient = true;
}

/* Which of several faults a refusal names may depend on how the body arrives. */
static void compare(const script_request *request, const outcome *plain, const outcome *varied)
{
    bool tells_memory = strstr(request->target, "/v1/status");
    PROPERTY(is_refusal(plain->status) ? is_refusal(varied->status)
                                       : plain->reply == varied->reply || tells_memory,
             "%s got two replies: %d and %d", request->target, plain->status, varied->status);
    PROPERTY(plain->state == varied->state, "%s has two effects", request->target);
}

void fuzz_request(char *input, size_t length)
{
    script s;
    outcome plain[SCRIPT_MOST_REQUESTS], varied[SCRIPT_MOST_REQUESTS];
    script_parse(input, length, &s);
    play(&s, varied);
    for (size_t i = 0; i < s.count; i++)
        make_plain(&s.requests[i], varied[i].status == 0);
    play(&s, plain);
    /* The two runs need different amounts of memory, so they part where one runs out. */
    for (size_t i = 0; i < s.count && plain[i].status != 507 && varied[i].status != 507; i++)
        compare(&s.requests[i], &plain[i], &varied[i]);
}
