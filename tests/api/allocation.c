/*
 * Fails each allocation of each request in scenes.txt in turn: once, and from then on.
 *
 * The request must either get its usual reply, or be refused with 507, change nothing, and work
 * when it is sent again. The rest of the scene must go as usual, and give back all of its memory.
 */
#include "tests/api/driver.h"
#include "tests/api/heap.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const api_options options = {.max_memory = 32 << 20, .max_json = 8 << 20, .threads = 1};

typedef struct scene {
    script script;
    uint64_t replies[SCRIPT_MOST_REQUESTS], final_state; /* when nothing fails */
} scene;

typedef struct fault {
    size_t request;
    int64_t nth; /* or 0 while the usual replies are being learnt */
    bool lasting;
    bool happened;
} fault;

typedef struct run {
    scene *scene;
    fault *fault;
    api *service;
    bool passed;
} run;

static void expect(run *r, bool holds, const char *complaint, const driver_reply *reply)
{
    const script_request *request = &r->scene->script.requests[r->fault->request];
    r->passed =
        r->passed && CHECK_THAT(holds, "%s %s %.60s, failing allocation %" PRId64 "%s: %s; %d %.*s",
                                request->method, request->target, request->body.data, r->fault->nth,
                                r->fault->lasting ? " and on" : "", complaint, reply->status,
                                (int)(reply->body.length < 600 ? reply->body.length : 600),
                                reply->body.length ? reply->body.data : "");
}

static void expect_usual(run *r, size_t place, const driver_reply *reply)
{
    if (r->fault->nth == 0) {
        r->fault->request = place;
        r->scene->replies[place] = reply->digest;
        expect(r, reply->status == r->scene->script.requests[place].status, "the scene is wrong",
               reply);
    }
    expect(r, reply->digest == r->scene->replies[place], "this is not the usual reply", reply);
}

/* In a list of bodies, each can be refused by itself. */
static bool lacked_memory(const driver_reply *reply)
{
    static const char problem[] = "{\"status\":507,";
    return reply->status == 0 || (reply->body.length && memmem(reply->body.data, reply->body.length,
                                                               problem, strlen(problem)));
}

/* Returns whether the request was refused for lack of memory. */
static bool send_with_fault(run *r, const script_request *request)
{
    uint64_t state = driver_state(r->service);
    size_t memory = driver_memory_used(r->service);
    if (request->leaks)
        heap_excuse_leaks(true);
    heap_fail(r->fault->nth, r->fault->lasting);
    driver_reply reply = driver_receive(driver_send(r->service, request));
    r->fault->happened = heap_recover();
    if (request->leaks)
        heap_excuse_leaks(false);
    if (!lacked_memory(&reply)) {
        expect_usual(r, r->fault->request, &reply);
        return false;
    }
    const char *flaw = driver_find_flaw(&reply);
    expect(r, !flaw, flaw, &reply);
    bool may_keep_spare_room = strstr(request->target, "/append");
    expect(r, may_keep_spare_room || driver_memory_used(r->service) == memory,
           "the refusal kept memory", &reply);
    expect(r, driver_state(r->service) == state, "the refusal changed an array",
           &(driver_reply){0});
    return true;
}

static void receive(run *r, size_t place, api_request *sent)
{
    driver_reply reply = driver_receive(sent);
    expect_usual(r, place, &reply);
}

static void send_requests(run *r)
{
    api_request *held = NULL;
    for (size_t i = 0; i < r->scene->script.count; i++) {
        const script_request *request = &r->scene->script.requests[i];
        driver_wait(r->service, request);
        bool is_due = r->fault->nth == 0 || i != r->fault->request || send_with_fault(r, request);
        api_request *sent = is_due ? driver_send(r->service, request) : NULL;
        if (held)
            receive(r, i - 1, held);
        held = request->holds ? sent : NULL;
        if (is_due && !held)
            receive(r, i, sent);
    }
}

static bool play(scene *s, fault *f)
{
    const driver_reply none = {0};
    int64_t in_use = heap_in_use();
    tl_context cx;
    tl_context_init(&cx);
    run r = {s, f, driver_start(&cx, &options), true};
    REQUIRE(r.service);
    send_requests(&r);
    uint64_t state = driver_state(r.service);
    if (f->nth == 0)
        s->final_state = state;
    expect(&r, state == s->final_state, "the scene ends with other arrays", &none);
    expect(&r, driver_delete_all(r.service), "an empty store uses memory", &none);
    api_free(r.service);
    /* What a library sets up at its first use, it keeps. */
    bool is_excused = f->nth == 0 || s->script.requests[f->request].leaks;
    expect(&r, is_excused || heap_in_use() == in_use, "memory leaks", &none);
    return r.passed;
}

/* Returns the number of allocations that were failed. */
static int64_t fail_each_allocation(scene *s, size_t request, bool lasting)
{
    for (int64_t nth = 1;; nth++) {
        fault f = {request, nth, lasting, false};
        if (!play(s, &f) || !f.happened)
            return nth - 1;
    }
}

static int64_t try_scene(char *text)
{
    scene s;
    script_parse(text, strlen(text), &s.script);
    REQUIRE(s.script.count < SCRIPT_MOST_REQUESTS);
    int64_t faults = 0;
    for (size_t i = 0; i < s.script.count && play(&s, &(fault){0}); i++) {
        int64_t allocations = fail_each_allocation(&s, i, false);
        CHECK(allocations > 0);
        faults += allocations + fail_each_allocation(&s, i, true);
    }
    return faults;
}

static char *read_scenes(void)
{
    FILE *file = fopen(SCENES, "r");
    char *text = NULL;
    REQUIRE(file && getdelim(&text, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    test_defer(free, text);
    return text;
}

TEST(a_request_survives_the_failure_of_any_allocation)
{
    int64_t faults = 0;
    for (char *text = read_scenes(), *next; text; text = next) {
        next = strstr(text, "\n\n");
        if (next)
            *next++ = '\0';
        faults += try_scene(text);
    }
    printf("%" PRId64 " faults ", faults);
}

TEST(a_start_survives_the_failure_of_any_allocation)
{
    api_options threaded = options;
    threaded.threads = 3;
    bool failed = true;
    for (int64_t nth = 1; failed; nth++) {
        tl_context cx;
        tl_context_init(&cx);
        heap_fail(nth, false);
        api *service = driver_start(&cx, &threaded);
        failed = heap_recover();
        CHECK_INT(cx.status, service ? TL_OK : TL_OUT_OF_MEMORY);
        CHECK(failed ? nth > 1 || !service : service != NULL);
        api_free(service);
    }
}
