/* --max-json, --max-memory, and the fixed limits on lists. */
#include "tests/http/harness.h"

#define VALIDATE "/v1/layouts/validate"

static const char *padded_list(size_t size)
{
    return test_format("[1%s]", repeated(" ", "", size - 3));
}

TEST(a_json_body_may_have_max_json_bytes)
{
    daemon_start("--max-json 64K");
    const char *framings[] = {NULL, "Transfer-Encoding: chunked"};
    for (size_t i = 0; i < COUNT_OF(framings); i++) {
        const struct reply *reply =
            PUT("/v1/arrays/a", padded_list(65537), .headers = {framings[i]});
        CHECK_PROBLEM(reply, 413, "too_large", "--max-json");
        CHECK_PROBLEM(reply, 413, "too_large", "65536");
        CHECK_STATUS(PUT("/v1/arrays/a", padded_list(65536), .headers = {framings[i]}), 201);
        CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    }
}

TEST(max_json_limits_json_results_and_nothing_binary)
{
    daemon_start("--max-json 64K");
    CHECK_STATUS(put_counting("a", 300, 300), 201);
    CHECK_PROBLEM(GET("/v1/arrays/a/data"), 413, "too_large", "--max-json");
    CHECK_PROBLEM(POST("/v1/arrays/a/extract", "{'ops': []}"), 413, "too_large", "--max-json");
    CHECK_STATUS(GET("/v1/arrays/a/data?slice=:3"), 200);
    CHECK_STATUS(GET("/v1/arrays/a/data?format=raw"), 200);
    const struct reply *npy = GET("/v1/arrays/a/data?format=npy");
    CHECK_STATUS(PUT("/v1/arrays/b", npy->body, npy->size), 201);
}

TEST(empty_lists_count_as_json)
{
    daemon_start("");
    create("a", "{'shape': [1000000000000, 0]}");
    CHECK_PROBLEM(GET("/v1/arrays/a/data"), 413, "too_large", "--max-json");
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw"), "", 0);
}

TEST(a_result_may_not_exceed_max_memory)
{
    daemon_start("--max-memory 16M");
    create("a", zeros(4 * MIB));
    create("one", "[1]");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?format=raw&dtype=float64"), 413, "too_large",
                  "--max-memory");
    CHECK_PROBLEM(POST("/v1/arrays/one/extract",
                       "{'ops': [{'op': 'broadcast', 'shape': [1000000000000]}]}",
                       .headers = {"Accept: application/octet-stream"}),
                  413, "too_large", "--max-memory");
}

TEST(an_array_that_does_not_fit_is_out_of_memory)
{
    daemon_start("--max-memory 32M");
    CHECK_JSON(GET("/v1/status"), 200, "{'memory_limit': 33554432}");
    CHECK_STATUS(put_counting("a", 5, MIB), 201);
    CHECK(memory_used() >= (int64_t)(20 * MIB));
    CHECK_PROBLEM(PUT("/v1/arrays/b", zeros(20 * MIB)), 507, "out_of_memory", "delete arrays");
    CHECK_PROBLEM(put_counting("b", 5, MIB), 507, "out_of_memory", "");
    CHECK_PROBLEM(put_counting("b", 9, MIB), 507, "out_of_memory", "never fit");
    CHECK_PROBLEM(POST("/v1/copy", "{'from': 'a', 'to': 'b'}"), 507, "out_of_memory", "");
    CHECK_JSON(GET("/v1/status"), 200, "{'arrays': 1}");
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    CHECK_STATUS(PUT("/v1/arrays/b", zeros(24 * MIB)), 201);
}

TEST(shared_storage_is_paid_for_by_the_first_write)
{
    daemon_start("--max-memory 32M");
    const char *write = "{'index': [0], 'value': 1}";
    create("a", zeros(20 * MIB));
    CHECK_INT(POST("/v1/arrays/a/extract", "{'ops': [], 'into': 'b'}")->status / 100, 2);
    CHECK_PROBLEM(POST("/v1/arrays/b/insert", write), 507, "out_of_memory", "");
    CHECK_JSON(POST("/v1/arrays/a/extract", "{'index': [0]}"), 200, "{'value': 0}");
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    CHECK_STATUS(POST("/v1/arrays/b/insert", write), 200);
}

TEST(a_copy_into_part_of_an_array_needs_no_second_copy_of_it)
{
    daemon_start("--max-memory 32M");
    create("a", "{'dtype': 'uint8', 'shape': [12582912, 2], 'dims': ['row', 'column']}");
    create("pair", "{'dtype': 'uint8', 'data': [1, 2]}");
    const char *copy = "{'from': 'pair', 'to': 'a', 'to_ops': [{'op': 'slice', 'index': '1'}]}";
    CHECK_STATUS(POST("/v1/copy", copy), 200);
    CHECK_STATUS(POST("/v1/copy", test_format("{'copies': [%s, %s]}", copy, copy)), 200);
    CHECK_JSON(GET("/v1/arrays/a/data?slice=:3"), 200, "{'data': [[0, 0], [1, 2], [0, 0]]}");
}

