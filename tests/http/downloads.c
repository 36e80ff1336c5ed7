/* Reply formats, HEAD, and downloads that take their time. */
#include "tests/http/harness.h"

/* Far more than the sockets between the daemon and a stalled client can hold. */
enum { ROWS = 3001, COLUMNS = 2803 };

static void check_type(const char *query, const char *accept, const char *type)
{
    const struct reply *reply = GET(test_format("/v1/arrays/a/data%s", query),
                                    .headers = {test_format("Accept:%s", accept)});
    const char *actual = reply_header(reply, "Content-Type");
    CHECK_STATUS(reply, 200);
    CHECK_THAT(strcmp(actual, type) == 0, "%s gives %s, not %s", reply->request, actual, type);
}

TEST(the_format_comes_from_the_query_and_then_from_accept)
{
    daemon_start("");
    create("a", "[1, 2]");
    check_type("", "", "application/json");
    check_type("", "*/*", "application/json");
    check_type("", "text/html,application/xml;q=0.9,*/*;q=0.8", "application/json");
    check_type("", "application/x-npy", "application/x-npy");
    check_type("", "Application/X-NPY", "application/x-npy");
    check_type("", "text/csv, application/octet-stream", "application/octet-stream");
    check_type("", "application/json;q=0.2, application/x-npy;q=0.9", "application/x-npy");
    check_type("", "application/x-npy;q=0, application/json", "application/json");
    check_type("", "application/x-npy, */*", "application/x-npy");
    check_type("", "*/*;q=0.1, application/x-npy;q=0.5", "application/x-npy");
    check_type("", "application/x-npy;q=0.1, */*", "application/json");
    check_type("", "application/octet-stream; q=0.5, application/*;q=0.9", "application/json");
    check_type("?format=raw", "application/json", "application/octet-stream");
    check_type("?format=json", "application/x-npy", "application/json");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?format=xml"), 400, "bad_request", "xml");
    CHECK_PROBLEM(GET("/v1/arrays/b/data", .headers = {"Accept: application/x-npy"}), 404,
                  "not_found", "");
}

TEST(caches_are_told_that_the_reply_depends_on_accept)
{
    daemon_start("");
    create("a", "[1, 2]");
    CHECK(strstr(GET("/v1/arrays/a/data")->head, "Accept"));
}

TEST(a_raw_reply_states_its_shape_and_type)
{
    daemon_start("");
    create("a", "[[1, 2, 3], [4, 5, 6]]");
    const struct reply *reply = GET("/v1/arrays/a/data?format=raw&transpose=1,0&dtype=uint8");
    CHECK_BYTES(reply, "\1\4\2\5\3\6", 6);
    CHECK_TEXT(reply_header(reply, "Tensor-Shape"), "3,2");
    CHECK_TEXT(reply_header(reply, "Tensor-Dtype"), "uint8");
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw&slice=1,2&dtype=uint8"), "\6", 1);
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw&slice=0:0"), "", 0);
}

static void check_head_matches_get(struct wire *wire, const char *path)
{
    const char *names[] = {"Content-Type", "ETag", "Tensor-Shape"};
    const struct reply *get = GET(path);
    wire_begin(wire, test_format("HEAD %s", path), "");
    const struct reply *head = wire_head(wire);
    CHECK_STATUS(head, get->status);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_TEXT(reply_header(head, names[i]), reply_header(get, names[i]));
    const char *length = reply_header(head, "Content-Length");
    if (*length || *reply_header(get, "Content-Length"))
        CHECK_THAT(strtoull(length, NULL, 10) == get->size, "HEAD %s states '%s' bytes, not %zu",
                   path, length, get->size);
}

/* A stray byte of body would spoil the next reply on the connection. */
TEST(head_is_get_without_the_body)
{
    daemon_start("");
    create("a", "[1, 2]");
    CHECK_STATUS(put_counting("big", 700, 800), 201);
    const char *paths[] = {"/healthz",
                           "/v1/arrays",
                           "/v1/arrays/a",
                           "/v1/arrays/none",
                           "/v1/arrays/a/data",
                           "/v1/arrays/big/data?format=raw&transpose=1,0",
                           "/v1/arrays/big/data?format=npy",
                           "/v1/arrays/big/data",
                           "/healthz"};
    struct wire *wire = wire_open();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        check_head_matches_get(wire, paths[i]);
    }
}

TEST(pipelined_requests_are_answered_in_order)
{
    daemon_start("");
    struct wire *wire = wire_upload("PUT /v1/arrays/a", 3, "");
    wire_send_text(wire, "[5]");
    wire_begin(wire, "GET /v1/arrays/a/dim/0", "");
    wire_begin(wire, "DELETE /v1/arrays/a", "");
    wire_begin(wire, "GET /v1/arrays/a", "");
    wire_begin(wire, "GET /healthz", "");
    const long statuses[] = {201, 200, 204, 404, 200};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        CHECK_STATUS(wire_reply(wire), statuses[i]);
}

static void overwrite_and_delete(void)
{
    CHECK_STATUS(POST("/v1/arrays/a/insert", "{'index': [3000, 2802], 'value': 1}"), 200);
    CHECK_STATUS(POST("/v1/arrays/a/insert", "{'ops': [], 'value': 2}"), 200);
    CHECK_JSON(POST("/v1/arrays/a/extract", "{'index': [3000, 2802]}"), 200, "{'value': 2}");
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    /* This would take over the old buffer, if it had been freed. */
    create("b", test_format("{'dtype': 'uint32', 'shape': [%d, %d]}", ROWS, COLUMNS));
    CHECK_STATUS(POST("/v1/arrays/b/insert", "{'ops': [], 'value': 3}"), 200);
    CHECK_STATUS(DELETE("/v1/arrays/b"), 204);
}

TEST(a_slow_download_sees_one_version)
{
    daemon_start("");
    int64_t idle = memory_used();
    size_t count = (size_t)ROWS * COLUMNS;
    CHECK_STATUS(put_counting("a", ROWS, COLUMNS), 201);
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw", .midway = overwrite_and_delete),
                counting(count), count * sizeof(uint32_t));
    CHECK_STATUS(put_counting("a", ROWS, COLUMNS), 201);
    CHECK(is_transposed_counting(
        GET("/v1/arrays/a/data?format=raw&transpose=1,0", .midway = overwrite_and_delete), ROWS,
        COLUMNS));
    CHECK(memory_used_reaches(0, idle));
}

TEST(an_abandoned_download_gives_back_what_it_held)
{
    daemon_start("--max-json 1G");
    int64_t idle = memory_used();
    const char *queries[] = {"format=raw", "format=npy&transpose=1,0", "format=json"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        CHECK_STATUS(put_counting("a", ROWS, COLUMNS), 201);
        struct wire *wire = wire_open();
        wire_begin(wire, test_format("GET /v1/arrays/a/data?%s", queries[i]), "");
        CHECK_STATUS(wire_head(wire), 200);
        CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
        CHECK(memory_used() >= (int64_t)ROWS * COLUMNS * 4);
        wire_close(wire);
        CHECK(memory_used_reaches(0, idle));
    }
}
