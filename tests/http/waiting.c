/* Requests that wait: for a snapshot, for a locked name, or for a worker. */
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/http/harness.h"

#define WAITING "waiting_requests"
#define INSERT "{'index': [0], 'value': 1}"

enum { LONGEST_BACKLOG = 1024 };

static int held_file;

static void close_held_file(void *unused)
{
    (void)unused;
    close(held_file);
}

/* Starts a daemon with 20 MiB in "a", and holds a snapshot in that array: it writes to a pipe. */
static struct wire *hold_snapshot(const char *max_memory)
{
    const char *folder = temporary_folder(), *path = test_format("%s/data-1", folder);
    daemon_start(
        test_format("--max-memory %s --snapshot-interval 0 --state-dir %s", max_memory, folder));
    create("a", zeros(20 * MIB));
    REQUIRE(mkfifo(path, 0600) == 0);
    held_file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    test_defer(close_held_file, NULL);
    struct wire *snapshot = wire_request("POST /v1/snapshot", "");
    REQUIRE(poll(&(struct pollfd){.fd = held_file, .events = POLLIN}, 1, -1) == 1);
    return snapshot;
}

/* A pipe cannot be synced, so that snapshot fails. The next one has a real file. */
static void release_snapshot(void)
{
    char *sink = test_allocate(MIB);
    fcntl(held_file, F_SETFL, 0);
    while (read(held_file, sink, MIB) > 0)
        continue;
}

static void check_first_element(const char *name, int value)
{
    CHECK_INT(
        reply_integer(POST(test_format("/v1/arrays/%s/extract", name), "{'index': [0]}"), "value"),
        value);
}

TEST(a_snapshot_holds_up_no_reader_and_no_writer_that_has_memory)
{
    struct wire *snapshot = hold_snapshot("32M");
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw"), test_allocate(20 * MIB), 20 * MIB);
    create("b", zeros(4 * MIB));
    CHECK_STATUS(POST("/v1/arrays/b/insert", INSERT), 200);
    CHECK_STATUS(PUT("/v1/arrays/a", "[1]"), 200);
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    CHECK_PROBLEM(PUT("/v1/arrays/c", zeros(30 * MIB)), 507, "out_of_memory", "");
    CHECK(!wire_has_news(snapshot));
    release_snapshot();
    CHECK_PROBLEM(wire_reply(snapshot), 507, "storage_failed", "data-1");
    CHECK(memory_used_reaches(4 * MIB, 5 * MIB));
}

TEST(a_writer_with_no_memory_for_its_copy_waits_for_the_snapshot)
{
    hold_snapshot("32M");
    struct wire *writer = wire_request("POST /v1/arrays/a/insert", INSERT);
    CHECK(metric_reaches(WAITING, 2, 2));
    check_first_element("a", 0);
    release_snapshot();
    CHECK_STATUS(wire_reply(writer), 200);
    check_first_element("a", 1);
}

enum { UPLOAD_SIZE = 16 << 20, FIRST_PART = 30000, CHUNK = 1000 };

static void check_upload_waits(bool is_chunked)
{
    const char *bytes = (const char *)counting(UPLOAD_SIZE / 4);
    const char *line = "PUT /v1/arrays/b?dtype=uint32&shape=4194304";
    hold_snapshot("32M");
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    struct wire *upload = is_chunked ? wire_open() : wire_upload(line, UPLOAD_SIZE, "");
    bool (*send)(struct wire *, const void *, size_t) = is_chunked ? wire_send_chunk : wire_send;
    if (is_chunked)
        wire_begin(upload, line, "Transfer-Encoding: chunked\r\n");
    wire_cork(upload, true);
    for (size_t sent = 0; sent < FIRST_PART; sent += CHUNK)
        send(upload, bytes + sent, CHUNK);
    wire_cork(upload, false);
    CHECK(metric_reaches(WAITING, 2, 2));
    release_snapshot();
    send(upload, bytes + FIRST_PART, UPLOAD_SIZE - FIRST_PART);
    send(upload, "", 0);
    CHECK_STATUS(wire_reply(upload), 201);
    CHECK_BYTES(GET("/v1/arrays/b/data?format=raw"), bytes, UPLOAD_SIZE);
}