TEST(appends_can_fill_the_memory_and_truncate_gives_it_back)
{
    enum { MEBIBYTES = 64, ROW = 1 << 18 };
    daemon_start("--max-memory 64M");
    create("log", test_format("{'dtype': 'uint32', 'shape': ['inf', %d]}", ROW));
    const uint32_t *rows = counting((size_t)MEBIBYTES * ROW);
    const struct reply *reply;
    size_t count = 0;
    while ((reply = POST("/v1/arrays/log/append", rows + count * ROW, MIB, {BINARY}))->status ==
           200)
        REQUIRE(++count < MEBIBYTES);
    CHECK_PROBLEM(reply, 507, "out_of_memory", "--max-memory");
    CHECK_THAT(count >= MEBIBYTES - 3, "only %zu MiB fit", count);
    CHECK_BYTES(GET("/v1/arrays/log/data?format=raw"), rows, count * MIB);
    CHECK_STATUS(POST("/v1/arrays/log/truncate", "{'length': 12}"), 200);
    CHECK(memory_used_reaches(12 * MIB, 13 * MIB));
    CHECK_BYTES(GET("/v1/arrays/log/data?format=raw"), rows, 12 * MIB);
    CHECK_STATUS(POST("/v1/arrays/log/truncate", "{'length': 1}"), 200);
    CHECK(memory_used_reaches(MIB, 2 * MIB));
    CHECK_BYTES(GET("/v1/arrays/log/data?format=raw"), rows, MIB);
}

/* Stores ever smaller arrays until not even one of a single byte fits. */
static void fill_memory(void)
{
    enum { MOST_ARRAYS = 2000 };
    size_t size = 4 * MIB;
    for (int i = 0; size && i < MOST_ARRAYS; i++) {
        const struct reply *reply = PUT(test_format("/v1/arrays/filler%d", i), zeros(size));
        if (reply->status != 201) {
            CHECK_PROBLEM(reply, 507, "out_of_memory", "");
            size /= 2;
        }
    }
    CHECK(size == 0);
}

TEST(a_full_daemon_still_reads_and_deletes)
{
    enum { SIDE = 1024 };
    daemon_start("--max-memory 32M");
    create("small", "[1, 2]");
    CHECK_STATUS(put_counting("a", SIDE, SIDE), 201);
    fill_memory();
    CHECK(memory_used() <= (int64_t)(32 * MIB));
    CHECK_STATUS(GET("/healthz"), 200);
    CHECK_STATUS(GET("/v1/arrays"), 200);
    CHECK_DATA("small", "[1, 2]");
    CHECK_JSON(POST("/v1/arrays/small/extract", "{'index': [1]}"), 200, "{'value': 2}");
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw"), counting((size_t)SIDE * SIDE), 4 * MIB);
    CHECK(is_transposed_counting(GET("/v1/arrays/a/data?format=raw&transpose=1,0"), SIDE, SIDE));
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    CHECK(memory_used_reaches(0, 29 * MIB));
    create("b", zeros(MIB));
}

/* Many clients send all of a body before they read, and report a broken pipe if they cannot. */
static const struct reply *send_all_then_read(const char *line, const void *body, size_t size)
{
    struct wire *wire = wire_upload(line, size, "");
    CHECK_THAT(wire_send(wire, body, size), "%s: the daemon hung up on the body", line);
    return wire_reply(wire);
}

TEST(a_refusal_reaches_a_client_that_is_still_sending)
{
    daemon_start("--max-json 64K --max-memory 16M");
    create("a", zeros(8 * MIB));
    size_t size = 12 * MIB;
    const char *body = padded_list(size);
    CHECK_PROBLEM(send_all_then_read("PUT /v1/arrays/b", body, size), 413, "too_large",
                  "--max-json");
    CHECK_PROBLEM(send_all_then_read("POST " VALIDATE, body, size), 413, "too_large", "");
    CHECK_PROBLEM(send_all_then_read("PUT /nowhere", body, size), 404, "not_found", "");
    CHECK_PROBLEM(
        send_all_then_read("PUT /v1/arrays/b?shape=12582912&dtype=uint8", counting(size / 4), size),
        507, "out_of_memory", "");
}

TEST(only_element_and_index_lists_may_pass_4_mib)
{
    daemon_start("");
    size_t count = 5 * MIB / 8;
    const char *ones = repeated("      1", ",", count), *indices = repeated("    [0]", ",", count);
    CHECK_PROBLEM(PUT("/v1/arrays/a", test_format("{'shape': [%s]}", ones)), 413, "too_large", "");
    CHECK_PROBLEM(PUT("/v1/arrays/a", test_format("{'dtype': '%s'}", ones)), 413, "too_large", "");
    create("a", test_format("{'data': [%s]}", ones));
    CHECK_STATUS(POST("/v1/arrays/a/insert",
                      test_format("{'indices': [%s], 'values': [%s]}", indices, ones)),
                 200);
    CHECK_STATUS(POST("/v1/layouts/resolve",
                      test_format("{'layout': {'shape': [1]}, 'indices': [%s]}", indices)),
                 200);
}

static void check_list_limit(const char *path, const char *before, const char *item,
                             const char *after, size_t most)
{
    const char *items = repeated(item, ",", most);
    CHECK_STATUS(POST(path, test_format("%s[%s]%s", before, items, after)), 200);
    CHECK_PROBLEM(POST(path, test_format("%s[%s,%s]%s", before, items, item, after)), 413,
                  "too_large", test_format("%zu", most));
}

TEST(lists_of_bodies_copies_and_ops_have_limits)
{
    daemon_start("");
    create("a", "[1]");
    const char *flip = "{'op': 'flip', 'axis': 0}";
    check_list_limit(VALIDATE, "", "{'layout': {'shape': []}}", "", 16384);
    check_list_limit("/v1/copy", "{'copies': ", "{'from': 'a', 'to': 'a', 'to_ops': []}", "}",
                     16384);
    check_list_limit(VALIDATE, "{'layout': {'shape': [2]}, 'ops': ", flip, "}", 256);
    check_list_limit("/v1/arrays/a/extract", "{'ops': ", flip, "}", 256);
    check_list_limit("/v1/copy", "{'from': 'a', 'to': 'b', 'from_ops': ", flip, "}", 256);
}
