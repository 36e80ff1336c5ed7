/* Connections that are idle, stalled, or too many. */
#include <unistd.h>

#include "tests/http/harness.h"

#define DROPPED "dropped_connections_total"
#define UPLOAD "PUT /v1/arrays/b?dtype=uint8&shape="

static const struct reply *ask_health(struct wire *wire)
{
    wire_begin(wire, "GET /healthz", "");
    return wire_reply(wire);
}

/* In its first line, in its headers, or in its body. */
static struct wire *stall(size_t kind)
{
    struct wire *wire = kind % 3 == 2 ? wire_upload(UPLOAD "100000", 100000, "") : wire_open();
    wire_send_text(wire, kind % 3 == 1 ? "GET /healthz HTTP/1.1\r\nHost: loc" : "GET /healt");
    return wire;
}

TEST(thousands_of_idle_and_stalled_connections_hold_up_nobody)
{
    enum { IDLE = 5000, STALLED = 500 };
    daemon_start("--max-memory 4G");
    struct wire *first = wire_open();
    for (int i = 1; i < IDLE; i++)
        wire_open();
    for (size_t i = 0; i < STALLED; i++)
        stall(i);
    CHECK(metric_reaches("connections", IDLE + STALLED + 1, IDLE + STALLED + 1));
    CHECK_STATUS(put_counting("a", 1500, 1000), 201);
    CHECK(is_transposed_counting(GET("/v1/arrays/a/data?format=raw&transpose=1,0"), 1500, 1000));
    CHECK_STATUS(ask_health(first), 200);
    CHECK_INT(metric(DROPPED), 0);
}

static void check_stalls_end(const char *flags)
{
    daemon_start_with("", test_format("%s --stall-timeout 0.5", flags));
    CHECK_STATUS(put_counting("a", 4096, 2048), 201);
    CHECK_STATUS(wire_head(wire_request("GET /v1/arrays/a/data?format=raw", "")), 200);
    CHECK_STATUS(wire_head(wire_request("GET /v1/arrays/a/data?format=raw&slice=::-1", "")), 200);
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    wire_open();
    for (size_t kind = 0; kind < 3; kind++)
        stall(kind);
    CHECK(metric_reaches("connections", 1, 1));
    CHECK(memory_used_reaches(0, 0));
    CHECK_STATUS(GET("/v1/arrays/b"), 404);
}

TEST(stalled_connections_are_closed_and_give_back_what_they_pinned)
{
    check_stalls_end("--listen 127.0.0.1:0");
    CHECK_INT(metric(DROPPED), 6);
}

TEST(so_they_are_on_a_unix_socket)
{
    check_stalls_end(test_format("--listen unix:%s/socket", temporary_folder()));
}

TEST(a_trickle_is_a_stall_but_a_slow_steady_upload_is_not)
{
    enum { STEP = 64 << 10, MOST_STEPS = 1000 };
    daemon_start("--stall-timeout 1");
    const char *bytes = test_allocate((size_t)STEP * MOST_STEPS);
    const char *line = test_format(UPLOAD "%d", STEP * MOST_STEPS);
    struct wire *steady = wire_upload(line, (size_t)STEP * MOST_STEPS, "");
    struct wire *trickle = wire_upload(line, (size_t)STEP * MOST_STEPS, "");
    size_t steps = 0;
    for (; steps < MOST_STEPS && wire_send(trickle, bytes, 100); steps++) {
        wire_send(steady, bytes, STEP);
        usleep(20000);
    }
    CHECK(steps < MOST_STEPS);
    wire_send(steady, bytes, (MOST_STEPS - steps) * STEP);
    CHECK_STATUS(wire_reply(steady), 201);
}

/* Each event thread has connections of its own, and they take new ones in turn. */
static void await_service(void)
{
    enum { MOST_EVENT_THREADS = 16 };
    for (int served = 0; served < MOST_EVENT_THREADS; usleep(1000))
        served = GET("/healthz")->status == 200 ? served + 1 : 0;
}

TEST(an_idle_connection_gives_way_to_a_new_one)
{
    enum { TOO_MANY = 400 };
    daemon_start("--max-memory 16M");
    struct wire *oldest = wire_open();
    for (int i = 0; i < TOO_MANY; i++)
        wire_open();
    await_service();
    CHECK(wire_has_news(oldest));
    CHECK(memory_used() <= (int64_t)(4 * MIB));
}

TEST(when_all_connections_are_at_work_a_new_one_gets_503)
{
    enum { BURST = 100, MOST_BURSTS = 30 };
    daemon_start("--max-memory 16M");
    struct wire *uploads[BURST * MOST_BURSTS];
    size_t count = 0;
    const struct reply *reply;
    do {
        for (int i = 0; i < BURST; i++)
            uploads[count++] = wire_upload("PUT /v1/arrays/a", 3, "");
    } while ((reply = GET("/healthz"))->status == 200 && count < COUNT_OF(uploads));
    CHECK_PROBLEM(reply, 503, "busy", "no room");
    CHECK_TEXT(reply_header(reply, "Connection"), "close");
    while (count)
        wire_close(uploads[--count]);
    await_service();
    CHECK(memory_used_reaches(0, 0));
}