TEST(an_upload_waits_for_the_memory_that_a_snapshot_holds)
{
    check_upload_waits(false);
}

TEST(so_does_one_whose_chunks_arrive_together)
{
    check_upload_waits(true);
}

TEST(an_upload_that_has_all_arrived_goes_on_after_its_wait)
{
    hold_snapshot("32M");
    struct wire *upload = wire_open();
    wire_cork(upload, true);
    wire_begin(upload, "PUT /v1/arrays/b?dtype=uint8&shape=16000000",
               "Transfer-Encoding: chunked\r\n");
    wire_send_text(upload, "8\r\nfar too \r\n5\r\nshort\r\n0\r\n\r\n");
    wire_cork(upload, false);
    CHECK(metric_reaches(WAITING, 2, 2));
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    release_snapshot();
    CHECK_PROBLEM(wire_reply(upload), 422, "shape_mismatch", "13");
}

TEST(a_full_queue_answers_503_and_small_requests_go_on)
{
    hold_snapshot("1G");
    struct wire *waiters[LONGEST_BACKLOG - 1];
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        waiters[i] = wire_request("POST /v1/snapshot", "");
    CHECK(metric_reaches(WAITING, LONGEST_BACKLOG, LONGEST_BACKLOG));
    const struct reply *refusal = POST("/v1/snapshot", "");
    CHECK_PROBLEM(refusal, 503, "busy", "waiting");
    CHECK(*reply_header(refusal, "Retry-After"));
    check_first_element("a", 0);
    release_snapshot();
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        CHECK_STATUS(wire_reply(waiters[i]), 200);
    CHECK_INT(metric(WAITING), 0);
}

TEST(work_for_a_client_that_has_gone_is_dropped)
{
    hold_snapshot("32M");
    struct wire *writer = wire_request("POST /v1/arrays/a/insert", INSERT);
    CHECK(metric_reaches(WAITING, 2, 2));
    wire_close(writer);
    CHECK(metric_reaches(WAITING, 1, 1));
    release_snapshot();
    CHECK(metric_reaches(WAITING, 0, 0));
    check_first_element("a", 0);
}

/* Returns false if the lock was given up too soon to tell. */
static bool outruns_waiters_on_a_lock(size_t fills)
{
    enum { WAITERS = 100 };
    const char *fill = "{'from': 'one', 'to': 'locked', 'to_ops': []}";
    struct wire *holder =
        wire_request("POST /v1/copy", test_format("{'copies': [%s]}", repeated(fill, ",", fills)));
    struct wire *waiters[WAITERS];
    for (size_t i = 0; i < WAITERS; i++)
        waiters[i] = wire_request("POST /v1/arrays/locked/insert", INSERT);
    while (metric(WAITING) < WAITERS / 2 && !wire_has_news(holder))
        usleep(1000);
    CHECK_STATUS(POST("/v1/copy", "{'from': 'other', 'to': 'other'}"), 200);
    bool is_ahead = metric(WAITING) >= WAITERS / 2 && !wire_has_news(holder);
    CHECK_STATUS(wire_reply(holder), 200);
    for (size_t i = 0; i < WAITERS; i++)
        CHECK_STATUS(wire_reply(waiters[i]), 200);
    return is_ahead;
}

TEST(waiters_on_one_name_leave_the_workers_to_others)
{
    daemon_start("--max-memory 64G --threads 1");
    create("one", zeros(1));
    create("locked", zeros(32 * MIB));
    create("other", zeros(MIB));
    size_t fills = 16;
    while (fills <= 4096 && !outruns_waiters_on_a_lock(fills))
        fills *= 2;
    CHECK_THAT(fills <= 4096, "a copy between other names never ended before the lock's holder");
}
