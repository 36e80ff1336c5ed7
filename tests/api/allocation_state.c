/* Fails each allocation of saving a state directory, and of restoring it: once, and from then on.
 */
#include "tests/api/driver.h"
#include "tests/api/heap.h"
#include "tests/api/scratch.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <string.h>

/* Every kind of line and field that a manifest has. */
static const char first_writes[] =
    "201 PUT /v1/arrays/a?dims=y,x&ttl=60 [[1, 2, 3], [4, 5, 6]]\n"
    "200 POST /v1/arrays/a/extract {\"ops\": [{\"op\": \"transpose\"}], \"into\": \"view\"}\n"
    "201 PUT /v1/arrays/kv {\"shape\": [\"inf\", 2]}\n"
    "201 PUT /v1/arrays/o {\"role\": \"output\", \"shape\": [\"N\"]}\n"
    "201 PUT /v1/arrays/g:doomed [1]\n"
    "200 PATCH /v1/groups/g {\"metadata\": {\"step\": \"7\"}}\n"
    "201 PUT /v1/groups/h \\x1f\\x00\\x00\\x00\\x00\\x00\\x00\\x00"
    "{\"__metadata__\":{\"k\":\"\\u0000\"}}\n"
    "200 POST /v1/snapshot";

static const char later_writes[] = "200 PUT /v1/arrays/a/data 0\n"
                                   "200 POST /v1/arrays/kv/append [7, 8]\n"
                                   "204 DELETE /v1/arrays/g:doomed";

static const script_request snapshot = {.method = "POST", .target = "/v1/snapshot"};

typedef struct fault {
    int64_t nth; /* or 0 for none */
    bool lasting;
} fault;

#define EXPECT(f, condition)                                               \
    CHECK_THAT(condition, "failing allocation %" PRId64 "%s: %s", (f).nth, \
               (f).lasting ? " and on" : "", #condition)

static api *try_start(tl_context *cx, const scratch *folder)
{
    tl_context_init(cx);
    return driver_start(cx, &(api_options){.max_memory = 32 << 20,
                                           .max_json = 1 << 20,
                                           .threads = 1,
                                           .state_dir = folder->path});
}

static api *start(const scratch *folder)
{
    tl_context cx;
    api *service = try_start(&cx, folder);
    CHECK_THAT(service, "%s", cx.message);
    REQUIRE(service);
    return service;
}

/* Returns the state that follows. */
static uint64_t send_all(api *service, const char *requests)
{
    char text[sizeof first_writes];
    script s;
    script_parse(text, (size_t)(stpcpy(text, requests) - text), &s);
    for (size_t i = 0; i < s.count; i++)
        CHECK_INT(driver_receive(driver_send(service, &s.requests[i])).status,
                  s.requests[i].status);
    return driver_state(service);
}

static uint64_t state_on_disk(const scratch *folder)
{
    api *service = start(folder);
    uint64_t state = driver_state(service);
    api_free(service);
    return state;
}

/* Each trial returns whether it got as far as the fault. */
static bool try_saving(fault f, bool saves_again)
{
    SCRATCH_FOR_SCOPE(folder);
    api *service = start(&folder);
    uint64_t old = send_all(service, first_writes), new = send_all(service, later_writes);
    size_t memory = driver_memory_used(service);
    heap_fail(f.nth, f.lasting);
    int status = driver_receive(driver_send(service, &snapshot)).status;
    bool happened = heap_recover();
    EXPECT(f, status == 200 || (happened && (status == 507 || status == 0)));
    EXPECT(f, driver_state(service) == new &&driver_memory_used(service) == memory);
    if (saves_again)
        EXPECT(f, (status = driver_receive(driver_send(service, &snapshot)).status) == 200);
    api_free(service);
    uint64_t saved = state_on_disk(&folder);
    EXPECT(f, saved == new || (saved == old && status != 200));
    return happened;
}

static bool try_starting(fault f, bool is_new)
{
    SCRATCH_FOR_SCOPE(folder);
    uint64_t state = 0;
    if (!is_new) {
        api *earlier = start(&folder);
        state = send_all(earlier, first_writes);
        api_free(earlier);
    }
    uint64_t files = scratch_digest(&folder);
    tl_context cx;
    heap_fail(f.nth, f.lasting);
    api *service = try_start(&cx, &folder);
    bool happened = heap_recover();
    EXPECT(f, service ? driver_state(service) == state : happened && cx.status == TL_OUT_OF_MEMORY);
    api_free(service);
    EXPECT(f, is_new || scratch_digest(&folder) == files);
    EXPECT(f, state_on_disk(&folder) == state);
    return happened;
}

static void fail_each_allocation(bool (*trial)(fault, bool), bool variant)
{
    trial((fault){0}, variant); /* what a library sets up at its first use, it keeps */
    int64_t in_use = heap_in_use();
    for (int lasting = 0; lasting <= 1; lasting++) {
        fault f = {1, lasting};
        while (trial(f, variant) && EXPECT(f, heap_in_use() == in_use))
            f.nth++;
        CHECK(f.nth > 1);
    }
}

TEST(a_snapshot_without_memory_leaves_the_last_one_whole)
{
    fail_each_allocation(try_saving, false);
}

TEST(the_next_snapshot_saves_what_that_one_did_not)
{
    fail_each_allocation(try_saving, true);
}

TEST(a_restore_without_memory_leaves_the_directory_alone)
{
    fail_each_allocation(try_starting, false);
}

TEST(a_first_start_without_memory_does_not_spoil_the_directory)
{
    fail_each_allocation(try_starting, true);
}
