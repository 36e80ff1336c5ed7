/*
 * 64 clients of every kind at once, while snapshots run. Each array that they share is always
 * filled with one byte, so a torn read, half a write or an upload that broke off would show.
 */
#include <stdatomic.h>

#include "tests/http/harness.h"

enum { CLIENTS = 64, NAMES = 6, ROW = 1024, NEVER_STORED = 0xee };

/* Answered by an event thread, by a worker, and from a mapping of its own. */
static const size_t row_counts[] = {2, 600, 2100};

static atomic_int increments, whole_reads;

/* Threads cannot share test_random. */
static size_t choose(int number, int round, size_t count)
{
    return ((uint32_t)(round * CLIENTS + number) * UINT32_C(2654435761) >> 12) % count;
}

static const char *path_of(size_t name, const char *rest)
{
    return test_format("/v1/arrays/a%zu%s", name, rest);
}

static size_t size_of(size_t name)
{
    return row_counts[name % COUNT_OF(row_counts)] * ROW;
}

static const char *upload_path(size_t name)
{
    return path_of(name, test_format("?dtype=uint8&shape=%zu,%d", size_of(name) / ROW, ROW));
}

static char *filled(size_t size, int value)
{
    char *bytes = malloc(size);
    if (!bytes)
        abort();
    return memset(bytes, value, size);
}

static bool succeeded(const struct reply *reply)
{
    bool is_success = reply->status / 100 == 2;
    if (!is_success)
        CHECK_STATUS(reply, 404);
    return is_success;
}

static void check_whole(const struct reply *reply)
{
    if (succeeded(reply) && reply->size) {
        CHECK_THAT(memcmp(reply->body, reply->body + 1, reply->size - 1) == 0 &&
                       (uint8_t)reply->body[0] != NEVER_STORED,
                   "%s is torn", reply->request);
        whole_reads++;
    }
    reply_drop_body(reply);
}

static void replace(size_t name, int round)
{
    char *bytes = filled(size_of(name), round % 100);
    CHECK(succeeded(PUT(upload_path(name), bytes, size_of(name), {BINARY})));
    free(bytes);
}

static void fill_in_place(size_t name, int round)
{
    succeeded(POST(path_of(name, "/insert"), test_format("{'ops': [], 'value': %d}", round % 100)));
}

static void share_or_copy(size_t name, int round)
{
    size_t twin = (name + COUNT_OF(row_counts)) % NAMES;
    succeeded(round % 2 ? POST(path_of(name, "/extract"),
                               test_format("{'ops': [], 'into': 'a%zu'}", twin))
                        : POST("/v1/copy", test_format("{'from': 'a%zu', 'to': 'a%zu', "
                                                       "'to_ops': []}",
                                                       name, twin)));
}

static void download(size_t name, int round)
{
    check_whole(
        GET(path_of(name, round % 2 ? "/data?format=raw" : "/data?format=raw&transpose=1,0")));
}

static void delete_or_save(size_t name, int round)
{
    if (round % 2)
        CHECK_STATUS(POST("/v1/snapshot", ""), 200);
    else
        succeeded(DELETE(path_of(name, "")));
}

static void break_off(size_t name, int round)
{
    size_t size = size_of(name);
    const char *path = round % 2 ? upload_path(name) : path_of(name, "/data?from_dtype=uint8");
    struct wire *upload = wire_upload(test_format("PUT %s", path), size, BINARY "\r\n");
    char *bytes = filled(size, NEVER_STORED);
    wire_send(upload, bytes, round % 3 ? size / 2 : size - 1);
    free(bytes);
    wire_close(upload);
    struct wire *unread = wire_request(
        test_format("GET %s", path_of(name, "/data?format=raw&dtype=uint32&transpose=1,0")), "");
    succeeded(wire_head(unread));
    wire_close(unread);
}

static void grow(size_t name, int round)
{
    char *bytes = filled(size_of(name), 7);
    CHECK_STATUS(round % 3 ? POST("/v1/arrays/log/append", bytes, size_of(name), {BINARY})
                           : POST("/v1/arrays/log/truncate", "{'length': 0}"),
                 200);
    free(bytes);
    check_whole(GET("/v1/arrays/log/data?format=raw"));
}

static void increment(size_t name, int round)
{
    (void)name, (void)round;
    const struct reply *read = POST("/v1/arrays/counter/extract", "{'index': [0]}");
    const struct reply *write =
        POST("/v1/arrays/counter/insert",
             test_format("{'ops': [], 'value': %" PRId64 "}", reply_integer(read, "value") + 1),
             .headers = {test_format("If-Match: %s", reply_header(read, "ETag"))});
    if (write->status == 200)
        increments++;
    else
        CHECK_STATUS(write, 412);
}

static void take_turn(int number, int round)
{
    static void (*const roles[])(size_t name, int round) = {replace,  fill_in_place,  share_or_copy,
                                                            download, delete_or_save, break_off,
                                                            grow,     increment};
    roles[(size_t)number % COUNT_OF(roles)](choose(number, round, NAMES), round + number / 8);
}

TEST(many_clients_tear_nothing_lose_nothing_and_leak_nothing)
{
    const char *flags = test_format("--state-dir %s --snapshot-interval 0.02", temporary_folder());
    int rounds = test_rounds(12, 300);
    daemon_start(flags);
    create("counter", "{'dtype': 'int64', 'shape': [70000]}");
    create("log", test_format("{'dtype': 'uint8', 'shape': ['inf', %d]}", ROW));
    for (size_t name = 0; name < NAMES; name++)
        replace(name, 0);
    run_clients(CLIENTS, take_turn, rounds);
    printf("%d whole reads, %d increments, %" PRId64 " snapshots ", whole_reads, increments,
           metric("snapshots_total{result='saved'}"));
    CHECK(whole_reads >= rounds && increments >= rounds);
    CHECK_INT(metric("snapshots_total{result='failed'}"), 0);
    CHECK_INT(reply_integer(POST("/v1/arrays/counter/extract", "{'index': [69999]}"), "value"),
              increments);
    for (size_t name = 0; name < NAMES; name++)
        succeeded(DELETE(path_of(name, "")));
    CHECK_STATUS(DELETE("/v1/arrays/log"), 204);
    CHECK_STATUS(DELETE("/v1/arrays/counter"), 204);
    CHECK(memory_used_reaches(0, 0));
    CHECK(metric_reaches("connections", 1, 1));
}
