/* Writes are all or nothing, also with many clients at once. */
#include <stdatomic.h>

#include "tests/http/harness.h"

enum { CLIENTS = 4 };

/* Sizes on both sides of where the daemon stops answering on its event threads. */
static const int lengths[] = {2, 300000};

static atomic_int increments;

static void try_increment(int number, int round)
{
    const struct reply *read = POST("/v1/arrays/a/extract", "{'index': [1]}");
    const char *condition = test_format("If-Match: %s", reply_header(read, "ETag"));
    const char *target = (number + round) % 2 ? "'index': [1]" : "'ops': []";
    const char *body =
        test_format("{%s, 'value': %" PRId64 "}", target, reply_integer(read, "value") + 1);
    const struct reply *write = POST("/v1/arrays/a/insert", body, .headers = {condition});
    if (write->status == 200)
        increments++;
    else
        CHECK_STATUS(write, 412);
}

TEST(conditional_increments_lose_no_update)
{
    daemon_start("");
    int rounds = test_rounds(100, 1000);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        increments = 0;
        create("a", test_format("{'dtype': 'int64', 'shape': [%d]}", lengths[i]));
        run_clients(CLIENTS, try_increment, rounds);
        CHECK(increments >= rounds); /* a success spoils at most one try of each other client */
        CHECK_INT(reply_integer(POST("/v1/arrays/a/extract", "{'index': [1]}"), "value"),
                  increments);
        CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    }
}

static void write_own_element(int number, int round)
{
    CHECK_STATUS(PUT(test_format("/v1/arrays/a/data?slice=%d,%d", number, round), "[1]"), 200);
    /* Sharing the storage makes the next write copy it, which must not drop anyone's element. */
    CHECK_INT(POST("/v1/arrays/a/extract", "{'ops': [], 'into': 'shared'}")->status / 100, 2);
}

TEST(writes_to_different_elements_all_land)
{
    enum { ROUNDS = 40 };
    daemon_start("");
    create("a", test_format("{'dtype': 'uint8', 'shape': [%d, 300000]}", CLIENTS));
    run_clients(CLIENTS, write_own_element, ROUNDS);
    CHECK_BYTES(GET(test_format("/v1/arrays/a/data?format=raw&slice=:,:%d", ROUNDS)),
                repeated("\1", "", (size_t)CLIENTS * ROUNDS), (size_t)CLIENTS * ROUNDS);
}

/* The one value that fills a row of bytes. */
static char only_value(const char *name, int row)
{
    const struct reply *reply =
        GET(test_format("/v1/arrays/%s/data?format=raw&slice=%d", name, row));
    if (CHECK_STATUS(reply, 200))
        CHECK_THAT(memcmp(reply->body, reply->body + 1, reply->size - 1) == 0, "%s is torn", name);
    return reply->body[0];
}

static const char *copy_row(const char *from, const char *to, int row)
{
    return test_format("{'from': '%s', 'to': '%s', 'to_ops': [{'op': 'slice', 'index': '%d:%d'}]}",
                       from, to, row, row + 1);
}

/* "a" and "b" always hold 1 and 2 between them. Half of a swap would make them equal. */
static void swap_or_look(int number, int round)
{
    if (number < 2) {
        const char *x = number ? "a" : "b", *y = number ? "b" : "a"; /* both orders of locking */
        const char *whole = test_format("{'from': '%s', 'to': '%s'}", y, x);
        CHECK_STATUS(POST("/v1/copy", test_format("{'copies': [%s, %s]}", copy_row(x, y, 0),
                                                  round % 2 ? whole : copy_row(y, x, 0))),
                     200);
        return;
    }
    const char *seen = test_format("seen%d", number);
    CHECK_STATUS(POST("/v1/copy", test_format("{'copies': [%s, %s]}", copy_row("a", seen, 0),
                                              copy_row("b", seen, 1))),
                 200);
    CHECK_INT(only_value(seen, 0) + only_value(seen, 1), 3);
    only_value("a", 0);
}

static void create_filled(const char *name, int rows, int length, int value)
{
    create(name, test_format("{'dtype': 'uint8', 'shape': [%d, %d]}", rows, length));
    CHECK_STATUS(POST(test_format("/v1/arrays/%s/insert", name),
                      test_format("{'ops': [], 'value': %d}", value)),
                 200);
}

TEST(no_reader_sees_half_a_batch)
{
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        daemon_start("");
        create_filled("a", 1, lengths[i], 1);
        create_filled("b", 1, lengths[i], 2);
        create_filled("seen2", 2, lengths[i], 0);
        create_filled("seen3", 2, lengths[i], 0);
        run_clients(CLIENTS, swap_or_look, test_rounds(60, 400));
        CHECK_INT(only_value("a", 0), 1); /* the number of swaps is even */
        CHECK_INT(only_value("b", 0), 2);
    }
}

TEST(a_batch_whose_last_copy_fails_changes_nothing)
{
    daemon_start("--max-memory 32M");
    create("a", "[1, 2]");
    create("b", "[3, 4]");
    create("c", "[5, 6, 7]");
    create("big", "{'dtype': 'uint8', 'shape': [20000000]}");
    const char *before = GET("/v1/arrays")->body;
    int64_t used = memory_used();
    const struct {
        const char *copy;
        long status;
    } failures[] = {
        {"{'from': 'none', 'to': 'b'}", 404},
        {"{'from': 'new', 'to': 'c'}", 404}, /* a batch reads the state before it */
        {"{'from': 'a', 'to': 'c', 'to_ops': []}", 422},
        {"{'from': 'a', 'to': 'c', 'dtype': 'none'}", 400},
        {"{'from': 'big', 'to': 'bigger'}", 507},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        CHECK_STATUS(
            POST("/v1/copy",
                 test_format("{'create': {'made': {'shape': [2]}}, 'copies': ["
                             "{'from': 'a', 'to': 'b', 'to_ops': []}, {'from': 'b', 'to': 'a'},"
                             "{'from': 'a', 'to': 'new'}, %s]}",
                             failures[i].copy)),
            failures[i].status);
        CHECK_TEXT(GET("/v1/arrays")->body, before);
        CHECK_DATA("b", "[3, 4]");
    }
    CHECK(memory_used_reaches(0, used));
}
